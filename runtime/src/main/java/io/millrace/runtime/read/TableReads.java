package io.millrace.runtime.read;

import io.millrace.planner.plan.Scan;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.row.Row;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A node's part in the pull queries on tables: its own clients', and other nodes'. Thread-safe, and never blocks. */
public final class TableReads implements AutoCloseable {
    final String cluster;
    final Services services;
    final Copies copies;
    final ScheduledExecutorService pool;
    private final PageServer pages;
    private volatile Peers peers = Peers.NONE;

    /** {@code cluster} is the same on all nodes of one cluster, and on no other. */
    @SuppressWarnings("FutureReturnValueIgnored") // Releasing a snapshot cannot fail.
    public TableReads(String cluster, Services services, ScheduledExecutorService pool) {
        this.cluster = cluster;
        this.pool = pool;
        this.services = services;
        this.copies = new Copies(services);
        this.pages = new PageServer(cluster, services.deployments(), copies, pool);
        int seconds = PageServer.LEASE_SECONDS;
        pool.scheduleWithFixedDelay(() -> pages.expire(seconds), seconds, seconds, TimeUnit.SECONDS);
    }

    /** From now on it can ask other nodes. */
    public void connect(Peers others) {
        peers = others;
    }

    Peers peers() {
        return peers;
    }

    /** Starts a pull query. A lookup may be over, and the sink told so, before this returns. */
    public Running pull(Fragment fragment, Row arguments, long limit, ReadPolicy policy, RowSink sink) {
        List<Long> floors =
                policy.maxLag() == ReadPolicy.ANY_LAG ? List.of() : copies.floors(fragment, policy.maxLag());
        TablePull pull = new TablePull(this, new Demand(fragment, arguments, policy.standbys(), floors), limit, sink);
        pull.wake(true);
        return pull;
    }

    /**
     * Starts a pull query once what it reads reflects all earlier writes, or at once if the policy has no patience.
     *
     * @param keepers of the tables that it reads
     * @param streams the scans whose history it reads
     */
    public Running afterWrites(
            List<Deployment> keepers, List<Scan> streams, ReadPolicy policy, RowSink sink, Supplier<Running> query) {
        return policy.patience().isZero()
                ? query.get()
                : new EarlierWrites(this, policy.patience(), sink, query).await(keepers, streams);
    }

    /**
     * The reply to what another node passed to {@link Peers#ask}.
     *
     * @throws IllegalArgumentException if that is not what the bytes are
     */
    public CompletableFuture<byte[]> answer(byte[] request) {
        return pages.answer(PageRequest.decode(request));
    }

    /** Call once the pool has stopped, and before the database is closed. */
    @Override
    public void close() {
        pages.expire(0);
    }
}
