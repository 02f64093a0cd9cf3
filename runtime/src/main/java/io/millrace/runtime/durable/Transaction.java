package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Sink;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.cluster.Telemetry;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.PackedPairs;
import io.millrace.runtime.slot.Membership;
import io.millrace.runtime.slot.Slot;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Epoch;
import io.millrace.runtime.task.Outbox;
import io.millrace.runtime.task.Outgoing;
import io.millrace.runtime.wire.BatchProducer;
import io.millrace.runtime.wire.BatchWriter;
import io.millrace.runtime.wire.Header;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Publishes the epochs of some tasks: outputs, changelogs and checkpoints, all or nothing. Used once. */
final class Transaction {
    private static final int LATENCY_SAMPLES = 8;

    /** The first record that was refused. Later refusals may only be its consequence. */
    record Refusal(DurableTask task, String topic, Exception cause) {}

    private final BatchProducer producer;
    private final String slotTopic;
    private final Platform platform;
    private final BatchWriter batch = new BatchWriter();
    private final Map<DurableTask, Part> parts = new LinkedHashMap<>();
    private final Map<Slot, Map<TaskId, byte[]>> slots = new LinkedHashMap<>();
    private final AtomicReference<@Nullable Refusal> refusal = new AtomicReference<>();

    private static final class Part {
        final Epoch epoch;
        Checkpoint checkpoint;

        @Nullable
        Shipment changes;

        Map<Integer, Shipment> outputs = Map.of();

        Part(Epoch epoch) {
            this.epoch = epoch;
            this.checkpoint = epoch.checkpoint();
        }
    }

    Transaction(BatchProducer producer, KafkaAccess kafka) {
        this.producer = producer;
        this.slotTopic = kafka.slotTopic();
        this.platform = kafka.platform();
    }

    void add(DurableTask task, Epoch epoch) {
        parts.put(task, new Part(epoch));
        add(task.slot());
    }

    /** For a slot that has checkpoints to remove. */
    void add(Slot slot) {
        slots.computeIfAbsent(slot, unused -> new HashMap<>());
    }

    boolean isEmpty() {
        return slots.isEmpty();
    }

    @Nullable
    Refusal refusal() {
        return refusal.get();
    }

    /** If this throws, the outcome may be unknown; only a takeover can tell. */
    void commit(Membership membership, long nowMillis) throws InterruptedException, ExecutionException {
        ConsumerGroupMetadata fence =
                membership.fence(slots.keySet().stream().map(Slot::number).toList());
        Telemetry.Publication publication = platform.telemetry().publish();
        boolean committed = false;
        try {
            publish(fence, publication);
            committed = true;
        } finally {
            publication.end(committed);
        }
        parts.forEach((task, part) -> sampleLatency(task.spec(), part.epoch.records()));
        parts.forEach((task, part) -> task.onCommitted(part.epoch, part.checkpoint, nowMillis));
    }

    private void publish(ConsumerGroupMetadata fence, Telemetry.Publication publication)
            throws InterruptedException, ExecutionException {
        producer.beginTransaction();
        parts.forEach((task, part) -> sendRecords(task, part, publication));
        // Bounded by the delivery timeout. It does not throw for a failed send.
        producer.flush();
        throwIfRefused();
        for (Map.Entry<DurableTask, Part> entry : parts.entrySet()) {
            DurableTask task = entry.getKey();
            byte[] checkpoint = completeCheckpoint(task, entry.getValue()).encode();
            requireNonNull(slots.get(task.slot())).put(task.spec().id(), checkpoint);
        }
        List<Runnable> afterCommit = new ArrayList<>();
        // The fence. The coordinator refuses these offsets from a member of an old generation, and once it has
        // taken them, the slots' next owner waits for this transaction's outcome.
        producer.sendOffsetsToTransaction(sendCheckpoints(afterCommit), fence);
        producer.commitTransaction();
        afterCommit.forEach(Runnable::run);
    }

    private void sampleLatency(TaskSpec task, Outbox records) {
        if (task.stage().root() instanceof Sink) {
            long wallMillis = platform.wallMillis();
            for (int i = 0; i < records.size(); i += 1 + records.size() / LATENCY_SAMPLES) {
                long latencyMillis = Math.max(0, wallMillis - records.timestampMillis(i));
                platform.telemetry().delivered(task.deployment().queryId(), latencyMillis);
            }
        }
    }

    private void sendRecords(DurableTask task, Part part, Telemetry.Publication publication) {
        String topic = part.epoch.topic();
        if (topic != null) {
            part.outputs = send(task, topic, part.epoch.records(), publication);
        }
        part.epoch.deadLetters().forEach((letterTopic, letters) -> send(task, letterTopic, letters, null));
        String changelog = task.spec().changelogTopic();
        if (changelog != null && !part.epoch.changes().isEmpty()) {
            Shipment changes = shipment(task.spec().changelog(), blaming(task, changelog));
            PackedPairs pairs = part.epoch.changes().pairs();
            long wallMillis = platform.wallMillis();
            for (int pair = 0; pair < pairs.size(); pair++) {
                changes.add(wallMillis, ChangelogFormat.KEY_PREFIX, pairs, pair, List.of());
            }
            changes.finish();
            part.changes = changes;
        }
    }

