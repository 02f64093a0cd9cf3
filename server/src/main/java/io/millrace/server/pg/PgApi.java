package io.millrace.server.pg;

import io.millrace.server.access.ListenerTls;
import io.millrace.server.http.HttpApi;
import io.millrace.server.http.Pools;
import io.millrace.server.pg.dialect.SystemCatalog;
import io.millrace.sql.Limit;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.SSLOptions;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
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

    public PgApi(HttpApi http, HttpApi.Node node) {
        this.vertx = http.vertx();
        this.pools = http.pools();
        this.node = node;
        this.tls = node.access().tls().map(ListenerTls::server).orElse(null);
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
