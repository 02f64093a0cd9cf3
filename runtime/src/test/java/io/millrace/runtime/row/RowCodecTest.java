package io.millrace.runtime.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.extension.Struct;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowCodecTest {
    private static final StructType POINT = new StructType(List.of(
            new Column("X", SqlType.DOUBLE),
            new Column("TAGS", new ArrayType(SqlType.STRING)),
            new Column("RAW", SqlType.BYTES)));

    /** Values of each type in ascending order. */
    private static final Map<SqlType, List<?>> ASCENDING = Map.of(
            SqlType.BOOLEAN,
            List.of(false, true),
            SqlType.BIGINT,
            List.of(Long.MIN_VALUE, -65_537L, -257L, -256L, -2L, -1L, 0L, 1L, 255L, 256L, 1L << 40, Long.MAX_VALUE),
            SqlType.DOUBLE,
            List.of(Double.NEGATIVE_INFINITY, -2.5, -1e-300, 0.0, 1e-300, 2.5, Double.POSITIVE_INFINITY),
            SqlType.STRING,
            List.of("", "\0", "\0\0", "\0a", "a", "a\0", "ab", "é", "語"),
            SqlType.BYTES,
            List.of(bytes(), bytes(0), bytes(0, 255), bytes(1), bytes(255, 0)),
            SqlType.DATE,
            List.of(LocalDate.of(1969, 12, 31), LocalDate.of(2024, 2, 29)),
            new DecimalType(30, 2),
            Stream.of("-1e20", "-1.29", "-1.28", "-0.01", "0", "1.27", "1.28", "1e20")
                    .map(text -> new BigDecimal(text).setScale(2))
                    .toList(),
            new ArrayType(SqlType.INTEGER),
            List.of(List.of(), Arrays.asList((Object) null), List.of(-1), List.of(1), List.of(1, 0)),
            new MapType(SqlType.STRING, SqlType.TIME),
            List.of(Map.of(), Map.of("a", LocalTime.NOON), Map.of("a", LocalTime.NOON, "b", LocalTime.MIN)),
            POINT,
            List.of(new Struct(POINT.names(), new Object[] {null, null, null}), new Struct(POINT.names(), new Object[] {
                1.0, List.of("a", ""), bytes(0, 0)
            })));

    private static ByteBuffer bytes(int... values) {
        ByteBuffer buffer = ByteBuffer.allocate(values.length);
        Arrays.stream(values).forEach(value -> buffer.put((byte) value));
        return buffer.flip();
    }

    private static byte[] encode(RowCodec codec, SqlType type, Object value) {
        Row row = new Row(1);
        row.set(0, type, value);
        return codec.write(row, new ByteWriter()).toArray();
    }

    @Test
    void everyTypeComesBackFromKeysAndValues() {
        ASCENDING.forEach((type, values) -> {
            for (RowCodec codec :
                    List.of(RowCodec.forKey(List.of(type), List.of(0)), RowCodec.forValue(List.of(type), List.of(0)))) {
                Stream.concat(Stream.of((Object) null), values.stream()).forEach(value -> {
                    ByteReader in = new ByteReader().reset(encode(codec, type, value));
                    Row row = new Row(1);
                    codec.read(in, row);
                    assertThat(row.get(0, type)).isEqualTo(value);
                    assertThat(in.remaining()).isZero();
                });
            }
        });
    }

    @Test
    void keysSortAsTheirValuesDoAndNoneStartsAnother() {
        ASCENDING.forEach((type, values) -> {
            RowCodec codec = RowCodec.forKey(List.of(type), List.of(0));
            byte[] previous = encode(codec, type, null);
            for (Object value : values) {
                byte[] key = encode(codec, type, value);
                assertThat(Arrays.compareUnsigned(previous, key))
                        .as("%s", value)
                        .isNegative();
                assertThat(Arrays.mismatch(previous, key)).as("%s", value).isLessThan(previous.length);
                previous = key;
            }
        });
    }

    @Test
    void aKeyDoesNotDependOnHowItsValueWasMade() {
        SqlType map = new MapType(SqlType.STRING, SqlType.INTEGER);
        RowCodec maps = RowCodec.forKey(List.of(map), List.of(0));
        TreeMap<String, Integer> entries = new TreeMap<>(Map.of("a", 1, "b", 2));
        assertThat(encode(maps, map, entries)).isEqualTo(encode(maps, map, entries.descendingMap()));

        RowCodec texts = RowCodec.forKey(List.of(SqlType.STRING), List.of(0));
        Row slice = new Row(1);
        slice.setObject(0, Text.of("a weir b".getBytes(UTF_8), 2, 4, true));
        assertThat(texts.write(slice, new ByteWriter()).toArray()).isEqualTo(encode(texts, SqlType.STRING, "weir"));
    }
}
