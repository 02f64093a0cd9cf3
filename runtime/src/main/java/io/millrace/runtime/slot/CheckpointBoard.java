package io.millrace.runtime.slot;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.state.TaskId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The latest committed checkpoint of every task in the cluster, kept by one thread that tails the slot topic. It
 * answers status requests, tells idle tasks how far their siblings are, and carries out takeovers. Thread-safe.
 */
public final class CheckpointBoard extends ClientThread {
    private static final long LEAST_PATIENCE_MILLIS = 200;
    private static final long MOST_PATIENCE_MILLIS = 1_600;

    /** Waking at every commit of a busy cluster would cost more than it is worth. */
    private static final long MILLIS_PER_WAKING = 40;
    /** After a quiet time, it may wake at once as often as it could have in so long. */
    private static final long BURST_MILLIS = 800;

    private static final class Takeover {
        final TopicPartition slot;
        final CompletableFuture<Slot> result = new CompletableFuture<>();
        long resumeOffset = -1;

        @Nullable
        CompletableFuture<Long> highWatermark;

        Takeover(TopicPartition slot) {
            this.slot = slot;
        }
    }

    private final KafkaAccess kafka;
    private final Brokers brokers;
    private final List<TopicPartition> slots;
    private final List<Map<TaskId, byte[]>> checkpoints;
    private final Queue<Takeover> takeovers = new ConcurrentLinkedQueue<>();
    private final Consumer<byte[], byte[]> consumer;
    private boolean positioned;
    private long restUntilMillis = Long.MIN_VALUE / 2;
    private long patienceMillis = LEAST_PATIENCE_MILLIS;
    private @Nullable CompletableFuture<List<Long>> endsAtStart;
    private volatile boolean loaded;

    public CheckpointBoard(KafkaAccess kafka, Brokers brokers, int slotCount) {
        super("millrace-checkpoints");
        this.kafka = kafka;
        this.brokers = brokers;
        this.slots = IntStream.range(0, slotCount)
                .mapToObj(slot -> new TopicPartition(kafka.slotTopic(), slot))
                .toList();
        this.checkpoints = slots.stream()
                .<Map<TaskId, byte[]>>map(slot -> new ConcurrentHashMap<>())
                .toList();
        Map<String, Object> settings = kafka.reader("checkpoints");
        // Only to ask for the group's offsets. It neither joins nor commits.
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, kafka.group());
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        // Each poll must give all that has come.
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Integer.MAX_VALUE);
        settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 4 << 20);
        this.consumer = kafka.platform().consumer(settings, new ByteArrayDeserializer());
    }

    public int slotCount() {
        return slots.size();
    }

    /** Whether it has read all that was committed when the node started. */
    public boolean isLoaded() {
        return loaded;
    }

    /** A little behind the truth. Null if the task has committed nothing. */
    public byte @Nullable [] latest(Deployment deployment, int stage, int partition) {
        int slot = Slot.of(deployment, stage, partition);
        return checkpoints.get(slot).get(new TaskId(deployment.number(), stage, partition));
    }

    /**
     * Waits until every transaction of the slot's earlier owners is decided, and gives what was committed. One that
     * missed the fence can never commit. One that passed it has a pending group offset, and checkpoints below the high
     * watermark; this waits for both. Cancel the result to give up.
     */
    public CompletableFuture<Slot> takeOver(int slot) {
        Takeover takeover = new Takeover(slots.get(slot));
        takeovers.add(takeover);
        return takeover.result;
    }

    @Override
    protected void step() throws InterruptedException, ExecutionException {
        if (!positioned) {
            Map<TopicPartition, Long> starts =
                    brokers.groupOffsets(kafka.group()).get();
            consumer.assign(slots);
            slots.forEach(slot -> consumer.seek(slot, starts.getOrDefault(slot, 0L)));
            positioned = true;
        }
        rest();
        ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(takeovers.isEmpty() ? 50 : 5));
        if (!records.isEmpty() && loaded) {
            long nowMillis = kafka.platform().steadyMillis();
            restUntilMillis =
                    Math.min(nowMillis, Math.max(restUntilMillis, nowMillis - BURST_MILLIS)) + MILLIS_PER_WAKING;
        }
        for (ConsumerRecord<byte[], byte[]> record : records) {
            TaskId task = TaskId.read(new ByteReader().reset(record.key()));
            checkpoints.get(record.partition()).compute(task, (unused, old) -> record.value());
        }
        loaded = loaded || hasReadToEndsAtStart();
        takeovers.removeIf(takeover -> takeover.result.isDone());
        List<Takeover> fresh =
                takeovers.stream().filter(takeover -> takeover.resumeOffset < 0).toList();
        if (!fresh.isEmpty() && !awaitOffsets(fresh) && fresh.size() > 1) {
            // One undecided transaction must not hold up the other slots. Take turns.
            Takeover one = fresh.get(0);
            takeovers.remove(one);
            takeovers.add(one);
            awaitOffsets(List.of(one));
        }
        takeovers.forEach(this::finishIfRead);
    }

    private void rest() throws InterruptedException {
        long millis = restUntilMillis - kafka.platform().steadyMillis();
        if (millis > 0 && loaded && takeovers.isEmpty()) {
            kafka.platform().sleep(millis);
        }
    }

    private boolean hasReadToEndsAtStart() {
        if (endsAtStart == null || endsAtStart.isCompletedExceptionally()) {
            // Not the last stable offsets: one whose marker is late can hide every checkpoint of its slot.
            endsAtStart = brokers.offsets(slots, Brokers.Mark.HIGH_WATERMARK);
            return false;
        }
        List<Long> ends = endsAtStart.getNow(List.of());
        return !ends.isEmpty()
                && slots.stream().allMatch(slot -> Brokers.position(consumer, slot) >= ends.get(slot.partition()));
    }

    /** The coordinator does not answer for a partition while a transaction has an offset pending on it. */
    private boolean awaitOffsets(List<Takeover> waiting) {
        Map<TopicPartition, OffsetAndMetadata> offsets;
        try {
            offsets = consumer.committed(
                    waiting.stream().map(takeover -> takeover.slot).collect(Collectors.toSet()),
                    Duration.ofMillis(patienceMillis));
        } catch (TimeoutException e) {
            // Asking about other slots throws the answer away, so one that is merely slow might never be heard.
            patienceMillis = Math.min(MOST_PATIENCE_MILLIS, patienceMillis + LEAST_PATIENCE_MILLIS / 2);
            return false;
        }
        patienceMillis = Math.max(LEAST_PATIENCE_MILLIS, patienceMillis / 2);
        for (Takeover takeover : waiting) {
            OffsetAndMetadata offset = offsets.get(takeover.slot);
            takeover.resumeOffset = offset == null ? 0 : offset.offset();
        }
        return true;
    }

    private void finishIfRead(Takeover takeover) {
        if (takeover.resumeOffset < 0) {
            return;
        }
        if (takeover.highWatermark == null || takeover.highWatermark.isCompletedExceptionally()) {
            takeover.highWatermark = brokers.offset(takeover.slot, Brokers.Mark.HIGH_WATERMARK);
        } else if (takeover.highWatermark.isDone()
                && Brokers.position(consumer, takeover.slot) >= takeover.highWatermark.join()) {
            int slot = takeover.slot.partition();
            takeover.result.complete(new Slot(slot, checkpoints.get(slot), takeover.resumeOffset));
        }
    }

    @Override
    protected void release() {
        Brokers.closeQuickly(consumer);
    }
}
