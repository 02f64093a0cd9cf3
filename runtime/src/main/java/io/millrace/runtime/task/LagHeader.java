package io.millrace.runtime.task;

import io.millrace.runtime.operator.Header;
import static java.nio.charset.StandardCharsets.US_ASCII;
/**
 * Says how many milliseconds a record was behind the stream time of its source partition. A query whose tasks share
 * their output partitions adds it, last, to the records that were out of order; the next query cannot tell that from
 * the order in which it finds them.
 */
final class LagHeader {
    private static final String NAME = "millrace.lag";

    private LagHeader() {}

    static List<Header> add(List<Header> headers, long lagMillis) {
        List<Header> all = new ArrayList<>(headers.size() + 1);
        all.addAll(headers);
        all.add(new Header(NAME, Long.toString(lagMillis).getBytes(US_ASCII)));
        return all;
    }

    static boolean isIn(List<Header> headers) {
        return !headers.isEmpty() && headers.get(headers.size() - 1).name().equals(NAME);
    }

    /** 0 if there is none, or it is not ours. */
    static long read(List<Header> headers) {
        byte[] value = isIn(headers) ? headers.get(headers.size() - 1).value() : null;
        try {
            return value == null ? 0 : Math.max(0, Long.parseLong(new String(value, US_ASCII)));
        } catch (NumberFormatException e) {
            return 0;
        }
    }

    /** The record as the query's own source had it. */
    static Incoming remove(Incoming record) {
        List<Header> headers = record.headers();
        return isIn(headers)
                ? new Incoming(
                        record.offset(),
                        record.timestampMillis(),
                        record.key(),
                        record.value(),
                        headers.subList(0, headers.size() - 1))
                : record;
    }
}
