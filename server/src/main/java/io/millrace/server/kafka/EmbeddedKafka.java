package io.millrace.server.kafka;

import io.millrace.server.boot.StartupException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.EligibleLeaderReplicasVersion;
import org.apache.kafka.server.common.MetadataVersion;
import org.apache.kafka.server.common.ShareVersion;
import org.apache.kafka.server.common.TransactionVersion;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A real single-node Kafka cluster (KRaft) inside this JVM, listening on loopback. */
public final class EmbeddedKafka implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedKafka.class);

    /** A port found free can be taken by another process before Kafka binds it. */
    private static final int BIND_ATTEMPTS = 3;

    static {
        // Kafka ends the JVM on faults it cannot survive, such as a full disk. It must, but not without a word.
        Exit.setExitProcedure((status, message) -> {
            reportFatalFault(message);
            Runtime.getRuntime().exit(status);
        });
        Exit.setHaltProcedure((status, message) -> {
            reportFatalFault(message);
            Runtime.getRuntime().halt(status);
        });
    }

    private final KafkaRaftServer server;
    private final Path directory;
    private final RestorePoints restorePoints;
    private final int port;
    private final AtomicBoolean closed = new AtomicBoolean();

    private EmbeddedKafka(KafkaRaftServer server, Path directory, int port)
            throws IOException, ReflectiveOperationException {
        this.directory = directory;
        this.restorePoints = new RestorePoints(directory, server);
        this.server = server;
        this.port = port;
    }

    /**
     * Returns once the broker accepts clients.
     *
     * @param dataDir formatted on first use. The caller keeps other processes out of it, as {@code DataDirectory} does
     * @param port where clients connect; 0 for any free port. It may differ from one start to the next
     * @throws StartupException if the port is in use or the directory is unusable
     */
    public static EmbeddedKafka start(Path dataDir, int port) {
        return start(dataDir, port, () -> {});
    }

    /** {@code beforeRollBack} runs if a power cut is about to cost the topics their last records. */
    public static EmbeddedKafka start(Path dataDir, int port, Runnable beforeRollBack) {
        Path directory = dataDir.toAbsolutePath();
        if (directory.toString().contains(",")) {
            throw new StartupException("Kafka cannot keep its data in " + directory + ": the path contains a comma.");
        }
        for (int attempt = 1; ; attempt++) {
            Ports ports = Ports.find(port);
            try {
                // The formatter writes this file last, so an interrupted format is simply repeated.
                if (Files.exists(directory.resolve("meta.properties"))) {
                    Optional<RestorePoint> point = RestorePoint.due(directory);
                    if (point.isPresent()) {
                        beforeRollBack.run();
                        point.get().rollBack(directory);
                    }
                    CrashRecovery.runIfNeeded(directory, ports.controller());
                } else {
                    format(directory);
                }
                return launch(directory, ports);
            } catch (StartupException e) {
                throw e;
            } catch (Exception e) {
                Throwable cause = rootCause(e);
                if (!(cause instanceof BindException) || attempt == BIND_ATTEMPTS) {
                    String reason = cause.toString().lines().findFirst().orElseThrow();
                    throw new StartupException("The embedded Kafka cannot start in " + directory + ": " + reason, e);
                }
            }
        }
    }

    private static void format(Path directory) throws Exception {
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))
                .setClusterId(Uuid.randomUuid().toString())
                .setNodeId(BrokerSettings.NODE_ID)
                .setControllerListenerName(BrokerSettings.CONTROLLER_LISTENER)
                .setDirectories(List.of(directory.toString()))
                .setMetadataLogDirectory(directory.toString())
                .setReleaseVersion(MetadataVersion.latestProduction())
                .setFeatureLevel(TransactionVersion.FEATURE_NAME, TransactionVersion.TV_2.featureLevel())
                // The only replica must lead again after a crash, with no doubts about its eligibility.
                .setFeatureLevel(EligibleLeaderReplicasVersion.FEATURE_NAME, (short) 0)
                .setFeatureLevel(ShareVersion.FEATURE_NAME, (short) 0)
                .run();
    }

    private static EmbeddedKafka launch(Path directory, Ports ports) throws Exception {
        KafkaConfig config = new KafkaConfig(BrokerSettings.of(directory, ports.clients(), ports.controller()), false);
        KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
        try {
            server.startup();
            return new EmbeddedKafka(server, directory, ports.clients());
        } catch (Exception e) { // Scala throws checked exceptions without declaring them.
            server.shutdown();
            throw e;
        }
    }

    public String bootstrapServers() {
        return BrokerSettings.HOST + ":" + port;
    }

    /** Flushes the logs and stops. Close this broker's clients first, or they will wait for it to come back. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            restorePoints.close();
            server.shutdown();
            server.awaitShutdown();
            try {
                if (CrashRecovery.wasShutDown(directory)) {
                    RestorePoint.remove(directory);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void reportFatalFault(@Nullable String message) {
        LOG.error(
                "The embedded Kafka cannot go on and is ending the process: {}",
                Objects.requireNonNullElse(message, "see the error above"));
    }

    private static Throwable rootCause(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : rootCause(cause);
    }

    private record Ports(int clients, int controller) {
        /** Holds both at once, so that they differ. */
        static Ports find(int clientPort) {
            try (ServerSocket clients = new ServerSocket();
                    ServerSocket controller = new ServerSocket()) {
                InetAddress host = InetAddress.getAllByName(BrokerSettings.HOST)[0];
                clients.bind(new InetSocketAddress(host, clientPort));
                controller.bind(new InetSocketAddress(host, 0));
                return new Ports(clients.getLocalPort(), controller.getLocalPort());
            } catch (IOException | IllegalArgumentException e) {
                throw new StartupException(
                        "The embedded Kafka cannot listen on " + BrokerSettings.HOST + ":" + clientPort + ": "
                                + e.getMessage() + ". Choose another port.",
                        e);
            }
        }
    }
}
