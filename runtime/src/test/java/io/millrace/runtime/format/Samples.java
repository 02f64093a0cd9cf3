package io.millrace.runtime.format;

import io.millrace.extension.Struct;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random types, values and damage, leaning towards the edges. */
record Samples(Random random) {
    static final List<SqlType> KAFKA_TYPES =
            List.of(SqlType.INTEGER, SqlType.BIGINT, SqlType.DOUBLE, SqlType.STRING, SqlType.BYTES);

    private static final List<SqlType> OTHER_SIMPLE_TYPES =
            List.of(SqlType.BOOLEAN, SqlType.DATE, SqlType.TIME, SqlType.TIMESTAMP);
    private static final List<String> NAMES = List.of(
            "A", "ID", "PRICE", "DATETIME", "A_NAME_OF_MANY_BYTES", "A_NAME_OF_MANY_BYTEZ", "q\"t", "É", "mixEd");
    private static final int[] CHARACTERS =
            "abcXYZ019 !#,;|\"\\/\t\n\r\b\f\0\037\177é§€\uFEFF😀".codePoints().toArray();
    private static final String SYNTAX = "\"\\{}[]:,.-+eE0019 \ttfnu";

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** With containers nested up to the given depth. */
    List<Column> columns(int depth) {
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names, random);
        return names.stream()
                .limit(1 + random.nextInt(5))
                .map(name -> new Column(name, type(depth)))
                .toList();
    }

    SqlType type(int depth) {
        int precision = 1 + random.nextInt(30);
        return switch (random.nextInt(depth > 0 ? 13 : 10)) {
            case 0, 1, 2, 3, 4 -> oneOf(KAFKA_TYPES);
            case 5, 6, 7 -> oneOf(OTHER_SIMPLE_TYPES);
            case 8, 9 -> new DecimalType(precision, random.nextInt(precision + 1));
            case 10 -> new ArrayType(type(depth - 1));
            case 11 -> new MapType(SqlType.STRING, type(depth - 1));
            default -> new StructType(columns(depth - 1));
        };
    }

    List<Object> row(List<Column> columns) {
        return columns.stream().map(column -> valueOrNull(column.type())).toList();
    }

    private Object valueOrNull(SqlType type) {
        return random.nextInt(8) == 0 ? null : value(type);
    }

    Object value(SqlType type) {
        long integer = random.nextInt(20) == 0
                ? oneOf(List.of(Long.MIN_VALUE, Long.MAX_VALUE, (long) Integer.MIN_VALUE, 100_000_000L))
                : random.nextLong() >> random.nextInt(Long.SIZE);
        return switch (type.kind()) {
            case NULL -> null;
            case BOOLEAN -> random.nextBoolean();
            case INTEGER -> (int) integer;
            case BIGINT -> integer;
            case DOUBLE ->
                oneOf(List.of(
                        (double) integer,
                        (double) integer / 1000,
                        random.nextDouble(),
                        Double.longBitsToDouble(random.nextLong()),
                        oneOf(List.of(-0.0, 1e7, Double.MIN_VALUE, Double.NaN, Double.NEGATIVE_INFINITY))));
            case DECIMAL -> decimal((DecimalType) type);
            case STRING -> string();
            case BYTES -> ByteBuffer.wrap(bytes(random.nextInt(9)));
            case DATE -> LocalDate.ofEpochDay(integer % Integer.MAX_VALUE);
            case TIME -> LocalTime.ofNanoOfDay(random.nextInt(86_400_000) * 1_000_000L);
            case TIMESTAMP -> Instant.ofEpochMilli(integer);
            case ARRAY ->
                Stream.generate(() -> valueOrNull(((ArrayType) type).element()))
                        .limit(random.nextInt(4))
                        .toList();
            case MAP -> map((MapType) type);
            case STRUCT ->
                new Struct(
                        ((StructType) type).names(),
                        row(((StructType) type).fields()).toArray());
        };
    }

    private BigDecimal decimal(DecimalType type) {
        BigInteger digits = new BigInteger(128, random).mod(BigInteger.TEN.pow(random.nextInt(type.precision() + 1)));
        return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
    }

    private Map<String, Object> map(MapType type) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int entries = random.nextInt(4); entries > 0; entries--) {
            map.put(string(), valueOrNull(type.value()));
        }
        return map;
    }

    private String string() {
        int alphabet = random.nextBoolean() ? 9 : CHARACTERS.length;
        return random.ints(random.nextInt(30), 0, alphabet)
                .mapToObj(index -> Character.toString(CHARACTERS[index]))
                .collect(Collectors.joining());
    }

    byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Replaces up to two bytes with up to one, or cuts the payload short. */
    byte[] damage(byte[] payload) {
        int at = random.nextInt(payload.length + 1);
        int resume = random.nextInt(10) == 0 ? payload.length : Math.min(at + random.nextInt(3), payload.length);
        byte[] inserted = random.nextBoolean()
                ? bytes(random.nextInt(2))
                : new byte[] {(byte) SYNTAX.charAt(random.nextInt(SYNTAX.length()))};
        return ByteBuffer.allocate(at + inserted.length + payload.length - resume)
                .put(payload, 0, at)
                .put(inserted)
                .put(payload, resume, payload.length - resume)
                .array();
    }
}
