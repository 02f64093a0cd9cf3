package io.millrace.runtime.simulation;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.DeleteRecordsResult;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.FenceProducersResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.internals.CoordinatorKey;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.internals.KafkaFutureImpl;

/** The admin client. Most answers are worked out at once but arrive later, so they can be out of date. */
final class FakeAdmin {
    private final Incarnation node;
    private final World world;
    private final FakeKafka kafka;

    FakeAdmin(Incarnation node) {
        this.node = node;
        this.world = node.world;
        this.kafka = node.kafka;
    }

    public ListOffsetsResult listOffsets(Map<TopicPartition, OffsetSpec> wanted, ListOffsetsOptions options) {
        boolean stable = options.isolationLevel() == IsolationLevel.READ_COMMITTED
                || world.sabotage == Sabotage.RESTORE_TO_LAST_STABLE_OFFSET;
        Map<TopicPartition, KafkaFuture<ListOffsetsResultInfo>> answers = new HashMap<>();
        wanted.forEach((partition, spec) -> {
            FakeLog log = kafka.log(partition);
            long offset = spec instanceof OffsetSpec.EarliestSpec
                    ? log.startOffset
                    : stable ? log.lastStableOffset() : log.highWatermark();
            answers.put(partition, later(new ListOffsetsResultInfo(offset, -1, Optional.empty())));
        });
        if (world.current() != null) { // Otherwise the caller is a callback of another answer.
            world.pass(node, Point.ASKING_HIGH_WATERMARK);
        }
        return new ListOffsetsResult(answers);
    }

    public DescribeTopicsResult describeTopics(Collection<String> names) {
        Map<String, KafkaFuture<TopicDescription>> answers = new HashMap<>();
        for (String name : names) {
            List<TopicPartitionInfo> partitions = kafka.topic(name).stream()
                    .map(log -> new TopicPartitionInfo(log.name.partition(), null, List.of(), List.of()))
                    .toList();
            answers.put(name, later(new TopicDescription(name, false, partitions)));
        }
        return Facade.construct(DescribeTopicsResult.class, null, answers);
    }

    /** Answers at once, because its caller blocks. */
    public ListConsumerGroupOffsetsResult listConsumerGroupOffsets(String group) {
        KafkaFutureImpl<Map<TopicPartition, OffsetAndMetadata>> answer = new KafkaFutureImpl<>();
        settle(answer, Map.copyOf(kafka.group.offsets));
        return Facade.construct(ListConsumerGroupOffsetsResult.class, Map.of(CoordinatorKey.byGroupId(group), answer));
    }

    public DeleteRecordsResult deleteRecords(Map<TopicPartition, RecordsToDelete> wanted) {
        wanted.forEach((partition, records) -> {
            FakeLog log = kafka.log(partition);
            log.startOffset = node.isConnected() ? Math.max(log.startOffset, records.beforeOffset()) : log.startOffset;
        });
        return new DeleteRecordsResult(Map.of());
    }

    /** Takes effect later, when it may hit a producer that has since come back. */
    public FenceProducersResult fenceProducers(Collection<String> ids) {
        if (node.isConnected()) {
            world.after(world.random.nextInt(500), () -> ids.forEach(kafka::fence));
        }
        return Facade.construct(FenceProducersResult.class, Map.of());
    }

    private <T> KafkaFuture<T> later(T value) {
        KafkaFutureImpl<T> answer = new KafkaFutureImpl<>();
        world.after(world.random.nextInt(100), () -> {
            if (node.isAlive()) {
                settle(answer, value);
            }
        });
        return answer;
    }

    private <T> void settle(KafkaFutureImpl<T> answer, T value) {
        if (node.isConnected()) {
            answer.complete(value);
        } else {
            answer.completeExceptionally(new TimeoutException("Kafka did not answer"));
        }
    }
}
