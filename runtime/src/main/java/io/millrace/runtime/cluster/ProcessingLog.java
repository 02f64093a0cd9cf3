package io.millrace.runtime.cluster;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes reports of skipped records for users to query. Workers call it, so it never blocks. Thread-safe. */
public interface ProcessingLog {
    ProcessingLog OFF = entry -> {};

    /** Marks the log's own records. Rows keep their headers, so nothing derived from the log is reported to it. */
    String HEADER = "millrace.processing.log";

    /** The side of a record that could not be read. The bytes are only valid during the call. */
    record Payload(boolean key, @Nullable ByteBuffer bytes) {}

    /** A skipped record, by its place in the topic that the query read it from. */
    record Entry(
            String query,
            SkipReason reason,
            String topic,
            int partition,
            long offset,
            String detail,
            @Nullable Payload unreadable) {}

    /** Why a task stopped, numbered from 2 in this order in the log. */
    enum Stop {
        REFUSED_BY_KAFKA,
        UNWRITABLE_VALUE,
        OTHER
    }

    /** Reports a failure that stops a task. {@code topic} is the one that its query writes. */
    default void stopped(String query, Stop why, String topic, String message) {}

    /** The entry is made during the call or, if the log is off or overwhelmed, not at all. */
    void report(Supplier<Entry> entry);
}
