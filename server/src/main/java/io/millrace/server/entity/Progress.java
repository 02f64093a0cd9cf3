package io.millrace.server.entity;

import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.engine.Topics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** How far tasks have come in their inputs. The ends are fetched after the reports, so a lag is never too small. */
final class Progress {
    private final Map<TopicPartition, Long> starts;
    private final Map<TopicPartition, Long> ends;

    Progress(List<TaskReport> reports, Topics topics) {
        Set<String> names = reports.stream()
                .flatMap(report -> report.inputs().stream())
                .map(TaskReport.Position::topic)
                .collect(Collectors.toSet());
        // Asking for the offsets of a topic that has been deleted would only time out.
        List<TopicPartition> partitions = topics.describe(names).values().stream()
                .flatMap(topic -> topic.topicPartitions().stream())
                .toList();
        starts = topics.startOffsets(partitions);
        ends = topics.endOffsets(partitions);
    }

    /** -1 if the topic is gone, as for {@link #end}. */
    long start(TaskReport.Position input) {
        return starts.getOrDefault(new TopicPartition(input.topic(), input.partition()), -1L);
    }

    long end(TaskReport.Position input) {
        return ends.getOrDefault(new TopicPartition(input.topic(), input.partition()), -1L);
    }

    /** A task that has read nothing yet stands at the oldest record. */
    long committed(TaskReport.Position input) {
        return input.nextOffset() < 0 ? start(input) : input.nextOffset();
    }
}
