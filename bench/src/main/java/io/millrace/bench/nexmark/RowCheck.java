package io.millrace.bench.nexmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.race.Check;
import io.millrace.bench.race.Digest;
import io.millrace.bench.race.SqlEngine.Sink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Puts a sink's records together into rows with the batch answer's columns, whichever of them are in the key. */
final class RowCheck implements Check {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Means that are worked out in different ways can differ in their last bits. This leaves ten digits. */
    private static final int UNCERTAIN_BITS = 20;

    private final Sink sink;
    private final boolean totals;
    private final List<String> types;
    private final Map<String, Integer> places = new HashMap<>();
    private final Map<ByteBuffer, ConsumerRecord<byte[], byte[]>> lastByKey = new HashMap<>();
    private final Map<Object, Long> totalByGroup = new HashMap<>();
    private final Digest digest = new Digest(false);

    /**
     * @param columns with their types in DuckDB
     * @param totals whether to add up the second column for each value of the first
     */
    RowCheck(Map<String, String> columns, Sink sink, boolean totals) {
        this.sink = sink;
        this.totals = totals;
        this.types = List.copyOf(columns.values());
        columns.keySet().forEach(name -> places.put(name.toUpperCase(Locale.ROOT), places.size()));
    }

    /** Adds a row, of the batch answer or of a sink. */
    static void add(Digest digest, List<?> row) {
        long hash = 0;
        for (Object value : row) {
            hash = Digest.key(hash, hash(value));
        }
        digest.add(0, hash);
    }

    private static long hash(@Nullable Object value) {
        if (value instanceof Timestamp time) {
            return time.toLocalDateTime().toInstant(ZoneOffset.UTC).toEpochMilli();
        }
        if (value instanceof Number number) {
            return number.doubleValue() == Math.rint(number.doubleValue())
                    ? number.longValue()
                    : (Double.doubleToLongBits(number.doubleValue()) + (1L << (UNCERTAIN_BITS - 1))) >> UNCERTAIN_BITS;
        }
        return value == null ? Long.MIN_VALUE : Digest.field("", value.toString());
    }

    @Override
    public void accept(ConsumerRecord<byte[], byte[]> record) {
        if (sink.upserts()) {
            lastByKey.compute(ByteBuffer.wrap(record.key()), (key, earlier) -> record.value() == null ? null : record);
        } else {
            add(record.key(), record.value());
        }
    }

    @Override
    public Digest.Answer answer() {
        lastByKey.values().forEach(last -> add(last.key(), last.value()));
        lastByKey.clear();
        totalByGroup.forEach((group, total) -> add(digest, List.of(group, total)));
        totalByGroup.clear();
        return digest.answer();
    }

    private void add(byte[] key, byte[] value) {
        List<@Nullable Object> row = new ArrayList<>(Arrays.asList(new Object[types.size()]));
        try {
            readKey(key, row);
            JSON.readTree(value).forEachEntry((name, field) -> set(row, name, field));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (totals && row.get(1) instanceof Number part) {
            totalByGroup.merge(row.get(0) instanceof Number id ? id.longValue() : "", part.longValue(), Long::sum);
        } else {
            add(digest, row);
        }
    }

    private void readKey(byte[] key, List<@Nullable Object> row) throws IOException {
        List<String> columns = sink.keyColumns();
        if (columns.stream().noneMatch(name -> places.containsKey(name.toUpperCase(Locale.ROOT)))) {
            return;
        }
        int length = key.length - sink.windowBytes();
        if (!sink.jsonKey()) {
            int place = places.getOrDefault(columns.get(0).toUpperCase(Locale.ROOT), -1);
            row.set(
                    place,
                    types.get(place).equals("VARCHAR")
                            ? new String(key, 0, length, UTF_8)
                            : (Object) ByteBuffer.wrap(key).getLong());
        } else if (columns.size() == 1) {
            set(row, columns.get(0), JSON.readTree(key, 0, length));
        } else {
            JSON.readTree(key, 0, length).forEachEntry((name, field) -> set(row, name, field));
        }
    }

    private void set(List<@Nullable Object> row, String column, JsonNode value) {
        Integer place = places.get(column.toUpperCase(Locale.ROOT));
        if (place != null) {
            row.set(place, value.isNumber() ? value.numberValue() : value.textValue());
        }
    }
}