    /** Returns what went to each partition. {@code tracer} is null for records that keep their headers as they are. */
    private Map<Integer, Shipment> send(
            DurableTask task, String topic, Outbox records, Telemetry.@Nullable Publication tracer) {
        Map<Integer, Shipment> shipments = new HashMap<>();
        Callback callback = blaming(task, topic);
        long wallMillis = platform.wallMillis();
        int[] order = records.byPartition();
        for (int at = 0; at < order.length; ) {
            int partition = records.partition(order[at]);
            Shipment shipment = shipment(new TopicPartition(topic, partition), callback);
            for (; at < order.length && records.partition(order[at]) == partition; at++) {
                long millis = records.timestampMillis(order[at]);
                List<Header> headers = records.headers(order[at]);
                shipment.add(
                        millis == Outgoing.WALL_TIME ? wallMillis : millis,
                        Shipment.NO_PREFIX,
                        records.pairs(),
                        order[at],
                        tracer == null || headers.isEmpty()
                                ? headers
                                : traced(headers, task, topic, partition, tracer));
            }
            shipment.finish();
            shipments.put(partition, shipment);
        }
        return shipments;
    }

    private static List<Header> traced(
            List<Header> headers, DurableTask task, String topic, int partition, Telemetry.Publication tracer) {
        for (int i = 0; i < headers.size(); i++) {
            Header header = headers.get(i);
            if (header.name().equals(Telemetry.TRACE_HEADER) && header.value() != null) {
                String query = task.spec().deployment().queryId();
                List<Header> changed = new ArrayList<>(headers);
                changed.set(i, new Header(header.name(), tracer.trace(query, topic, partition, header.value())));
                return changed;
            }
        }
        return headers;
    }

    /** It gives up at the first refusal. Each send to a topic that is gone would block for seconds. */
    private Shipment shipment(TopicPartition partition, Callback callback) {
        return new Shipment(batch, full -> {
            throwIfRefused();
            return producer.send(partition, full, callback);
        });
    }

    private void throwIfRefused() {
        Refusal refused = refusal.get();
        if (refused != null) {
            throw new KafkaException(refused.cause());
        }
    }

    private Callback blaming(DurableTask task, String topic) {
        return (metadata, failure) -> {
            if (failure != null && !isAboutAnother(topic, failure)) {
                refusal.compareAndSet(null, new Refusal(task, topic, failure));
            }
        };
    }

    /** When the coordinator refuses to add a topic to the transaction, the client fails all that is unsent with that. */
    private static boolean isAboutAnother(String topic, Exception failure) {
        return failure instanceof TopicAuthorizationException denied
                && !denied.unauthorizedTopics().isEmpty()
                && !denied.unauthorizedTopics().contains(topic);
    }

    private static Checkpoint completeCheckpoint(DurableTask task, Part part)
            throws InterruptedException, ExecutionException {
        Map<Integer, Long> outputs = new TreeMap<>(task.committed().outputOffsets());
        for (Map.Entry<Integer, Shipment> output : part.outputs.entrySet()) {
            outputs.put(output.getKey(), output.getValue().lastOffset());
        }
        long changelogOffset = part.changes == null ? task.committed().changelogOffset() : part.changes.lastOffset();
        part.checkpoint = part.checkpoint.withWritten(changelogOffset, outputs);
        return part.checkpoint;
    }

    /** Returns once they are all in the log, with the offset to commit for each slot. */
    private Map<TopicPartition, OffsetAndMetadata> sendCheckpoints(List<Runnable> afterCommit)
            throws InterruptedException, ExecutionException {
        record Sent(int slot, Slot.Write write, Shipment records) {}
        List<Sent> sent = new ArrayList<>();
        AtomicReference<@Nullable Exception> failed = new AtomicReference<>();
        slots.forEach((slot, updates) -> {
            Slot.Write write = slot.prepare(updates, platform.wallMillis());
            Shipment records = shipment(
                    new TopicPartition(slotTopic, slot.number()),
                    (metadata, failure) -> failed.compareAndSet(null, failure));
            PackedPairs pairs = new PackedPairs();
            write.records().forEach((task, checkpoint) -> {
                ByteWriter key = task.write(new ByteWriter());
                int pair = pairs.add(key.array(), 0, key.length());
                if (checkpoint != null) {
                    pairs.keepValue(pair, checkpoint);
                }
                records.add(platform.wallMillis(), Shipment.NO_PREFIX, pairs, pair, List.of());
            });
            records.finish();
            sent.add(new Sent(slot.number(), write, records));
        });
        producer.flush();
        if (failed.get() != null) {
            throw new ExecutionException(failed.get());
        }

        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (Sent one : sent) {
            long firstOffset = one.records().firstOffset();
            offsets.put(
                    new TopicPartition(slotTopic, one.slot()),
                    new OffsetAndMetadata(one.write().resumeOffset(firstOffset)));
            afterCommit.add(() -> one.write().committed(firstOffset));
        }
        return offsets;
    }
}
