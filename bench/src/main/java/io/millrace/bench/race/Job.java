package io.millrace.bench.race;

import io.millrace.bench.harness.Broker;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * A query over a backlog. Peers find their own form of it by its name.
 *
 * @param select in Millrace's SQL
 * @param topics of the sources that it reads, by their names in Nexmark
 */
public record Job(String name, boolean isTable, String select, Map<String, String> topics) {
    public List<TopicPartition> partitions() {
        return topics.values().stream()
                .flatMap(topic -> Broker.partitions(topic).stream())
                .toList();
    }
}
