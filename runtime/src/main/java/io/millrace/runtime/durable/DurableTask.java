package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.cluster.Vitals;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.fetch.TopicWatch;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.slot.Slot;
import io.millrace.runtime.state.Changes;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.StateException;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Epoch;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Outbox;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.Limit;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of a persistent query's task in its slot. It belongs to the worker's thread.
 *
 * <pre>
 *   waiting -> starting -> running
 *      ^----------+-----------+      on a failure, with a growing pause
 *   any of them -> stopped           when the query is stopping
 * </pre>
 *
 * A task that fails has sent nothing, so it loses only its own epoch and nobody else notices.
 */
final class DurableTask {
    private static final Logger LOG = LoggerFactory.getLogger(DurableTask.class);
    private static final int ROWS_PER_TURN = 4_096;
    private static final long FIRST_RETRY_MILLIS = 1_000;
    private static final long LAST_RETRY_MILLIS = 60_000;
    private static final long TIDY_INTERVAL_MILLIS = 30_000;
    private static final long PROGRESS_INTERVAL_MILLIS = 1_000;

    /** What outlives the task when a failed transaction makes its worker start over. */
    static final class History {
        int failures;
        long retryAtMillis;

        /** Until the task has committed an epoch again. */
        Vitals.@Nullable Failure failure;
        /** Its records failed a transaction, so its next ones get one to themselves. */
        boolean suspect;

        /** The offset of a record that failed it, while it does the work before that again; otherwise -1. */
        long stopBefore = -1;
    }

    private final TaskSpec spec;
    private final Slot slot;
    private final Services services;
    private final Fetcher fetcher;
    private final History history;
    private final VitalsMeter meter;
    private Checkpoint committed;
    private boolean stopped;
    private @Nullable TaskStart start;
    private @Nullable Task task;
    private @Nullable TopicWatch topics;
    private List<IdleWatch> idleness = List.of();
    private List<StreamBarrier> barriers = List.of();
    private List<WriterWatch> writers = List.of();
    private @Nullable TaskFailure fetchFailure;
    private long readableFrom;
    private long epochStartMillis = -1;
    private long tidiedMillis;
    private List<Checkpoint.Position> purged = List.of();
    private List<Checkpoint.Position> toPurge = List.of();
    private long progressMillis;

    DurableTask(TaskSpec spec, Slot slot, History history, Services services, Fetcher fetcher) {
        this.spec = spec;
        this.slot = slot;
        this.history = history;
        this.services = services;
        this.fetcher = fetcher;
        this.meter = new VitalsMeter(spec, services.database());
        byte[] checkpoint = slot.checkpoint(spec.id());
        this.committed = checkpoint == null ? spec.initialCheckpoint() : Checkpoint.decode(checkpoint);
    }

    TaskSpec spec() {
        return spec;
    }

    Slot slot() {
        return slot;
    }

    History history() {
        return history;
    }

    /** Null unless it is running. */
    @Nullable
    Task task() {
        return task;
    }

    private @Nullable TaskState state() {
        return start == null ? null : start.state();
    }

    long heldBytes() {
        return task == null ? 0 : task.heldBytes();
    }

    boolean hasBacklog() {
        return task != null && !isPaused() && !task.isDrained() && outage() == null;
    }

    /** Whether it has more to read at once, as opposed to waiting for an earlier stage to commit. */
    boolean isBehind() {
        return hasBacklog() && requireNonNull(task).inputs().stream().anyMatch(Input::isBehind);
    }

    private boolean isPaused() {
        return spec.deployment().state() == Deployment.State.PAUSED;
    }

    /** Whether another thread is about to give it something. */
    boolean isExpectant() {
        return task == null
                ? start != null && !start.isRestoring()
                : task.isWaiting() || (task.awaitedSchema() != null && outage() == null);
    }

    /** Why it cannot get the schema of its next record. It keeps its place and its state, and shows as failed. */
    private @Nullable String outage() {
        WriterSchemas.Pending awaited = task == null ? null : task.awaitedSchema();
        return awaited == null ? null : awaited.problem();
    }

