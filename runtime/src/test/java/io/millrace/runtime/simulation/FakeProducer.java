package io.millrace.runtime.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.wire.BatchProducer;
import io.millrace.runtime.wire.BatchWriter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.DefaultRecord;
import org.apache.kafka.common.utils.Utils;

/** A transactional producer. With its node cut off, a request or its reply is lost, and the call times out. */
final class FakeProducer {
    private record Unsent(
            ProducerRecord<byte[], byte[]> record, Callback callback, CompletableFuture<RecordMetadata> result) {}

    private final Incarnation node;
    private final World world;
    private final FakeKafka kafka;
    private final String id;
    private final int timeoutMillis;
    private final Queue<Unsent> unsent = new ArrayDeque<>();
    private FakeKafka.Writer writer;
    private int epoch;
    private boolean begun;
    private boolean outcomeUnknown;
    private KafkaException error;

    FakeProducer(Incarnation node, Map<String, Object> settings) {
        this.node = node;
        this.world = node.world;
        this.kafka = node.kafka;
        this.id = (String) settings.get("transactional.id");
        this.timeoutMillis = (Integer) settings.get("transaction.timeout.ms");
    }

    public void initTransactions() {
        travel(Point.BEFORE_INIT);
        requireAuthorized();
        writer = kafka.fence(id);
        epoch = writer.epoch;
        travel(Point.AFTER_INIT);
    }

    public void beginTransaction() {
        world.pass(node, Point.BEFORE_BEGIN);
        requireAuthorized();
        if (begun || outcomeUnknown) {
            throw new IllegalStateException("the last transaction has not ended");
        }
        requireNoError();
        if (world.sabotage == Sabotage.STORE_BEFORE_COMMIT && writer.latest != null && epoch == writer.epoch) {
            kafka.decide(writer.latest, true);
        }
        begun = true;
    }

    /** Record by record, as if the broker had the batch split that far. */
    public BatchProducer.Receipt send(TopicPartition partition, BatchWriter batch, Callback callback) {
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        for (ByteBuffer records = batch.records(); records.hasRemaining(); ) {
            DefaultRecord record = DefaultRecord.readFrom(records, 0, batch.firstMillis(), 0, null);
            sent.add(send(
                    new ProducerRecord<>(
                            partition.topic(),
                            partition.partition(),
                            record.timestamp(),
                            Utils.toNullableArray(record.key()),
                            Utils.toNullableArray(record.value()),
                            Arrays.stream(record.headers())
                                    .<Header>map(header -> new RecordHeader(header.key(), header.value()))
                                    .toList()),
                    callback));
        }
        return new BatchProducer.Receipt(sent.get(0), sent.get(batch.count() - 1));
    }

    private Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
        assertThat(begun).as("a transaction is open").isTrue();
        requireNoError();
        Unsent one = new Unsent(record, callback, new CompletableFuture<>());
        unsent.add(one);
        kafka.knownTopics.computeIfAbsent(this, unused -> new HashSet<>()).add(record.topic());
        if (world.oneIn(3) && kafka.logs().stream().noneMatch(log -> log.forbidden)) {
            deliver();
        }
        world.pass(node, record.topic().equals(Workload.SLOTS) ? Point.SENDING_CHECKPOINT : Point.SENDING_RECORD);
        return one.result();
    }

    public void flush() {
        deliver();
        world.pass(node, Point.RECORDS_SENT);
    }

    private void requireAuthorized() {
        if (world.now() < node.refusedUntilMillis) {
            throw new TransactionalIdAuthorizationException("no ACL allows it");
        }
    }

    private FakeLog logOf(Unsent one) {
        return kafka.log(new TopicPartition(one.record().topic(), one.record().partition()));
    }

    private void deliver() {
        // As on Kafka 3, where the client first asks to add all their partitions to the transaction.
        Set<String> forbidden = unsent.stream()
                .filter(one -> logOf(one).forbidden)
                .map(one -> one.record().topic())
                .collect(Collectors.toSet());
        for (Unsent one = unsent.poll(); one != null; one = unsent.poll()) {
            FakeLog log = logOf(one);
            try {
                if (!forbidden.isEmpty()) {
                    throw new TopicAuthorizationException(forbidden);
                }
                requireNoError();
                if (!node.isConnected() || world.now() < log.unwritableUntilMillis) {
                    throw timeOut();
                }
                FakeLog.Entry entry = log.append(one.record(), world.wallMillis(), transaction());
                RecordMetadata metadata = new RecordMetadata(log.name, entry.offset, 0, entry.timestamp, 0, 0);
                one.callback().onCompletion(metadata, null);
                one.result().complete(metadata);
            } catch (KafkaException e) {
                error = error == null ? e : error;
                one.callback().onCompletion(null, e);
                one.result().completeExceptionally(e);
            }
        }
    }

    @SuppressWarnings("removal") // A fake has no other way to make the metadata.
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata member) {
        requireNoError();
        travel(Point.BEFORE_FENCE);
        kafka.group.addOffsets(
                transaction(),
                offsets,
                world.sabotage == Sabotage.NO_FENCE ? new ConsumerGroupMetadata(member.groupId()) : member);
        travel(Point.AFTER_FENCE);
    }

    public void commitTransaction() {
        deliver();
        requireNoError();
        FakeKafka.Transaction transaction = transaction();
        outcomeUnknown = true;
        try {
            travel(Point.BEFORE_COMMIT);
        } catch (TimeoutException e) {
            if (world.oneIn(2)) { // The request was only delayed.
                world.after(world.random.nextInt(3_000), () -> kafka.decide(transaction, true));
            }
            throw e;
        }
        requireEpoch();
        if (world.sabotage == Sabotage.STORE_BEFORE_COMMIT) {
            world.after(100, () -> kafka.decide(transaction, true));
        } else {
            kafka.decide(transaction, true);
        }
        travel(Point.AFTER_COMMIT);
        outcomeUnknown = false;
        begun = false;
    }

    public void abortTransaction() {
        if (outcomeUnknown || !begun) {
            throw new IllegalStateException("there is no transaction that can be aborted");
        }
        if (!node.isConnected()) {
            throw timeOut();
        }
        requireEpoch();
        unsent.clear();
        kafka.decide(transaction(), false);
        error = null;
        begun = false;
    }

    /** Leaves any transaction open, as the real one does when given no time. */
    public void close(Duration wait) {
        kafka.knownTopics.remove(this);
        unsent.clear();
    }

    private FakeKafka.Transaction transaction() {
        requireEpoch();
        return kafka.open(writer, timeoutMillis);
    }

    private void requireEpoch() {
        if (epoch != writer.epoch) {
            throw new ProducerFencedException("a newer producer has the id, or the transaction timed out");
        }
    }

    private void requireNoError() {
        if (error != null) {
            throw new KafkaException("Cannot execute transactional method because we are in an error state", error);
        }
    }

    private void travel(Point point) {
        world.pass(node, point);
        if (!node.isConnected()) {
            throw timeOut();
        }
    }

    private TimeoutException timeOut() {
        node.block(world.random.nextInt(5_000));
        return new TimeoutException("Kafka did not answer");
    }
}
