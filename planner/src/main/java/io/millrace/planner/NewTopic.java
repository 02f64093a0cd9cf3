package io.millrace.planner;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A user's topic that a statement needs.
 *
 * @param replicas null for the broker's default
 * @param config Kafka's topic settings, such as {@code cleanup.policy}
 */
public record NewTopic(
        String name, int partitions, @Nullable Integer replicas, Map<String, String> config) {
    static final String RETENTION = "retention.ms";

    public NewTopic {
        config = Map.copyOf(config);
    }

    /** As far as it is known before the broker has filled in its defaults. */
    Topics.Description description() {
        return new Topics.Description(
                partitions, replicas == null ? 0 : replicas, Long.parseLong(config.getOrDefault(RETENTION, "-1")));
    }
}