    /** Moves it along its life, and processes some rows if {@code mayRun}. Returns whether more are ready. */
    boolean turn(long nowMillis, boolean mayRun) {
        try {
            if (task == null) {
                tryToStart(nowMillis);
                return task != null;
            }
            if (fetchFailure != null) {
                throw fetchFailure;
            }
            // A sibling that woke from a stall may have claimed it. With no input, no write would find that out.
            TaskState state = state();
            if (state != null && !state.isClaimed()) {
                throw ChangelogReader.superseded();
            }
            requireNonNull(topics).poll(nowMillis);
            for (IdleWatch watch : idleness) {
                watch.poll(nowMillis);
            }
            barriers.forEach(StreamBarrier::poll);
            task.tick(services.kafka().platform().wallMillis());
            for (WriterWatch watch : writers) {
                watch.poll(nowMillis);
            }
            if (nowMillis - tidiedMillis >= TIDY_INTERVAL_MILLIS) {
                tidiedMillis = nowMillis;
                tidy(task);
            }
            return mayRun && !isPaused() && runRows(task);
        } catch (RuntimeException | StackOverflowError | LinkageError | AssertionError e) {
            fail(Brokers.cause(e), nowMillis);
            return false;
        }
    }

    /** The records before one that fails a task with a single source are not held up by it: they are done again, and committed. */
    private boolean runRows(Task running) {
        try {
            return running.run(ROWS_PER_TURN) || running.hasDueTimers();
        } catch (TaskFailure e) {
            long offset = running.inputs().get(0).position();
            boolean oneSource =
                    running.inputs().size() == 1 && spec.stage().leaves().get(0) instanceof Scan;
            if (!oneSource
                    || history.stopBefore >= 0
                    || offset <= Math.max(0, committed.inputs().get(0).offset())) {
                throw e;
            }
            discard();
            history.stopBefore = offset;
            return false;
        }
    }

    private void tryToStart(long nowMillis) {
        // A later version has committed, so this node has yet to read the command that made it.
        if (stopped
                || nowMillis < history.retryAtMillis
                || committed.version() > spec.deployment().version()) {
            return;
        }
        if (start == null) {
            start = new TaskStart(spec, committed, services);
            progressMillis = nowMillis;
        }
        TaskStart.Point point = start.poll();
        if (point == null) {
            return;
        }
        TaskState state = start.state();
        if (state != null
                && spec.changelogTopic() != null
                && !state.apply(new Changes(), start.position(point.checkpoint()))) {
            throw ChangelogReader.superseded();
        }
        Task started = new Task(
                spec.wiring(),
                spec.stageIndex(),
                spec.partition(),
                point.checkpoint().atLeast(spec.deployment().version()),
                state == null ? new MemoryState() : state);
        task = started;
        // Another owner of the slot may have got that far in the meantime.
        history.stopBefore = history.stopBefore > committed.inputs().get(0).offset() ? history.stopBefore : -1;
        if (history.stopBefore >= 0) {
            started.inputs().get(0).endAt(history.stopBefore);
        }
        meter.started(committed.vitals());
        started.tick(services.kafka().platform().wallMillis());
        started.reportSkipsTo(services.processingLog());
        started.findSchemasIn(services.kafka().registry().writerSchemas());
        if (!isPaused()) {
            fetcher.add(started, failure -> fetchFailure = failure);
        }
        topics = new TopicWatch(spec.topics(), services.brokers(), nowMillis);
        idleness = isPaused() ? List.of() : IdleWatch.allOf(spec, started, services);
        barriers = StreamBarrier.allOf(spec, started, services);
        writers = WriterWatch.allOf(spec, started, services);
        readableFrom = point.readableFrom();
        tidiedMillis = nowMillis;
        if (spec.changelogTopic() != null) {
            offerReads(point.checkpoint());
        } else if (state != null) {
            // A table's copy is stored, and becomes readable, through a commit. Make sure that one comes.
            committed = committed.withStatus(TaskReport.Status.STARTING, committed.vitals());
        }
    }

