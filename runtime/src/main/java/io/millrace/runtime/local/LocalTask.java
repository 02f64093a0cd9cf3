package io.millrace.runtime.local;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.plan.Parts;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.ChangeSink;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.fetch.TopicWatch;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.StateException;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.task.TaskFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A push query, or a pull query on a stream: one task on one worker that reads every partition. It commits nothing to
 * Kafka, and any state it keeps ends with it.
 *
 * <pre>
 * reads for itself --caught up--> follows a {@link SharedScan}
 *     ^       | sink stays full            | sink is full
 *     |       v                            v
 *     +------ parked: it holds its offsets, and no records
 * </pre>
 */
public final class LocalTask {
    private static final Logger LOG = LoggerFactory.getLogger(LocalTask.class);
    private static final int ROWS_PER_TURN = 1_024;
    private static final long MAX_EPOCH_MILLIS = 200;
    private static final long MAX_EPOCH_BYTES = 4 << 20;
    private static final long PARK_AFTER_MILLIS = 1_000;

    /** Less state than this is not worth writing to disk, since it need not survive. */
    static final long MAX_UNSTORED_BYTES = 32 << 10;

    private final int number;
    private final TransientPlan plan;
    private final RowSink sink;
    private final ResultRows result;
    private final Services services;
    private final List<Scan> scans;
    private final CompletableFuture<List<Extent>> extents;
    private volatile boolean cancelled;

    private @Nullable Task task;
    private @Nullable TaskState state;
    private @Nullable ChangeFeed changes;
    private @Nullable TopicWatch topics;
    private @Nullable TaskFailure fetchFailure;
    private SharedScan.@Nullable Key shareable;
    private @Nullable SharedScan shared;
    private boolean fetching;
    private long epochStartMillis;
    private long hadRoomMillis;

    /** The number must be negative, and unique on this node. */
    public LocalTask(int number, TransientPlan plan, RowSink sink, Services services) {
        this.number = number;
        this.plan = plan;
        this.sink = sink;
        this.result = new ResultRows(plan, sink);
        this.services = services;
        this.scans =
                new Stage(plan.root()).leaves().stream().map(Scan.class::cast).toList();
        boolean finite = plan.kind() == TransientPlan.Kind.STREAM_PULL;
        this.extents = Brokers.all(scans.stream()
                .map(scan -> Extent.locate(
                        scan, finite || scan.fromBeginning(), finite || sink instanceof ChangeSink, services.brokers()))
                .toList());
    }

    /** Any thread may call this. The sink hears nothing after the turn in progress. */
    public void cancel() {
        cancelled = true;
    }

    boolean isOver() {
        return cancelled;
    }

    /** Null until it has started. */
    @Nullable
    Task task() {
        return task;
    }

    /** Whether it is waiting for other threads, and so should get turns often. */
    boolean isExpectant() {
        return task == null || task.isWaiting() || (fetching && !task.isDrained());
    }

    /** Returns whether more work is ready. */
    boolean turn(LocalHost host, long nowMillis, long wallMillis) {
        try {
            if (task == null) {
                return extents.isDone() && start(extents.join(), nowMillis, wallMillis);
            }
            if (fetchFailure != null) {
                throw fetchFailure;
            }
            requireNonNull(topics).poll(nowMillis);
            if (sink.isFull()) {
                if (nowMillis - hadRoomMillis >= PARK_AFTER_MILLIS) {
                    stopFetching(host.fetcher());
                }
                return false;
            }
            hadRoomMillis = nowMillis;
            if (shared == null && !fetching) {
                fetching = true;
                host.fetcher().add(task, failure -> fetchFailure = failure);
            }
            boolean more = run(task, nowMillis, wallMillis);
            if (fetching && shareable != null && !cancelled && task.isDrained() && !isInSnapshot()) {
                shared = host.share(shareable, this, positions(task), services);
                if (shared != null) {
                    stopFetching(host.fetcher());
                }
            }
            return more;
        } catch (RuntimeException | StackOverflowError e) {
            fail(TaskFailure.forClient(e));
            return false;
        }
    }

    void fail(RuntimeException cause) {
        if (!cancelled) {
            cancelled = true;
            sink.fail(cause);
        }
    }

