package io.millrace.server.http;

import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.server.access.Access;
import io.millrace.server.access.ListenerTls;
import io.millrace.server.boot.StartupException;
import io.millrace.server.metrics.Instruments;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server. It is made in two steps, so that Vert.x can load while Kafka starts. */
public final class HttpApi implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpApi.class);

    /** Lookups run on them, so a node that mostly serves can use all its cores. */
    public static final int EVENT_LOOPS = Runtime.getRuntime().availableProcessors();

    /** A WebSocket's query is in its URL. */
    private static final int MAX_URL_BYTES = 64 << 10;

    /** On one HTTP/2 connection, which is all that many clients open for all their push queries. */
    private static final int MAX_STREAMS = 2_000;

    private final Gate gate = new Gate();
    private final Vertx vertx = Vertx.builder()
            .withTransport(gate)
            .with(new VertxOptions()
                    .setEventLoopPoolSize(EVENT_LOOPS)
                    .setFileSystemOptions(new FileSystemOptions()
                            .setClassPathResolvingEnabled(false)
                            .setFileCachingEnabled(false)))
            .build();
    private final Pools pools = Pools.create();

    /** What the API serves. {@code settings} are those that each request starts from. */
    public record Node(
            Engine engine,
            Settings settings,
            Access access,
            String serviceId,
            String kafkaClusterId,
            Instruments instruments) {}

    /**
     * Checks that the address can be listened on, before anything slow is started.
     *
     * @throws StartupException if it cannot
     */
    public static InetSocketAddress requireFree(String host, int port, String flag) {
        try (ServerSocket probe = new ServerSocket()) {
            InetSocketAddress address = new InetSocketAddress(resolve(host, port), port);
            probe.bind(address);
            return address;
        } catch (IOException e) {
            throw cannotListen(host, port, flag, e);
        }
    }

    public static InetAddress resolve(String host, int port) {
        try {
            return InetAddress.getAllByName(host)[0];
        } catch (UnknownHostException e) {
            throw cannotListen(host, port, "--port", e);
        }
    }

    public static StartupException cannotListen(String host, int port, String flag, Throwable cause) {
        String reason = cause instanceof UnknownHostException ? "no such host" : cause.getMessage();
        return new StartupException(
                "Cannot listen on " + host + ":" + port + ": " + reason + ". Choose another " + flag + " or --bind.",
                cause);
    }

    /** Starts to take requests, and returns the port. */
    public int listen(InetSocketAddress address, Node node) {
        String host = address.getAddress().getHostAddress();
        // The servers of all event loops must share one port, even if any free one will do.
        SocketAddress shared = address.getPort() == 0
                ? SocketAddress.sharedRandomPort(1, host)
                : SocketAddress.inetSocketAddress(address.getPort(), host);
        HttpServerOptions options = new HttpServerOptions()
                .setHandle100ContinueAutomatically(true)
                .setMaxChunkSize(64 << 10)
                .setMaxInitialLineLength(MAX_URL_BYTES)
                .setMaxWebSocketFrameSize(1 << 20)
                .setPerFrameWebSocketCompressionSupported(false) // Each would hold a few hundred KB of native memory.
                .setPerMessageWebSocketCompressionSupported(false)
                .setTcpKeepAlive(true);
        options.getInitialSettings().setMaxConcurrentStreams(MAX_STREAMS).setMaxHeaderListSize(2L * MAX_URL_BYTES);
        node.access().tls().map(ListenerTls::server).ifPresent(tls -> {
            options.setSsl(true)
                    .setUseAlpn(true)
                    .setClientAuth(tls.getClientAuth())
                    .setKeyCertOptions(tls.getKeyCertOptions())
                    .setTrustOptions(tls.getTrustOptions())
                    .setEnabledSecureTransportProtocols(tls.getEnabledSecureTransportProtocols());
            tls.getEnabledCipherSuites().forEach(options::addEnabledCipherSuite);
        });
        node.engine().reads().connect(new PeerRoute(vertx, node.access()));
        Routes routes = new Routes(node, pools);
        AtomicInteger port = new AtomicInteger();
        Supplier<Deployable> server = () -> context -> vertx.createHttpServer(options)
                .requestHandler(routes.router(vertx))
                .invalidRequestHandler(Routes::refuseInvalid)
                .exceptionHandler(failure -> LOG.debug("A connection failed", failure))
                .listen(shared)
                .onSuccess(listening -> {
                    gate.guard(listening.actualPort());
                    port.set(listening.actualPort());
                });
        try {
            vertx.deployVerticle(server, new DeploymentOptions().setInstances(EVENT_LOOPS))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            throw cannotListen(
                    address.getHostString(), address.getPort(), "--port", e.getCause() == null ? e : e.getCause());
        }
        return port.get();
    }

    /** For another protocol to share, as are the pools. */
    public Vertx vertx() {
        return vertx;
    }

    public Pools pools() {
        return pools;
    }

    /** Drops the connections, so that no client takes a reply that was cut short for a whole one. */
    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
        pools.close();
    }
}
