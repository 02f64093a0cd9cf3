package io.millrace.runtime.read;

import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.row.Row;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A node's part in pull queries: its own clients', and other nodes'. Thread-safe, and never blocks. */
public final class TableReads implements AutoCloseable {
    final String cluster;
    final Services services;
    final Copies copies;
    final ScheduledExecutorService pool;
    final MemoryAllowance.Shared memory;
    final BiFunction<TransientPlan, RowSink, Running> histories;
    final Set<ComposedPull> composed = ConcurrentHashMap.newKeySet();
    private final int threads;
    private final PageServer pages;
    private volatile Peers peers = Peers.NONE;

    /**
     * @param cluster the same on all nodes of one cluster, and on no other
     * @param memoryBytes what all pull queries together may hold
     * @param histories starts to read a stream from its oldest record to its newest
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Releasing a snapshot cannot fail.
    public TableReads(
            String cluster,
            Services services,
            ScheduledExecutorService pool,
            int threads,
            long memoryBytes,
            BiFunction<TransientPlan, RowSink, Running> histories) {
        this.threads = threads;
        this.memory = new MemoryAllowance.Shared(memoryBytes, new AtomicLong());
        this.histories = histories;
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
    public Running pull(PullProgram program, Row arguments, ReadPolicy policy, RowSink sink) {
        return policy.patience().isZero()
                ? start(program, arguments, policy, sink)
                : new EarlierWrites(this, policy.patience(), sink, () -> start(program, arguments, policy, sink))
                        .await(program.keepers, program.streams);
    }

    private Running start(PullProgram program, Row arguments, ReadPolicy policy, RowSink sink) {
        if (program.root instanceof PullProgram.Read only) {
            Demand demand = demand(only.fragment(), arguments, policy);
            Turns pull = new TablePull(this, demand, partition -> true, program.limit, policy.timeLimit(), sink);
            pull.wake(only.fragment().quick);
            return pull;
        }
        ComposedPull pull = new ComposedPull(this, program, arguments, policy, sink);
        composed.add(pull);
        pull.resume();
        return pull;
    }

    /** Lists this node's pull queries, but for plain reads of one table. */
    public SystemTable running() {
        return new SystemTable(
                "MILLRACE_PULL_QUERIES",
                List.of(
                        new SqlType.Column("STATEMENT", SqlType.STRING),
                        new SqlType.Column("ELAPSED_MS", SqlType.BIGINT),
                        new SqlType.Column("MEMORY_BYTES", SqlType.BIGINT)),
                catalog -> composed.stream().map(ComposedPull::status).toList());
    }

    /** Ways to start the parts of a read. One that sends few rows for many entries is worth a part for each thread. */
    List<Function<RowSink, Running>> shares(Fragment fragment, Row arguments, ReadPolicy policy) {
        Demand demand = demand(fragment, arguments, policy);
        int count = fragment.condenses && fragment.read.keys() == null ? Math.min(threads, fragment.partitions) : 1;
        return IntStream.range(0, count)
                .<Function<RowSink, Running>>mapToObj(share -> feed -> {
                    Turns pull = new TablePull(
                            this, demand, partition -> partition % count == share, Long.MAX_VALUE, Duration.ZERO, feed);
                    pull.wake(fragment.quick);
                    return pull;
                })
                .toList();
    }

    private Demand demand(Fragment fragment, Row arguments, ReadPolicy policy) {
        List<Long> floors =
                policy.maxLag() == ReadPolicy.ANY_LAG ? List.of() : copies.floors(fragment, policy.maxLag());
        return new Demand(fragment, arguments, policy.standbys(), floors);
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
