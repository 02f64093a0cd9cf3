package io.millrace.runtime.local;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.fetch.ExpectedTopic;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.fetch.TopicWatch;
import io.millrace.runtime.state.Change;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.StateException;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A push query, or a pull query on a stream: one task on one worker that reads every partition. It commits nothing to
 * Kafka, and any state it keeps ends with it.
 */
public final class LocalTask {
    private static final Logger LOG = LoggerFactory.getLogger(LocalTask.class);
    private static final int ROWS_PER_TURN = 1_024;
    private static final long MAX_EPOCH_MILLIS = 200;
    private static final long MAX_EPOCH_BYTES = 4 << 20;

    /** A topic as the query found it. {@code ends} is empty for a query that does not end by itself. */
    private record Extent(ExpectedTopic topic, List<Long> starts, List<Long> ends) {}

    private final int number;
    private final TransientPlan plan;
    private final RowSink sink;
    private final ResultRows result;
    private final Brokers brokers;
    private final Database database;
    private final ProcessingLog processingLog;
    private final List<Scan> scans;
    private final CompletableFuture<List<Extent>> extents;
    private volatile boolean cancelled;
    private @Nullable Task task;
    private @Nullable TaskState state;
    private @Nullable TopicWatch topics;
    private @Nullable TaskFailure fetchFailure;
    private long epochStartMillis;

    /** The number must be negative, and unique on this node. */
    public LocalTask(int number, TransientPlan plan, RowSink sink, Services services) {
        this.number = number;
        this.plan = plan;
        this.sink = sink;
        this.result = new ResultRows(plan, sink);
        this.brokers = services.brokers();
        this.database = services.database();
        this.processingLog = services.processingLog();
        this.scans =
                new Stage(plan.root()).leaves().stream().map(Scan.class::cast).toList();
        this.extents = Brokers.all(scans.stream().map(this::locate).toList());
    }

    private CompletableFuture<Extent> locate(Scan scan) {
        boolean finite = plan.kind() == TransientPlan.Kind.STREAM_PULL;
        return brokers.topic(scan.topic()).thenCompose(found -> {
            Brokers.Topic topic = found.orElseThrow(() -> SqlException.of(ErrorCode.TOPIC_NOT_FOUND)
                    .because("topic %s of %s has been deleted", scan.topic(), scan.source()));
            ExpectedTopic expected = new ExpectedTopic(scan.topic(), topic.id(), topic.partitions());
            return offsets(expected, finite || scan.fromBeginning() ? Brokers.Mark.OLDEST : Brokers.Mark.LAST_STABLE)
                    .thenCombine(
                            finite
                                    ? offsets(expected, Brokers.Mark.LAST_STABLE)
                                    : CompletableFuture.completedFuture(List.<Long>of()),
                            (starts, ends) -> new Extent(expected, starts, ends));
        });
    }

    private CompletableFuture<List<Long>> offsets(ExpectedTopic topic, Brokers.Mark mark) {
        return Brokers.all(IntStream.range(0, topic.partitions())
                .mapToObj(partition -> brokers.offset(new TopicPartition(topic.name(), partition), mark))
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

    /** Returns whether more work is ready. */
    boolean turn(Fetcher fetcher, long nowMillis) {
        try {
            if (task == null) {
                return extents.isDone() && start(extents.join(), fetcher, nowMillis);
            }
            if (fetchFailure != null) {
                throw fetchFailure;
            }
            requireNonNull(topics).poll(nowMillis);
            return !sink.isFull() && run(task, nowMillis);
        } catch (RuntimeException | StackOverflowError e) {
            fail(ResultRows.forClient(e));
            return false;
        }
    }

    void fail(RuntimeException cause) {
        if (!cancelled) {
            cancelled = true;
            sink.fail(cause);
        }
    }

    private boolean start(List<Extent> found, Fetcher fetcher, long nowMillis) {
        if (!new Stage(plan.root()).statefulNodes().isEmpty()) {
            state = database.claim(new TaskId(number, 0, 0));
        }
        Task started = new Task(
                "a query on " + scans.get(0).source(),
                plan,
                scan -> found.get(scans.indexOf(scan)).starts(),
                state == null ? new MemoryState() : state,
                result);
        for (Extent extent : found) {
            started.inputs().stream()
                    .filter(input -> !extent.ends().isEmpty()
                            && input.topic().equals(extent.topic().name()))
                    .forEach(input -> input.endAt(extent.ends().get(input.partition())));
        }
        task = started;
        started.reportSkipsTo(processingLog);
        fetcher.add(started, failure -> fetchFailure = failure);
        topics = new TopicWatch(found.stream().map(Extent::topic).toList(), brokers, nowMillis);
        epochStartMillis = nowMillis;
        sink.started();
        return true;
    }

    private boolean run(Task running, long nowMillis) {
        boolean more = running.run(ROWS_PER_TURN);
        boolean drained = running.isDrained();
        if (running.hasWork(nowMillis)) {
            if (drained || nowMillis - epochStartMillis >= MAX_EPOCH_MILLIS || running.heldBytes() >= MAX_EPOCH_BYTES) {
                List<Change> changes = running.endEpoch(nowMillis).changes();
                if (state != null && !changes.isEmpty()) {
                    state.apply(changes, new byte[0]);
                }
                running.committed();
                epochStartMillis = nowMillis;
            }
            sink.flush();
        }
        if (result.isLimitReached() || (drained && running.inputs().stream().allMatch(Input::isExhausted))) {
            cancelled = true;
            sink.complete(result.isLimitReached());
        }
        return more || running.hasDueTimers();
    }

    void release(Fetcher fetcher) {
        if (task != null) {
            fetcher.remove(task);
        }
        if (state != null) {
            try {
                database.drop(number);
            } catch (StateException e) {
                LOG.warn("The state of a finished push query stays until the next start: {}", e.getMessage());
            }
        }
    }
}
