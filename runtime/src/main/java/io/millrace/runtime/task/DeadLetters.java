package io.millrace.runtime.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Strictness;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.wire.Header;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records that a task could not use, as they were read, on their way to dead-letter topics with its next epoch. */
final class DeadLetters {
    private static final String PREFIX = "millrace.error.";
    private static final String QUERY = PREFIX + "query";
    private static final int MAX_MESSAGE_CHARS = 1_000;
    private static final int OVERHEAD_BYTES = 512;

    private final String query;
    private Map<String, Outbox> byTopic = new TreeMap<>();
    private long bytes;

    DeadLetters(String query) {
        this.query = query;
    }

    /**
     * Returns false if the row in hand is no one record any more, or comes of a letter that this query wrote: one that
     * is fed back to the source would otherwise go round for ever.
     */
    boolean add(Origin origin, Strictness.Policy policy, SkipReason reason, Supplier<String> detail) {
        Origin.Original original = origin.original();
        if (original == null || origin.headers.stream().anyMatch(this::isOwnMark)) {
            return false;
        }
        String message = detail.get();
        List<Header> headers = new ArrayList<>(origin.headers);
        headers.add(header(QUERY, query));
        headers.add(header(PREFIX + "reason", reason));
        headers.add(header(PREFIX + "message", message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS))));
        headers.add(header(PREFIX + "topic", origin.partition.topic()));
        headers.add(header(PREFIX + "partition", origin.partition.partition()));
        headers.add(header(PREFIX + "offset", origin.offset));
        // With as many partitions as the source, letters keep their order and their placement, by whatever hash.
        Outbox letters = byTopic.computeIfAbsent(requireNonNull(policy.deadLetterTopic()), topic -> new Outbox());
        long before = letters.heldBytes();
        letters.append(
                origin.partition.partition() % policy.deadLetterPartitions(),
                Math.max(original.timestampMillis(), Outgoing.WALL_TIME),
                written(original.key()),
                written(original.value()),
                headers);
        bytes += OVERHEAD_BYTES + letters.heldBytes() - before;
        return true;
    }

    private boolean isOwnMark(Header header) {
        return header.name().equals(QUERY) && Arrays.equals(header.value(), query.getBytes(UTF_8));
    }

    private static Header header(String name, Object value) {
        return new Header(name, value.toString().getBytes(UTF_8));
    }

    private static @Nullable ByteWriter written(@Nullable ByteBuffer buffer) {
        return buffer == null ? null : new ByteWriter().write(buffer);
    }

    long heldBytes() {
        return bytes;
    }

    Map<String, Outbox> endEpoch() {
        Map<String, Outbox> epoch = byTopic;
        byTopic = new TreeMap<>();
        bytes = 0;
        return epoch;
    }
}
