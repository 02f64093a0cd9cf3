package io.millrace.runtime.task;

import io.millrace.runtime.wire.Header;
import io.millrace.sql.Limit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record to be written to a topic.
 *
 * @param timestampMillis {@link #WALL_TIME} in internal records, since a broker may refuse odd timestamps
 */
public record Outgoing(
        int partition, long timestampMillis, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    public static final long WALL_TIME = -1;

    /** What a batch with the largest record may take, with its framing and compression that gains nothing. */
    public static int maxBatchBytes() {
        return Limit.RECORD_BYTES.get() + (1 << 20);
    }
}
