package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Deployments;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.slot.Membership;
import io.millrace.runtime.slot.Roster;
import io.millrace.runtime.slot.Slot;
import io.millrace.runtime.slot.SlotMap;
import io.millrace.runtime.task.Epoch;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.runtime.wire.BatchProducer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the persistent tasks of one worker, exactly once. It belongs to the worker's thread.
 *
 * <p>Each task has its own epochs. One commits as soon as its input is drained, for latency; under a backlog it runs
 * on until a bound of time or memory, for throughput. Those that are due together share a transaction,
 * and if they are too many, those that have waited longest go first.
 */
public final class DurableHost implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DurableHost.class);
    private static final long MAX_EPOCH_MILLIS = 2_000;
    /** While there are rows to process, quiet queries get a commit only this often, since the worker waits for each. */
    private static final long BUSY_COMMIT_INTERVAL_MILLIS = 100;

    /**
     * After a commit, the next waits this long for input. What the consumer fetched ahead is as old as that commit took,
     * so all that has come since would otherwise wait for a further one.
     */
    private static final long GATHER_MILLIS = 3;

    private static final long GROUP_POLL_INTERVAL_MILLIS = 50;
    /** While its node hands over, so that the next owner has little to do again. */
    private static final long LEAVING_EPOCH_MILLIS = 100;

    private static final long MIN_EPOCH_BYTES = 1 << 20;

    /**
     * A transaction takes time for every partition that it writes to, however little. Unbounded, one over hundreds of
     * queries would outgrow the producer's buffer, and on a slow broker never finish within its timeout.
     */
    private static final int MOST_TASKS_AT_ONCE = 64;

    /** With no input, a look at every task would be most of what a worker does. So the more it has, the longer it rests. */
    private static final int TASKS_PER_MILLISECOND_OF_REST = 2;

    private static final long MOST_REST_MILLIS = 250;

    private static final String NO_DISK = "cannot write to its disk";

    private final KafkaAccess kafka;

    private final Deployments deployments;
    private final Roster roster;
    private final OwnedSlots slots;
    private final Membership membership;
    private final TransactionalProducer producer;
    /** The queries whose topics the producer may know. */
    private final Set<Integer> writtenFor = new HashSet<>();

    private final Ability ability;
    private final long maxEpochBytes;
    /** Shrinks when a transaction fails, in case it was too large to finish in time. */
    private long epochBytes;

    private long polledMillis = -GROUP_POLL_INTERVAL_MILLIS;
    private long busyUntilMillis;
    private long gatherUntilMillis;
    private boolean gathering;
    private boolean expectant;
    private long restUntilMillis;
    private long recoverAtMillis;
    private int failuresInARow;
    private boolean tasksAreWaiting;
    private volatile boolean ready;
    private volatile @Nullable String problem;

    public DurableHost(Services services, Fetcher fetcher, int worker, long maxEpochBytes, long sendBufferBytes) {
        this.kafka = services.kafka();
        this.deployments = services.deployments();
        this.roster = services.roster();
        this.slots = new OwnedSlots(services, fetcher);
        this.producer = new TransactionalProducer(
                kafka, Roster.identity(services.roster().nodeId(), worker), sendBufferBytes);
        this.membership = new Membership(kafka, services.roster(), worker, slots);
        this.ability = new Ability(
                () -> producer.problem() == null && services.database().takesWrites(),
                able -> roster.setAble(worker, able));
        this.maxEpochBytes = maxEpochBytes;
        this.epochBytes = maxEpochBytes;
    }

    /** Whether it has joined the group and taken over its slots. Any thread may ask. */
    public boolean isReady() {
        return ready;
    }

    /** Why it cannot commit, if it cannot. Any thread may ask. */
    public @Nullable String problem() {
        return Stream.of(problem, producer.problem(), slots.problem(), ability.isLacking() ? NO_DISK : null)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Whether it is waiting for other threads, and so should get turns often. */
    public boolean isExpectant() {
        return !ready || gathering || expectant;
    }

    /** Whether it can neither run nor commit for now, so that fetching more would only fill the memory. */
    public boolean isStalled() {
        return membership.isJoining() && tasks().mapToLong(Task::heldBytes).sum() >= epochBytes;
    }

    public Stream<Task> tasks() {
        return slots.tasks().stream().map(DurableTask::task).filter(Objects::nonNull);
    }

    /**
     * Gives every task a turn, and commits those that are due. Returns whether more work is ready.
     *
     * @param fetched whether a record may have come since the last turn
     */
    public boolean turn(long nowMillis, boolean fetched) throws InterruptedException {
        if (!ready || nowMillis - polledMillis >= GROUP_POLL_INTERVAL_MILLIS) {
            polledMillis = nowMillis;
            membership.poll(nowMillis);
        }
        ability.review(nowMillis);
        BatchProducer transactional = producer.get();
        if (transactional == null || nowMillis < recoverAtMillis) {
            ready = false;
            return false;
        }
        boolean changed = slots.update();
        if (changed && !writtenFor.stream().allMatch(this::goesOn)) {
            // It would go on asking about that query's topics, and a broker may answer by making them again.
            producer.replace();
            writtenFor.clear();
            restUntilMillis = 0;
            return false;
        }
        if (changed && nowMillis > busyUntilMillis + BUSY_COMMIT_INTERVAL_MILLIS) {
            // Of tasks that start together, the first to be done should not hold up the others with a commit of its
            // own.
            busyUntilMillis = nowMillis + BUSY_COMMIT_INTERVAL_MILLIS;
        }
        ready = membership.isSettled() && slots.areAllActive();
        if (ready && !changed && !fetched && nowMillis < restUntilMillis) {
            return false;
        }
        restUntilMillis = 0;

        long held = tasks().mapToLong(Task::heldBytes).sum();
        boolean busy = false;
        boolean backlog = false;
        boolean behind = false;
        expectant = false;
        for (DurableTask task : slots.tasks()) {
            long before = task.heldBytes();
            busy |= task.turn(nowMillis, held < epochBytes);
            held += task.heldBytes() - before;
            backlog |= task.hasBacklog();
            behind = behind || task.isBehind();
            expectant |= task.isExpectant();
        }
        boolean pressed = held >= epochBytes;
        gathering = nowMillis < gatherUntilMillis;
        boolean tooSoon = gathering || (backlog && (busy || behind) && nowMillis < busyUntilMillis);
        if (membership.isJoining() || (tooSoon && !pressed && !tasksAreWaiting)) {
            return busy;
        }
        long epochMillis = roster.state() == SlotMap.State.ACTIVE ? MAX_EPOCH_MILLIS : LEAVING_EPOCH_MILLIS;
        List<DurableTask> due = slots.tasks().stream()
                .filter(task -> task.isDue(nowMillis, epochMillis, pressed))
                .sorted(Comparator.comparingLong(DurableTask::committedMillis))
                .toList();
        if (due.isEmpty() && !busy && !backlog && !expectant) {
            restUntilMillis =
                    nowMillis + Math.min(MOST_REST_MILLIS, slots.tasks().size() / TASKS_PER_MILLISECOND_OF_REST);
        }
        tasksAreWaiting = due.size() > MOST_TASKS_AT_ONCE;
        return publish(transactional, tasksAreWaiting ? due.subList(0, MOST_TASKS_AT_ONCE) : due, nowMillis) || busy;
    }

    private boolean goesOn(int query) {
        Deployment deployment = deployments.current().get(query);
        return deployment != null && deployment.state() != Deployment.State.STOPPING;
    }

    private boolean publish(BatchProducer transactional, List<DurableTask> due, long nowMillis)
            throws InterruptedException {
        Transaction shared = new Transaction(transactional, kafka);
        List<Transaction> transactions = new ArrayList<>(List.of(shared));
        slots.active().stream().filter(Slot::hasForgotten).forEach(shared::add);
        for (DurableTask task : due) {
            Epoch epoch = task.endEpoch(nowMillis);
            if (task.task() != null) {
                writtenFor.add(task.spec().id().query());
            }
            if (epoch != null && task.history().suspect) {
                Transaction alone = new Transaction(transactional, kafka);
                alone.add(task, epoch);
                transactions.add(alone);
            } else if (epoch != null) {
                shared.add(task, epoch);
            }
        }
        transactions.removeIf(Transaction::isEmpty);
        long originMillis = kafka.platform().steadyMillis() - nowMillis;
        for (Transaction transaction : transactions) {
            try {
                transaction.commit(membership, nowMillis);
            } catch (KafkaException | ExecutionException | IllegalStateException e) {
                recover(transaction, e, kafka.platform().steadyMillis() - originMillis);
                return false;
            }
            long publishedMillis = kafka.platform().steadyMillis() - originMillis;
            gatherUntilMillis = publishedMillis + GATHER_MILLIS;
            // Commits that take seconds must leave time in between, or a backlog would never end.
            busyUntilMillis = publishedMillis
                    + (publishedMillis - nowMillis > MAX_EPOCH_MILLIS / 2
                            ? MAX_EPOCH_MILLIS
                            : BUSY_COMMIT_INTERVAL_MILLIS);
            epochBytes = Math.min(maxEpochBytes, epochBytes + MIN_EPOCH_BYTES);
            failuresInARow = 0;
            problem = null;
        }
        return !transactions.isEmpty();
    }

    private static String advice(Throwable cause) {
        String remedy = cause instanceof RecordTooLargeException
                ? "max.message.bytes"
                : cause instanceof InvalidTimestampException
                        ? "message.timestamp.before.max.ms or message.timestamp.after.max.ms"
                        : "";
        return remedy.isEmpty() ? "" : " Raise the topic's " + remedy + ", and the query goes on by itself.";
    }

    /** A try can hold the worker for seconds. If a query's tasks took turns at that, no other query would run. */
    private void pauseFellowSuspects(DurableTask refused) {
        for (DurableTask task : slots.tasks()) {
            DurableTask.History history = task.history();
            if (history.suspect
                    && task.spec().id().query() == refused.spec().id().query()) {
                history.retryAtMillis = Math.max(history.retryAtMillis, refused.history().retryAtMillis);
            }
        }
    }

    private void recover(Transaction transaction, Exception failure, long nowMillis) {
        Transaction.Refusal refusal = transaction.refusal();
        Throwable cause = refusal == null ? Brokers.cause(failure) : refusal.cause();
        PublishFailure kind = PublishFailure.of(cause);
        // A partition that stays unwritable must not be tried again beside the others either.
        if (refusal != null && (kind == PublishFailure.TASK_AT_FAULT || cause instanceof RetriableException)) {
            refusal.task().history().suspect = true;
            refusal.task()
                    .fail(
                            new TaskFailure("Kafka did not take a record for topic " + refusal.topic() + ": "
                                    + cause.getMessage() + advice(cause)),
                            ProcessingLog.Stop.REFUSED_BY_KAFKA,
                            nowMillis);
            pauseFellowSuspects(refusal.task());
        }
        if (kind != PublishFailure.TASK_AT_FAULT || refusal == null) {
            LOG.warn("A transaction failed, so its work will be done again: {}", cause.toString());
            epochBytes = Math.max(MIN_EPOCH_BYTES, epochBytes / 2);
            recoverAtMillis = nowMillis + (50L << Math.min(failuresInARow++, 7));
            problem = failuresInARow > 2 ? "cannot commit: " + cause : null;
        }
        if (kind == PublishFailure.UNRELIABLE) {
            producer.replace();
        } else {
            producer.abortOrReplace();
        }
        slots.startOver();
        ready = false;
    }

    @Override
    public void close() {
        ready = false;
        slots.startOver();
        producer.close();
        membership.close();
    }
}
