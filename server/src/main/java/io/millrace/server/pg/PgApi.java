package io.millrace.server.pg;

import io.millrace.server.boot.FileProblem;
import io.millrace.server.boot.StartupException;
import io.millrace.server.http.HttpApi;
import io.millrace.server.http.Pools;
import io.millrace.server.pg.dialect.SystemCatalog;
import io.millrace.sql.Limit;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.SSLOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The Postgres port. It runs on the HTTP server's event loops and pools, and ends with them. */
public final class PgApi {

    private final Vertx vertx;
    private final Pools pools;
    private final HttpApi.Node node;
    private final @Nullable SSLOptions tls;

    /** By the key that cancels their queries: what Postgres calls a process id, then a secret. */
    private final Map<Long, Connection> connections = new ConcurrentHashMap<>();

    private final AtomicInteger sockets = new AtomicInteger();
    private final AtomicInteger lastId = new AtomicInteger();
    private final SecureRandom secrets = new SecureRandom();

    /** The server's certificate chain and its private key, in PEM. */
    public record TlsFiles(Path certificate, Path key) {}

    /** @throws StartupException if the files cannot be used */
    public PgApi(HttpApi http, HttpApi.Node node, @Nullable TlsFiles tls) {
        this.vertx = http.vertx();
        this.pools = http.pools();
        this.node = node;
        this.tls = tls == null ? null : load(tls, vertx);
    }

    private static SSLOptions load(TlsFiles files, Vertx vertx) {
        try {
            PemKeyCertOptions pem = new PemKeyCertOptions()
                    .setCertValue(Buffer.buffer(Files.readAllBytes(files.certificate())))
                    .setKeyValue(Buffer.buffer(Files.readAllBytes(files.key())));
            pem.getKeyManagerFactory(vertx); // Fails now, and not at the first client.
            return new ServerSSLOptions().setKeyCertOptions(pem);
        } catch (Exception e) {
            String reason = e instanceof IOException unreadable ? FileProblem.describe(unreadable) : e.getMessage();
            throw new StartupException(
                    "Cannot use " + files.certificate() + " and " + files.key() + " for TLS: " + reason + ".", e);
        }
    }

    /** Starts to take clients, and returns the port. */
    public int listen(InetSocketAddress address) {
        SystemCatalog.tables(SessionState.FIXED).forEach(node.engine().queries()::offer);
        String host = address.getAddress().getHostAddress();
        SocketAddress shared = address.getPort() == 0
                ? SocketAddress.sharedRandomPort(2, host)
                : SocketAddress.inetSocketAddress(address.getPort(), host);
        AtomicInteger port = new AtomicInteger();
        Supplier<Deployable> server =
                () -> context -> vertx.createNetServer(new NetServerOptions().setTcpKeepAlive(true))
                        .connectHandler(socket -> new Connection(this, vertx.getOrCreateContext(), socket).start())
                        .listen(shared)
                        .onSuccess(listening -> port.set(listening.actualPort()));
        try {
            vertx.deployVerticle(server, new DeploymentOptions().setInstances(HttpApi.EVENT_LOOPS))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            throw HttpApi.cannotListen(
                    address.getHostString(), address.getPort(), "--pg-port", e.getCause() == null ? e : e.getCause());
        }
        return port.get();
    }

    HttpApi.Node node() {
        return node;
    }

    Pools pools() {
        return pools;
    }

    @Nullable
    SSLOptions tls() {
        return tls;
    }

    /** Whether a new socket may try to log in. More may than can succeed, since cancelling a query takes one too. */
    boolean arrive() {
        return sockets.incrementAndGet() <= 2L * Limit.PG_CONNECTIONS.get();
    }

    void depart() {
        sockets.decrementAndGet();
    }

    static Problem full() {
        return new Problem("53300", Limit.PG_CONNECTIONS.refusal("this node already has %d Postgres clients"));
    }

    synchronized long register(Connection connection) {
        if (connections.size() >= Limit.PG_CONNECTIONS.get()) {
            throw full();
        }
        long key = (long) (lastId.incrementAndGet() & Integer.MAX_VALUE) << Integer.SIZE
                | Integer.toUnsignedLong(secrets.nextInt());
        connections.put(key, connection);
        return key;
    }

    void forget(long key) {
        connections.remove(key);
    }

    void cancel(long key) {
        Optional.ofNullable(connections.get(key)).ifPresent(Connection::cancel);
    }
}
