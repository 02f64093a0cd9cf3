package io.millrace.runtime.status;

import io.millrace.runtime.cluster.KafkaAccess;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/**
 * Copies each query's offsets to a consumer group with no members, where Kafka's tools look for lag. Nothing reads
 * them back, so a failure only leaves them stale. It belongs to one thread.
 */
final class LagGroups {
    /** Kafka forgets the offsets of a group that has been quiet for days. */
    private static final long RENEWAL_MILLIS = 3_600_000;

    private record Copy(Map<TopicPartition, OffsetAndMetadata> offsets, long atMillis, KafkaFuture<Void> result) {}

    private final KafkaAccess kafka;
    private final Admin admin;
    private final Map<String, Copy> copies = new HashMap<>();
    private final Set<String> known = new HashSet<>();

    LagGroups(KafkaAccess kafka, Admin admin) {
        this.kafka = kafka;
        this.admin = admin;
    }

    /** For the queries that this node speaks for. */
    void copy(List<QueryStatus> queries, long nowMillis) {
        Map<String, Copy> before = Map.copyOf(copies);
        copies.clear();
        for (QueryStatus query : queries) {
            String id = query.query().id();
            // A partition that it reads twice is only as far as the slower reader.
            Map<TopicPartition, OffsetAndMetadata> offsets = query.inputs()
                    .filter(input -> input.bounds() != null)
                    .collect(Collectors.toMap(
                            InputStatus::partition,
                            input -> new OffsetAndMetadata(input.committed()),
                            (one, other) -> one.offset() <= other.offset() ? one : other));
            Copy last = before.get(id);
            if (last != null && stands(last, offsets, nowMillis)) {
                copies.put(id, last);
            } else if (!offsets.isEmpty()) {
                KafkaFuture<Void> result = admin.alterConsumerGroupOffsets(kafka.lagGroup(id), offsets)
                        .all();
                copies.put(id, new Copy(offsets, nowMillis, result));
            }
        }
    }

    private static boolean stands(Copy last, Map<TopicPartition, OffsetAndMetadata> offsets, long nowMillis) {
        return !last.result.isDone()
                || (!last.result.isCompletedExceptionally()
                        && last.offsets.equals(offsets)
                        && nowMillis - last.atMillis < RENEWAL_MILLIS);
    }

    /** Deletes the groups of queries that have gone. Every node does, so one that has just written to it does too. */
    void retain(Set<String> queryIds) {
        known.addAll(queryIds);
        List<String> gone = known.stream()
                .filter(id -> !queryIds.contains(id) && !isBeingWritten(id))
                .toList();
        if (!gone.isEmpty()) {
            admin.deleteConsumerGroups(gone.stream().map(kafka::lagGroup).toList());
            gone.forEach(known::remove);
        }
    }

    private boolean isBeingWritten(String queryId) {
        Copy last = copies.get(queryId);
        return last != null && !last.result.isDone();
    }
}
