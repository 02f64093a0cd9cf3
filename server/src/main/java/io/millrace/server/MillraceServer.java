package io.millrace.server;

import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.extension.Extensions;
import io.millrace.runtime.registry.EmbeddedRegistry;
import io.millrace.runtime.registry.HttpTransport;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.StateException;
import io.millrace.server.access.Access;
import io.millrace.server.access.Jaas;
import io.millrace.server.boot.DataDirectory;
import io.millrace.server.boot.StartupException;
import io.millrace.server.http.HttpApi;
import io.millrace.server.kafka.EmbeddedKafka;
import io.millrace.server.metrics.Instruments;
import io.millrace.server.metrics.Tracing;
import io.millrace.server.pg.PgApi;
import io.millrace.sql.Limit;
import io.millrace.sql.error.SqlException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node: its data directory, perhaps a broker, the engine and the HTTP API. */
public final class MillraceServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MillraceServer.class);
    private static final Duration READY_PATIENCE = Duration.ofSeconds(60);
    private static final Duration HEAD_START_OF_TASKS = Duration.ofSeconds(5);

    /** Records cite ids whatever the service id is, so the name does not depend on it. */
    private static final String SCHEMA_TOPIC = "_confluent-ksql-millrace_schemas";

    /** Closed in the reverse order of opening. */
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    private final CompletableFuture<Optional<String>> ended = new CompletableFuture<>();
    private String url = "";
    private String pgUrl = "";
    private String bootstrapServers = "";

    private MillraceServer() {}

    /**
     * Returns once the node takes requests and is healthy, or has had a minute to become so.
     *
     * @throws StartupException for what the user can put right; nothing is then left running
     */
    public static MillraceServer start(ServerOptions options) {
        MillraceServer server = new MillraceServer();
        try {
            server.open(options);
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw explain("Cannot start: ", e);
        }
    }

    /** Rebuilds the command topic from the backup in the data directory, and returns what to tell the user. */
    public static List<String> restoreCommands(ServerOptions options) {
        try (MillraceServer server = new MillraceServer()) {
            DataDirectory directory = server.own(DataDirectory.open(options.dataDir()));
            server.own(Extensions.install(options.extensionDir(), List.of(), options.settings()));
            KafkaAccess kafka = server.kafka(options, directory);
            KafkaConnection connection =
                    server.own(KafkaConnection.open(kafka, Duration.ofSeconds(options.kafkaWaitSeconds())));
            return Engine.restoreCommands(kafka, connection.admin(), directory.backup());
        } catch (RuntimeException e) {
            throw explain("Cannot restore the commands: ", e);
        }
    }

    private static RuntimeException explain(String lead, RuntimeException failure) {
        if (failure instanceof SqlException refusal) {
            String hint = refusal.hint() == null ? "" : " " + refusal.hint();
            return new StartupException(lead + refusal.getMessage() + "." + hint, failure);
        }
        return failure instanceof StateException || failure instanceof KafkaException
                ? new StartupException(lead + failure.getMessage(), failure)
                : failure;
    }

    private void open(ServerOptions options) {
        Access access = own(new Access(options.settings()));
        access.requireSafeAt(HttpApi.resolve(options.bind(), options.port()));
        own(Limit.set(options.settings()));
        Settings settings = Settings.ofServer(options.settings());
        Optional<QueriesFile> queries = options.queriesFile().map(path -> QueriesFile.read(path, settings));
        DataDirectory directory = own(DataDirectory.open(options.dataDir()));
        InetSocketAddress address = HttpApi.requireFree(options.bind(), options.port(), "--port");
        if (options.choosesPgPort()) {
            HttpApi.requireFree(options.bind(), options.pgPort(), "--pg-port");
        }
        Extensions extensions = own(Extensions.install(options.extensionDir(), List.of(), options.settings()));
        extensions.problems().forEach(problem -> LOG.warn("{}", problem));
        if (!extensions.names().isEmpty()) {
            LOG.info("Loaded the functions {}", String.join(", ", extensions.names()));
        }

        // Loading these classes takes about as long as the broker does, which uses one core.
        Executor background = task -> new Thread(task, "millrace-warm-up").start();
        CompletableFuture<HttpApi> loading = CompletableFuture.supplyAsync(HttpApi::new, background);
        own(() -> loading.join().close());
        // Without a broker to wait for, warming up now would only hold up the queries that this node is to go on with.
        boolean warmsEarly = options.bootstrapServers() == null;
        CompletableFuture<Void> warm =
                loading.thenRunAsync(warmsEarly ? WarmUp::run : () -> Database.unpack(directory.state()), background);
        own(warm::join);
        UUID nodeId = options.nodeId().orElse(directory.nodeId());
        Tracing tracing = Tracing.open(options.settings(), nodeId.toString());
        Instruments instruments = own(new Instruments(options.dataDir(), options.memoryBytes(), tracing));
        KafkaAccess kafka = kafka(options, directory).reportingTo(instruments);
        KafkaConnection connection = own(KafkaConnection.open(kafka, Duration.ofSeconds(options.kafkaWaitSeconds())));
        connection.wakeCoordinators(kafka);
        if (access.authenticates() && options.bootstrapServers() != null) {
            JournalTopic nodes = own(new JournalTopic(kafka, kafka.prefix() + "nodes"));
            KafkaConnection.persist(
                    Duration.ofSeconds(options.kafkaWaitSeconds()), () -> access.joinCluster(nodes, nodeId.toString()));
        }
        Engine engine = own(KafkaConnection.persist(
                Duration.ofSeconds(options.kafkaWaitSeconds()),
                () -> Engine.start(
                        new Engine.Options(
                                kafka,
                                nodeId,
                                directory.state(),
                                directory.backup(),
                                options.workers(),
                                options.memoryBytes(),
                                options.slots(),
                                options.moves(),
                                settings,
                                reason -> ended.complete(Optional.of(reason))),
                        connection.admin())));

        instruments.watch(engine);
        engine.declareProcessingLog(settings);
        queries.ifPresent(file -> file.applyTo(engine, settings));
        warm.join();
        HttpApi http = own(loading.join()); // Again, because requests must stop before the engine does.
        HttpApi.Node node =
                new HttpApi.Node(engine, settings, access, options.serviceId(), connection.clusterId(), instruments);
        PgApi postgres = new PgApi(http, node);
        int port = http.listen(address, node);
        boolean everywhere = address.getAddress().isAnyLocalAddress();
        url = urlOf(options, everywhere ? "127.0.0.1" : options.bind(), port);
        pgUrl = url.replaceFirst("^https?(.*:)\\d+$", "postgresql$1") + listen(postgres, address, options)
                + "/millrace";
        engine.advertise(
                options.advertisedListener().orElseGet(() -> everywhere ? urlOf(options, ownAddress(), port) : url));
        // The first to be closed, while requests are still served. A node that cannot go on has nothing to hand over.
        own(() -> {
            if (!ended.isDone()) {
                engine.handOver();
            }
        });
        awaitHealth(engine);
        if (!warmsEarly) {
            long delay = engine.monitor().tasks().isEmpty() ? 0 : HEAD_START_OF_TASKS.toMillis();
            CompletableFuture<Void> later = CompletableFuture.runAsync(
                    WarmUp::run, CompletableFuture.delayedExecutor(delay, TimeUnit.MILLISECONDS, background));
            own(() -> later.cancel(false));
        }
    }

    /** Several nodes on one machine need not each be given a port that nobody may ever use. */
    private static int listen(PgApi postgres, InetSocketAddress http, ServerOptions options) {
        try {
            return postgres.listen(new InetSocketAddress(http.getAddress(), options.pgPort()));
        } catch (StartupException taken) {
            if (options.choosesPgPort()) {
                throw taken;
            }
            int port = postgres.listen(new InetSocketAddress(http.getAddress(), 0));
            LOG.warn(
                    "Port {} is taken, so Postgres clients are served on {}. --pg-port chooses one",
                    options.pgPort(),
                    port);
            return port;
        }
    }

    private static String urlOf(ServerOptions options, String host, int port) {
        return options.scheme() + "://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    private static String ownAddress() {
        try {
            return InetAddress.getLocalHost().getHostAddress();
        } catch (UnknownHostException e) {
            LOG.warn(
                    "This machine's name has no address. Set ksql.advertised.listener, or other nodes cannot reach it");
            return "127.0.0.1";
        }
    }

    private KafkaAccess kafka(ServerOptions options, DataDirectory directory) {
        String external = options.bootstrapServers();
        // Where Kafka's clients look for their login if there is no sasl.jaas.config.
        Optional.ofNullable(options.settings().get(Jaas.CONFIG))
                .ifPresent(file -> System.getProperties().putIfAbsent(Jaas.CONFIG, file));
        Map<String, Object> common = new HashMap<>(external == null ? Map.of() : options.kafkaSecurity());
        bootstrapServers = external != null
                ? external
                : own(EmbeddedKafka.start(directory.kafka(), options.kafkaPort(), directory::discardState))
                        .bootstrapServers();
        common.put(ServerOptions.BOOTSTRAP_SERVERS, bootstrapServers);
        KafkaAccess kafka = new KafkaAccess(options.serviceId(), Map.copyOf(common));
        Registry registry =
                !options.settings().getOrDefault(HttpTransport.URL, "").isEmpty()
                        ? Registry.over(new HttpTransport(options.settings()))
                        : external == null
                                ? Registry.over(new EmbeddedRegistry(own(new JournalTopic(kafka, SCHEMA_TOPIC))))
                                : Registry.NONE;
        return new KafkaAccess(kafka.serviceId(), kafka.common(), kafka.platform(), registry);
    }

    private void awaitHealth(Engine engine) {
        Waiting.until(READY_PATIENCE, () -> engine.isReady() || engine.commandProblem() != null || ended.isDone());
        Optional<String> fatal = ended.getNow(Optional.empty());
        if (fatal.isPresent()) {
            throw new StartupException(fatal.get());
        }
        if (engine.commandProblem() != null || !engine.isReady()) {
            LOG.warn("The node is not healthy; {}/healthcheck says why", url);
        }
    }

    private synchronized <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    /** Where a client on this machine finds the HTTP API, with no trailing slash. */
    public String url() {
        return url;
    }

    /** Where a client on this machine finds the Postgres port, as psql takes it. */
    public String pgUrl() {
        return pgUrl;
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    /** Blocks until the node is closed, or cannot go on. In that case it says why, and must still be closed. */
    public Optional<String> awaitEnd() {
        return ended.join();
    }

    /** Stops in good order. Nothing that was acknowledged depends on it. */
    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("Part of the server did not stop cleanly", e);
            }
        }
        ended.complete(Optional.empty());
    }
}
