package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Sink;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.cluster.Telemetry;
import io.millrace.runtime.operator.Header;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.slot.Membership;
import io.millrace.runtime.slot.Slot;
import io.millrace.runtime.state.Change;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Epoch;
import io.millrace.runtime.task.Outgoing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Publishes the epochs of some tasks: outputs, changelogs and checkpoints, all or nothing. Used once. */
final class Transaction {
    private static final int LATENCY_SAMPLES = 8;

    /** The first record that was refused. Later refusals may only be its consequence. */
    record Refusal(DurableTask task, String topic, Exception cause) {}

    private final Producer<byte[], byte[]> producer;
    private final String slotTopic;
    private final Platform platform;
    private final Map<DurableTask, Part> parts = new LinkedHashMap<>();
    private final Map<Slot, Map<TaskId, byte[]>> slots = new LinkedHashMap<>();
    private final AtomicReference<@Nullable Refusal> refusal = new AtomicReference<>();

    private static final class Part {
        final Epoch epoch;
        Checkpoint checkpoint;

        @Nullable
        Future<RecordMetadata> lastChange;

        final List<@Nullable Future<RecordMetadata>> lastOutputs = new ArrayList<>();

        Part(Epoch epoch) {
            this.epoch = epoch;
            this.checkpoint = epoch.checkpoint();
        }
    }

    Transaction(Producer<byte[], byte[]> producer, KafkaAccess kafka) {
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

    private void sampleLatency(TaskSpec task, List<Outgoing> records) {
        if (task.stage().root() instanceof Sink) {
            long wallMillis = platform.wallMillis();
            for (int i = 0; i < records.size(); i += 1 + records.size() / LATENCY_SAMPLES) {
                long latencyMillis = Math.max(0, wallMillis - records.get(i).timestampMillis());
                platform.telemetry().delivered(task.deployment().queryId(), latencyMillis);
            }
        }
    }

    private static Outgoing traced(Outgoing record, DurableTask task, String topic, Telemetry.Publication publication) {
        for (int i = 0; i < record.headers().size(); i++) {
            Header header = record.headers().get(i);
            if (header.name().equals(Telemetry.TRACE_HEADER) && header.value() != null) {
                String query = task.spec().deployment().queryId();
                List<Header> headers = new ArrayList<>(record.headers());
                headers.set(
                        i,
                        new Header(header.name(), publication.trace(query, topic, record.partition(), header.value())));
                return new Outgoing(
                        record.partition(), record.timestampMillis(), record.key(), record.value(), headers);
            }
        }
        return record;
    }

    private void sendRecords(DurableTask task, Part part, Telemetry.Publication publication) {
        String topic = part.epoch.topic();
        if (topic != null) {
            Callback callback = blaming(task, topic);
            for (Outgoing record : part.epoch.records()) {
                while (part.lastOutputs.size() <= record.partition()) {
                    part.lastOutputs.add(null);
                }
                Outgoing written = traced(record, task, topic, publication);
                part.lastOutputs.set(record.partition(), send(toKafka(topic, written), callback));
            }
        }
        part.epoch.deadLetters().forEach((letterTopic, letters) -> {
            Callback callback = blaming(task, letterTopic);
            for (Outgoing letter : letters) {
                var unused = send(toKafka(letterTopic, letter), callback);
            }
        });
        String changelog = task.spec().changelogTopic();
        if (changelog != null) {
            Callback callback = blaming(task, changelog);
            Integer partition = task.spec().partition();
            Long timestamp = platform.wallMillis();
            for (Change change : part.epoch.changes()) {
                part.lastChange = send(
                        new ProducerRecord<>(
                                changelog, partition, timestamp, ChangelogFormat.key(change), change.value()),
                        callback);
            }
        }
    }

    /** Gives up at the first refusal. Each send to a topic that is gone would block for seconds. */
    private Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
        throwIfRefused();
        return producer.send(record, callback);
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

    private static ProducerRecord<byte[], byte[]> toKafka(String topic, Outgoing record) {
        Long timestamp = record.timestampMillis() == Outgoing.WALL_TIME ? null : record.timestampMillis();
        ProducerRecord<byte[], byte[]> converted =
                new ProducerRecord<>(topic, record.partition(), timestamp, record.key(), record.value());
        for (Header header : record.headers()) {
            converted.headers().add(new RecordHeader(header.name(), header.value()));
        }
        return converted;
    }

    private static Checkpoint completeCheckpoint(DurableTask task, Part part)
            throws InterruptedException, ExecutionException {
        Map<Integer, Long> outputs = new TreeMap<>(task.committed().outputOffsets());
        for (Future<RecordMetadata> last : part.lastOutputs) {
            if (last != null) {
                outputs.put(last.get().partition(), last.get().offset());
            }
        }
        long changelogOffset = part.lastChange == null
                ? task.committed().changelogOffset()
                : part.lastChange.get().offset();
        part.checkpoint = part.checkpoint.withWritten(changelogOffset, outputs);
        return part.checkpoint;
    }

    /** Returns once they are all in the log, with the offset to commit for each slot. */
    private Map<TopicPartition, OffsetAndMetadata> sendCheckpoints(List<Runnable> afterCommit)
            throws InterruptedException, ExecutionException {
        record Sent(int slot, Slot.Write write, List<Future<RecordMetadata>> records) {}
        List<Sent> sent = new ArrayList<>();
        slots.forEach((slot, updates) -> {
            Sent one = new Sent(slot.number(), slot.prepare(updates, platform.wallMillis()), new ArrayList<>());
            one.write()
                    .records()
                    .forEach((task, checkpoint) -> one.records()
                            .add(producer.send(new ProducerRecord<>(
                                    slotTopic,
                                    slot.number(),
                                    task.write(new ByteWriter()).toArray(),
                                    checkpoint))));
            sent.add(one);
        });
        producer.flush();
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (Sent one : sent) {
            for (Future<RecordMetadata> record : one.records()) {
                record.get();
            }
            long firstOffset = one.records().get(0).get().offset();
            offsets.put(
                    new TopicPartition(slotTopic, one.slot()),
                    new OffsetAndMetadata(one.write().resumeOffset(firstOffset)));
            afterCommit.add(() -> one.write().committed(firstOffset));
        }
        return offsets;
    }
}
