package io.millrace.planner.plan;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a query does with a record that it cannot use.
 *
 * @param byTopic for the records of each source
 * @param otherwise for rows that come of no one record
 * @param stopsUntimed whether a record with no time at all stops it, whatever its policy
 */
public record Strictness(Map<String, Policy> byTopic, Policy otherwise, boolean stopsUntimed) {
    public static final Strictness LENIENT = new Strictness(Map.of(), Policy.NONE, false);

    public enum Fault {
        UNREADABLE,
        BAD_TIMESTAMP,
        NULL_KEY,
        NULL_VALUE,
        LATE,
        FAILED_EXPRESSION
    }

    public enum Reaction {
        LOG,
        STOP,
        DEAD_LETTER
    }

    /** In a plan, a policy that has dead letters has their topic too. */
    public record Policy(
            Map<Fault, Reaction> reactions, @Nullable String deadLetterTopic, int deadLetterPartitions) {
        public static final Policy NONE = new Policy(Map.of(), null, 0);

        public Reaction to(Fault fault) {
            return reactions.getOrDefault(fault, Reaction.LOG);
        }

        public boolean hasDeadLetters() {
            return reactions.containsValue(Reaction.DEAD_LETTER);
        }

        /** This policy, and the other where this one is silent. */
        public Policy over(Policy other) {
            Map<Fault, Reaction> both = new HashMap<>(other.reactions);
            both.putAll(reactions);
            return new Policy(Map.copyOf(both), deadLetterTopic == null ? other.deadLetterTopic : deadLetterTopic, 0);
        }
    }

    public Policy of(String topic) {
        return byTopic.getOrDefault(topic, otherwise);
    }

    /** Each with its number of partitions. */
    public Map<String, Integer> deadLetterTopics() {
        Map<String, Integer> topics = new TreeMap<>();
        for (Policy policy : byTopic.values()) {
            if (policy.deadLetterTopic() != null) {
                topics.put(policy.deadLetterTopic(), policy.deadLetterPartitions());
            }
        }
        return topics;
    }
}
