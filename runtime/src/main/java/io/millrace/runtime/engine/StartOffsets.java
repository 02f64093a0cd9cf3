package io.millrace.runtime.engine;

import io.millrace.planner.Start;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Turns the place where a query is to start into an offset for each partition. */
final class StartOffsets {

    private StartOffsets() {}

    static List<Long> resolve(Topics topics, Topics.Topic topic, Start start) {
        List<TopicPartition> partitions = topic.topicPartitions();
        Map<TopicPartition, Long> oldest = topics.startOffsets(partitions);
        // Taken first, so that nothing is passed over that is written while a time is looked up.
        Map<TopicPartition, Long> ends = topics.endOffsets(partitions);
        if (start instanceof Start.Time time) {
            topics.offsets(partitions, OffsetSpec.forTimestamp(time.millis()))
                    .forEach((partition, offset) ->
                            ends.computeIfPresent(partition, (same, end) -> offset < 0 ? end : offset));
            return partitions.stream().map(ends::get).toList();
        }
        List<Long> offsets = start instanceof Start.Group group
                ? committed(topics.groupOffsets(group.id()), group, partitions, oldest)
                : ((Start.Offsets) start).offsets();
        if (offsets.size() != partitions.size()) {
            throw SqlException.of(ErrorCode.INVALID_PROPERTY)
                    .because(
                            "topic %s has %d partitions, but %d offsets are given",
                            topic.name(), partitions.size(), offsets.size());
        }
        Map<TopicPartition, Long> newest = topics.highWatermarks(partitions);
        for (TopicPartition partition : partitions) {
            long offset = offsets.get(partition.partition());
            long from = Objects.requireNonNull(oldest.get(partition));
            long to = Objects.requireNonNull(newest.get(partition));
            if (offset < from || offset > to) {
                throw SqlException.of(ErrorCode.INVALID_PROPERTY)
                        .because(
                                "the query cannot start at offset %d of topic %s, partition %d, which runs from %d to %d",
                                offset, topic.name(), partition.partition(), from, to);
            }
        }
        return offsets;
    }

    /** A group commits nothing for a partition in which it has found no record. */
    private static List<Long> committed(
            Map<TopicPartition, Long> committed,
            Start.Group group,
            List<TopicPartition> partitions,
            Map<TopicPartition, Long> oldest) {
        if (partitions.stream().noneMatch(committed::containsKey)) {
            throw SqlException.of(ErrorCode.INVALID_PROPERTY)
                    .because(
                            "consumer group %s has no offsets in topic %s",
                            group.id(), partitions.get(0).topic())
                    .hint("A ksqlDB query's group is _confluent-ksql-<service id>query_<query id>. ksqlDB deletes it"
                            + " at TERMINATE, so PAUSE the query instead.");
        }
        return partitions.stream()
                .map(partition -> committed.getOrDefault(partition, oldest.get(partition)))
                .toList();
    }
}
