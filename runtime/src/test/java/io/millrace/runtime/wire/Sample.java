package io.millrace.runtime.wire;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/** A record with any of the shapes that the format allows. */
@SuppressWarnings("ArrayRecordComponent") // Compared as text.
record Sample(long timestampMillis, byte[] key, byte[] value, List<Header> headers) {
    static Sample any(Random random) {
        List<Header> headers = Stream.generate(() -> new Header("né".repeat(random.nextInt(3)), bytes(random)))
                .limit(random.nextInt(5) == 0 ? random.nextInt(4) : 0)
                .toList();
        return new Sample(random.nextLong(1L << (1 + random.nextInt(62))), bytes(random), bytes(random), headers);
    }

    static Sample at(RecordBlock block, int record) {
        return new Sample(
                block.timestampMillis(record),
                Utils.toNullableArray(block.key(record)),
                Utils.toNullableArray(block.value(record)),
                block.headers(record));
    }

    private static byte[] bytes(Random random) {
        if (random.nextInt(6) == 0) {
            return null;
        }
        byte[] bytes = new byte[random.nextInt(random.nextInt(200) == 0 ? 100_000 : 150)];
        if (random.nextBoolean()) {
            random.nextBytes(bytes);
        }
        return bytes;
    }

    Sample stamped(long millis) {
        return new Sample(millis, key, value, headers);
    }

    SimpleRecord toKafka() {
        return new SimpleRecord(
                timestampMillis,
                key,
                value,
                headers.stream()
                        .map(header -> new RecordHeader(header.name(), header.value()))
                        .toArray(RecordHeader[]::new));
    }

    @Override
    public String toString() {
        return "%d %s %s %s"
                .formatted(
                        timestampMillis,
                        show(key),
                        show(value),
                        headers.stream()
                                .map(header -> header.name() + "=" + show(header.value()))
                                .toList());
    }

    private static String show(byte[] bytes) {
        return bytes == null ? "null" : bytes.length + "#" + Arrays.hashCode(bytes);
    }
}
