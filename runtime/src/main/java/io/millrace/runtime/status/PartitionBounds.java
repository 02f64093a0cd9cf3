package io.millrace.runtime.status;

import io.millrace.runtime.status.InputStatus.Bounds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** One look at where some partitions start and end. A topic that is gone or out of reach spoils no other's answer. */
final class PartitionBounds {
    private static final int PATIENCE_MILLIS = 3_000;

    private PartitionBounds() {}

    /** Leaves out those that Kafka does not answer for in time. */
    static Map<TopicPartition, Bounds> fetch(Admin admin, Set<TopicPartition> partitions) {
        Set<TopicPartition> existing = existing(admin, partitions);
        if (existing.isEmpty()) {
            return Map.of();
        }
        long deadlineNanos = deadlineNanos();
        ListOffsetsResult starts = ask(admin, existing, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
        ListOffsetsResult ends = ask(admin, existing, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        ListOffsetsResult tops = ask(admin, existing, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
        Map<TopicPartition, Bounds> bounds = new HashMap<>();
        for (TopicPartition partition : existing) {
            List<Long> offsets = Stream.of(starts, ends, tops)
                    .flatMap(result -> await(result.partitionResult(partition), deadlineNanos).stream())
                    .map(answer -> answer.offset())
                    .toList();
            if (offsets.size() == 3) {
                bounds.put(partition, new Bounds(offsets.get(0), offsets.get(1), offsets.get(2)));
            }
        }
        return bounds;
    }

    /** Asking for the offsets of any other would only time out. */
    private static Set<TopicPartition> existing(Admin admin, Set<TopicPartition> partitions) {
        long deadlineNanos = deadlineNanos();
        Map<String, Integer> counts = new HashMap<>();
        admin.describeTopics(
                        partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet()),
                        new DescribeTopicsOptions().timeoutMs(PATIENCE_MILLIS))
                .topicNameValues()
                .forEach((name, answer) -> await(answer, deadlineNanos)
                        .ifPresent(topic -> counts.put(name, topic.partitions().size())));
        return partitions.stream()
                .filter(partition -> partition.partition() < counts.getOrDefault(partition.topic(), 0))
                .collect(Collectors.toSet());
    }

    private static ListOffsetsResult ask(
            Admin admin, Set<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        return admin.listOffsets(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which)),
                new ListOffsetsOptions(isolation).timeoutMs(PATIENCE_MILLIS));
    }

    private static long deadlineNanos() {
        return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
    }

    private static <T> Optional<T> await(Future<T> answer, long deadlineNanos) {
        try {
            return Optional.of(answer.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException | TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        }
    }
}