    private void offerReads(Checkpoint stored) {
        if (stored.inputs().get(0).offset() >= readableFrom) {
            services.readable().put(spec.id(), requireNonNull(state()));
        }
    }

    /** Whether it should commit now. {@code pressed} means that memory is short. */
    boolean isDue(long nowMillis, long maxEpochMillis, boolean pressed) {
        if (task == null) {
            return statusToReport(nowMillis) != null;
        }
        if (committed.status() == TaskReport.Status.RESTORING) {
            return true;
        }
        if (committed.version() < spec.deployment().version()) {
            return true; // The statement that changed the query waits for this.
        }
        if (isPaused()) {
            return false;
        }
        String outage = outage();
        if (outage != null) {
            return task.hasWork(nowMillis) || !outage.equals(committed.error());
        }
        boolean drained = task.isDrained();
        if (!task.hasWork(nowMillis) && !(drained && committed.status() != TaskReport.Status.RUNNING)) {
            return false;
        }
        if (epochStartMillis < 0) {
            epochStartMillis = nowMillis;
        }
        return drained || pressed || task.hasDueTimers() || nowMillis - epochStartMillis >= maxEpochMillis;
    }

    private @Nullable Checkpoint statusToReport(long nowMillis) {
        if (stopped) {
            return committed.status() == TaskReport.Status.STOPPED
                            && committed.version() >= spec.deployment().version()
                    ? null
                    : report(TaskReport.Status.STOPPED, 0);
        }
        if (history.failure != null
                && !history.failure.equals(committed.vitals().lastFailure())) {
            return report(TaskReport.Status.FAILED, 0);
        }
        OptionalLong restored = start == null || nowMillis - progressMillis < PROGRESS_INTERVAL_MILLIS
                ? OptionalLong.empty()
                : start.restoredOffset();
        return restored.isEmpty()
                ? null
                : report(TaskReport.Status.RESTORING, committed.changelogOffset() - restored.getAsLong());
    }

    /** A statement that waits for the new version need not wait for a restore too: no input is taken meanwhile. */
    private Checkpoint report(TaskReport.Status status, long restoreLag) {
        return committed
                .withStatus(status, VitalsMeter.stalled(committed.vitals(), history.failure, restoreLag))
                .atLeast(spec.deployment().version());
    }

    /** What it has to commit: its epoch, or only a change of status. */
    @Nullable
    Epoch endEpoch(long nowMillis) {
        if (task != null) {
            try {
                Epoch epoch = task.endEpoch(nowMillis);
                if (spec.changelogTopic() != null) {
                    checkSize(epoch.changes().largestBytes());
                }
                String outage = outage();
                if (outage != null && !outage.equals(committed.error())) {
                    history.failure =
                            new Vitals.Failure(services.kafka().platform().wallMillis(), outage);
                }
                Vitals vitals = meter.after(committed.vitals(), history.failure, task, epoch, nowMillis);
                return epoch.withCheckpoint(epoch.checkpoint()
                        .withStatus(outage == null ? TaskReport.Status.RUNNING : TaskReport.Status.FAILED, vitals));
            } catch (RuntimeException | StackOverflowError | LinkageError | AssertionError e) {
                fail(e, nowMillis);
            }
        }
        Checkpoint status = statusToReport(nowMillis);
        return status == null ? null : new Epoch(null, new Outbox(), new Changes(), status);
    }

    private static void checkSize(int largestBytes) {
        if (largestBytes > Limit.RECORD_BYTES.get()) {
            throw new TaskFailure(Limit.RECORD_BYTES.refusal(
                            "the state of one key has grown to " + largestBytes + " bytes, more than %d")
                    + ". Bound the aggregate, or use a window");
        }
    }

