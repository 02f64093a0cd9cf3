package io.millrace.runtime.task;

import io.millrace.runtime.operator.Header;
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

    int sizeBytes() {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length) + sizeBytes(headers);
    }

    static int sizeBytes(List<Header> headers) {
        int size = 0;
        for (int i = 0; i < headers.size(); i++) {
            byte[] header = headers.get(i).value();
            size += headers.get(i).name().length() + (header == null ? 0 : header.length);
        }
        return size;
    }
}
