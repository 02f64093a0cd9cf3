package io.millrace.runtime.node;

import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Deployments;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Moves;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.durable.Housekeeper;
import io.millrace.runtime.durable.LocalCopies;
import io.millrace.runtime.durable.Replicas;
import io.millrace.runtime.durable.Restorers;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.durable.Standbys;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.local.LocalTask;
import io.millrace.runtime.read.TableReads;
import io.millrace.runtime.slot.CheckpointBoard;
import io.millrace.runtime.slot.Roster;
import io.millrace.runtime.slot.SlotCopy;
import io.millrace.runtime.slot.SlotMap;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.DatabaseUsage;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.state.TaskState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs this node's share of the cluster's tasks, and its clients' queries, on a fixed set of threads. Thread-safe. */
public final class TaskRuntime implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TaskRuntime.class);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(4);

    /**
     * How to run.
     *
     * @param clusterIdentity differs between clusters that share a service id; another one's local state is wiped
     * @param nodeId the same after a restart, and never shared with another running node
     * @param memoryBytes the whole node's budget
     * @param slots the slot topic's partition count
     * @param onFatal told why, if the node must stop
     */
    public record Options(
            KafkaAccess kafka,
            String clusterIdentity,
            UUID nodeId,
            Path stateDirectory,
            int workers,
            long memoryBytes,
            int slots,
            Moves moves,
            ProcessingLog processingLog,
            Consumer<String> onFatal) {}

    private final Services services;
    private final Moves moves;
    private final List<Worker> workers;
    private final List<ClientThread> threads = new ArrayList<>();
    private final ScheduledExecutorService pool;
    private final TableReads reads;
    private final AtomicInteger localQueries = new AtomicInteger();
    private final Housekeeper housekeeper;

    private TaskRuntime(Options options, Admin admin, Deployments deployments) {
        moves = options.moves();
        MemoryBudget memory = new MemoryBudget(options.memoryBytes(), options.workers());
        Platform platform = options.kafka().platform();
        Database database =
                platform.database(options.stateDirectory(), memory.databaseBytes(), options.clusterIdentity());
        Brokers brokers = new Brokers(admin, platform);
        CheckpointBoard board = new CheckpointBoard(options.kafka(), brokers, options.slots());
        Restorers restorers = new Restorers(options.kafka(), database, options.workers(), memory.restoreBytes());
        LocalCopies copies = new LocalCopies(deployments, board, database, platform);
        Roster roster = new Roster(
                options.nodeId().toString(),
                options.moves().standbys(),
                options.kafka(),
                brokers,
                deployments,
                () -> offer(copies.bySlot()));
        Map<TaskId, TaskState> readable = new ConcurrentHashMap<>();
        services = new Services(
                options.kafka(),
                brokers,
                deployments,
                board,
                restorers,
                database,
                options.processingLog(),
                roster,
                new Replicas(roster, copies, readable),
                readable);
        workers = IntStream.range(0, options.workers())
                .mapToObj(index -> new Worker(services, index, memory))
                .toList();
        threads.addAll(workers);
        housekeeper = new Housekeeper(services, moves.cleanupDelay());
        threads.add(board);
        threads.addAll(restorers.threads());
        threads.addAll(List.of(new Standbys(services, memory.standbyBytes()), housekeeper));
        pool = platform.pool("millrace-reads", options.workers());
        reads = new TableReads(
                options.clusterIdentity(), services, pool, options.workers(), memory.pullBytes(), this::run);
    }

    /** A node that could not yet run and serve a slot claims to be far behind, so that it takes none from one that can. */
    private List<SlotCopy> offer(List<SlotCopy> copies) {
        boolean able = !services.roster().endpoint().isEmpty()
                && services.board().isLoaded()
                && workers.stream().allMatch(Worker::hasStarted);
        return able
                ? copies
                : copies.stream()
                        .map(copy -> new SlotCopy(copy.stored(), SlotCopy.UNKNOWN))
                        .toList();
    }

    /** The slot topic must exist, and the command log must have been read to its end. */
    public static TaskRuntime start(Options options, Admin admin, Deployments deployments) {
        TaskRuntime runtime = new TaskRuntime(options, admin, deployments);
        runtime.deploymentsChanged();
        runtime.threads.forEach(thread -> options.kafka().platform().start(thread, options.onFatal()));

        return runtime;
    }

    /** To be called after {@link Deployments#current()} has changed. Does not block. */
    public void deploymentsChanged() {
        housekeeper.noteDeployments();
        workers.forEach(Worker::wake);
    }

    public DatabaseUsage databaseUsage() {
        return services.database().usage();
    }

    /** Which nodes can serve reads of a task. */
    public Replicas replicas() {
        return services.replicas();
    }

    /** Says where other nodes reach this one's HTTP API. */
    public void advertise(String url) {
        services.roster().advertise(url);
    }

    /** Whether every worker has joined the group and taken over its slots. */
    public boolean isReady() {
        return workers.stream().allMatch(Worker::isReady);
    }

    /** Why the node is unhealthy, if it is. */
    public @Nullable String problem() {
        return threads.stream()
                .map(ClientThread::problem)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** What each of a query's tasks last committed, wherever it runs, as of about 100 ms ago. */
    public List<TaskReport> reports(Deployment deployment) {
        return TaskSpec.allOf(deployment).stream()
                .map(task -> task.report(services.board()))
                .toList();
    }

    /** Starts a push query, or the reading of a stream for a pull query. */
    public Running run(TransientPlan plan, RowSink sink) {
        int count = Math.floorMod(localQueries.getAndIncrement(), Integer.MAX_VALUE);
        LocalTask task = new LocalTask(-1 - count, plan, sink, services);
        workers.get(count % workers.size()).submit(task);
        // Its worker looks at the sink in every turn.
        return task::cancel;
    }

    public TableReads reads() {
        return reads;
    }

    /**
     * Passes this node's slots to the others, if there are any. Each slot goes on running and serving reads here until
     * its heir's copy is warm, or time is up.
     */
    public void handOver() throws InterruptedException {
        Roster roster = services.roster();
        if (roster.hasSuccessor()) {
            LOG.info("Handing this node's work over to the others");
            roster.become(SlotMap.State.LEAVING);
            awaitRelief(moves.handOver());
            roster.become(SlotMap.State.RETIRED);
            awaitRelief(STOP_PATIENCE);
        }
    }

    private void awaitRelief(Duration patience) throws InterruptedException {
        Platform platform = services.kafka().platform();
        long deadlineMillis = platform.steadyMillis() + patience.toMillis();
        while (!services.roster().isRelieved()
                && services.roster().hasSuccessor()
                && platform.steadyMillis() < deadlineMillis) {
            platform.sleep(20);
        }
    }

    /** Uncommitted work is dropped, and done again by the slots' next owners. */
    @Override
    public void close() {
        threads.forEach(ClientThread::stop);
        pool.shutdownNow();
        try {
            boolean stopped = pool.awaitTermination(STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            for (ClientThread thread : threads) {
                stopped &= thread.awaitStopped(STOP_PATIENCE);
            }
            // Closing it under a running thread would crash the JVM. Leaving it open costs only a longer restore.
            if (stopped) {
                reads.close();
                services.database().close();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