    /** When it last committed, or began to start. */
    long committedMillis() {
        return progressMillis;
    }

    /** The last committed checkpoint. */
    Checkpoint committed() {
        return committed;
    }

    /** Kafka has committed the epoch. Only now may it reach the disk and be seen. */
    void onCommitted(Epoch epoch, Checkpoint checkpoint, long nowMillis) {
        committed = checkpoint;
        epochStartMillis = -1;
        progressMillis = nowMillis;
        if (task == null || start == null) {
            return;
        }
        history.failures = 0;
        history.failure = null;
        history.suspect &= epoch.records().isEmpty() && epoch.changes().isEmpty();
        try {
            TaskState state = start.state();
            if (state != null) {
                if (!state.apply(epoch.changes(), start.position(checkpoint))) {
                    throw ChangelogReader.superseded();
                }
                offerReads(checkpoint);
            }
            task.committed();
            if (history.stopBefore >= 0 && checkpoint.inputs().get(0).offset() >= history.stopBefore) {
                history.stopBefore = -1;
                discard();
            }
        } catch (StateException | TaskFailure e) {
            fail(e, nowMillis);
        }
    }

    private void tidy(Task running) {
        // One round behind, since a power cut takes the embedded broker back to checkpoints that are seconds old.
        if (!toPurge.equals(purged)) {
            purge();
            purged = toPurge;
        }
        toPurge = committed.inputs();
        // A quiet copy is still current. Left to age, it would be distrusted after a crash.
        TaskState state = state();
        if (start != null && state != null && running.isDrained() && committed.status() == TaskReport.Status.RUNNING) {
            state.apply(new Changes(), start.position(committed));
        }
    }

    private void purge() {
        List<PlanNode> leaves = spec.stage().leaves();
        for (int i = 0; i < leaves.size(); i++) {
            if (leaves.get(i) instanceof Receive) {
                services.brokers().purge(spec.inputs().get(i), toPurge.get(i).offset());
            }
        }
    }

    /** Throws away the uncommitted work, and schedules another try. */
    void fail(Throwable cause, long nowMillis) {
        boolean unwritable = cause instanceof FormatException || cause.getCause() instanceof FormatException;
        fail(cause, unwritable ? ProcessingLog.Stop.UNWRITABLE_VALUE : ProcessingLog.Stop.OTHER, nowMillis);
    }

    void fail(Throwable cause, ProcessingLog.Stop why, long nowMillis) {
        // The first failure to start is often just a broker that has not heard of a new topic yet.
        boolean reported = task != null || history.failures > 0;
        discard();
        history.stopBefore = -1;
        long pause = Math.min(LAST_RETRY_MILLIS, FIRST_RETRY_MILLIS << Math.min(history.failures++, 16));
        history.retryAtMillis = nowMillis + pause;
        if (reported) {
            String error = TaskFailure.describe(cause);
            Vitals.Failure failure =
                    new Vitals.Failure(services.kafka().platform().wallMillis(), error);
            if (history.failure == null || !history.failure.message().equals(failure.message())) {
                LOG.error("{} failed, and keeps trying: {}", spec, error, TaskFailure.unforeseen(cause));
                String sinkTopic = spec.deployment().plan().lastStage().root() instanceof Sink sink ? sink.topic() : "";
                services.processingLog().stopped(spec.deployment().queryId(), why, sinkTopic, error);
            }
            history.failure = failure;
        }
    }

    /** From now on it only reports that it has stopped. */
    void stop() {
        stopped = true;
        discard();
    }

    /** Drops everything that is not committed. */
    void discard() {
        if (task != null && !isPaused()) {
            fetcher.remove(task);
        }
        TaskState state = state();
        if (state != null) {
            services.readable().remove(spec.id(), state);
            state.release();
        }
        start = null;
        task = null;
        topics = null;
        idleness = List.of();
        barriers = List.of();
        writers = List.of();
        fetchFailure = null;
        epochStartMillis = -1;
    }
}