    private boolean start(List<Extent> located, long nowMillis, long wallMillis) {
        List<Extent> found = new ArrayList<>(located);
        if (!new Stage(plan.root()).statefulNodes().isEmpty()) {
            state = services.database().claim(new TaskId(number, 0, 0));
        }
        if (sink instanceof ChangeSink wanted) {
            TaskState snapshot = services.database().claim(new TaskId(number, 1, 0));
            changes = new ChangeFeed(plan.root(), wanted, result, snapshot, wallMillis);
            found.set(0, changes.resume(found.get(0)));
        }
        Task started = new Task(
                "a query on " + scans.get(0).source(),
                plan,
                scan -> found.get(scans.indexOf(scan)).starts(),
                state == null ? new MemoryState() : state,
                changes == null ? result : changes);
        found.forEach(extent -> extent.bound(started));
        started.reportSkipsTo(services.processingLog());
        started.findSchemasIn(services.kafka().registry().writerSchemas());
        // A shared scan cannot be held back or watched for one query's functions.
        if (plan.idleMillis() == 0
                && scans.size() == 1
                && plan.kind() != TransientPlan.Kind.STREAM_PULL
                && !(Functions.areExtended()
                        && Parts.functionsOf(plan.root()).stream().anyMatch(Overload::isExtension))) {
            shareable = new SharedScan.Key(
                    scans.get(0), plan.strictness(), found.get(0).topic());
        }
        topics = new TopicWatch(found.stream().map(Extent::topic).toList(), services.brokers(), nowMillis);
        epochStartMillis = nowMillis;
        started.tick(wallMillis);
        task = started;
        sink.started();
        return true;
    }

    private boolean run(Task running, long nowMillis, long wallMillis) {
        Task reader = shared == null ? running : shared.reader();
        running.tick(wallMillis);
        boolean more = running.run(ROWS_PER_TURN);
        boolean drained = reader.isDrained();
        running.passIdlePartitions(nowMillis, wallMillis);
        if (running.hasWork(nowMillis)) {
            if (drained || nowMillis - epochStartMillis >= MAX_EPOCH_MILLIS || running.heldBytes() >= MAX_EPOCH_BYTES) {
                endEpoch(running, nowMillis);
                if (changes != null && !result.isLimitReached()) {
                    changes.passed(reader, wallMillis);
                }
            }
            sink.flush();
        }
        boolean exhausted = drained
                && shared == null
                && !running.isWaiting()
                && running.inputs().stream().allMatch(Input::isExhausted);
        if (result.isLimitReached() || (exhausted && changes == null && !running.hasDueTimers())) {
            cancelled = true;
            sink.complete(result.isLimitReached());
        } else if (exhausted && isInSnapshot() && !running.hasDueTimers()) {
            requireNonNull(changes).sendSnapshot(running);
            sink.flush();
            return true;
        }
        return more || running.hasDueTimers();
    }

    private void endEpoch(Task running, long nowMillis) {
        epochStartMillis = nowMillis;
        running.flush();
        if (state != null && running.heldBytes() >= MAX_UNSTORED_BYTES) {
            state.apply(running.endEpoch(nowMillis).changes(), new byte[0]);
            running.committed();
        }
    }

    private boolean isInSnapshot() {
        return changes != null && changes.isInSnapshot();
    }

    static List<Long> positions(Task reader) {
        return reader.inputs().stream().map(Input::position).toList();
    }

    /** Processes a row of the shared scan. A failure is this query's alone. */
    void take(Row row, Task reader) {
        try {
            if (!cancelled) {
                requireNonNull(task).take(row, reader);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(TaskFailure.forClient(e));
        }
    }

    /** Asked between rows of the shared scan. It leaves if it can take no more, and notes where it must go on. */
    boolean leavesSharedScan() {
        Task running = requireNonNull(task);
        if (!cancelled && running.heldBytes() < 2 * MAX_EPOCH_BYTES) { // A full sink counts as more.
            return false;
        }
        List<Long> reached = positions(requireNonNull(shared).reader());
        running.inputs().forEach(input -> input.skipTo(reached.get(input.partition())));
        shared = null;
        return true;
    }

    private void stopFetching(Fetcher fetcher) {
        if (fetching && task != null) {
            fetching = false;
            fetcher.remove(task);
            task.inputs().forEach(Input::dropQueue);
        }
    }

    void release(Fetcher fetcher) {
        stopFetching(fetcher);
        if (state != null || sink instanceof ChangeSink) {
            try {
                services.database().drop(number);
            } catch (StateException e) {
                LOG.warn("The state of a finished push query stays until the next start: {}", e.getMessage());
            }
        }
    }
}
