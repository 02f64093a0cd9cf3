package io.millrace.bench.race;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.client.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sums up a result, whatever the order of its rows and fields. A lost, repeated or altered row changes the sum. Of a
 * table, only each key's last row counts, since engines differ in how many updates they merge.
 */
public final class Digest {
    private final boolean table;
    private final Map<Long, Long> lastByKey = new HashMap<>();
    private long rows;
    private long sum;

    public record Answer(long rows, long checksum) {}

    public Digest(boolean table) {
        this.table = table;
    }

    /** A key is a BIGINT, followed by the window's start if it has one. */
    public static long key(long... parts) {
        long hash = 1;
        for (long part : parts) {
            hash = mix(hash) + part;
        }
        return hash;
    }

    /** The fields of a row are added together. */
    public static long field(String name, long value) {
        return mix(mix(name.hashCode()) + value);
    }

    public static long field(String name, String value) {
        return field(name, mix(value.hashCode()));
    }

    public void add(long key, long fields) {
        long row = mix(mix(key) + fields);
        Long replaced = table ? lastByKey.put(key, row) : null;
        rows += replaced == null ? 1 : 0;
        sum += replaced == null ? row : row - replaced;
    }

    /** Adds a record of a sink topic. No core benchmark deletes, so a tombstone counts as a row with no fields. */
    public void add(byte @Nullable [] key, byte @Nullable [] json) {
        long[] parts = new long[key == null ? 0 : key.length / Long.BYTES];
        if (key != null) {
            ByteBuffer.wrap(key).asLongBuffer().get(parts);
        }
        add(key(parts), json == null ? 0 : fields(json));
    }

    public Answer answer() {
        return new Answer(rows, sum);
    }

    private static long fields(byte[] json) {
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            long fields = 0;
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                fields += parser.nextToken() == JsonToken.VALUE_NUMBER_INT
                        ? field(name, parser.getLongValue())
                        : field(name, parser.getText());
            }
            return fields;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long mix(long value) {
        long bits = (value ^ (value >>> 31)) * 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 29)) * 0xD6E8FEB86659FD93L;
        return bits ^ (bits >>> 32);
    }
}
