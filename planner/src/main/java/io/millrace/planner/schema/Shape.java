package io.millrace.planner.schema;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One type of a schema, in terms that Avro, Protobuf and JSON Schema share. A record may contain itself, so shapes are
 * compared only by identity, and a walk over them must be bounded.
 *
 * @param name of a record, enum or fixed; for other kinds Kafka Connect's name, or else empty
 * @param logical the DECIMAL, DATE, TIME or TIMESTAMP that the value stands for
 * @param ticksPerMilli the unit of a TIME or TIMESTAMP
 * @param parts an array's element, a map's key and value, a record's fields or a union's branches
 * @param symbols of an enum
 * @param size of a fixed, in bytes
 */
public record Shape(
        Kind kind,
        String name,
        @Nullable SqlType logical,
        long ticksPerMilli,
        List<Part> parts,
        List<String> symbols,
        int size) {

    public enum Kind {
        NULL,
        BOOLEAN,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        STRING,
        ENUM,
        BYTES,
        FIXED,
        ARRAY,
        MAP,
        RECORD,
        UNION
    }

    /**
     * An element, field or branch.
     *
     * @param number a Protobuf field's; 0 for a oneof, and in other languages
     * @param fallback gives the encoding of a field that has no value, unless the field needs one
     */
    public record Part(String name, Shape shape, int number, Supplier<Optional<byte[]>> fallback) {
        Part(String name, Shape shape) {
            this(name, shape, 0, Optional::empty);
        }
    }

    /** In {@link #match}, a field that no column takes. */
    public static final int NO_COLUMN = -1;

    public static Shape of(Kind kind) {
        return of(kind, "", List.of());
    }

    /** Keeps the list, so that a record's fields can be added once they can refer to it. */
    static Shape of(Kind kind, String name, List<Part> parts) {
        return new Shape(kind, name, null, 1, parts, List.of(), 0);
    }

    static Shape logical(Kind kind, @Nullable SqlType logical) {
        return new Shape(kind, "", logical, 1, List.of(), List.of(), 0);
    }

    static Shape array(Shape element) {
        return of(Kind.ARRAY, "", List.of(new Part("", element)));
    }

    static Shape map(Shape key, Shape value) {
        return of(Kind.MAP, "", List.of(new Part("key", key), new Part("value", value)));
    }

    /** Kafka Connect's default precision is 64. Null if no column could have the type. */
    static @Nullable SqlType decimal(@Nullable String precision, @Nullable String scale) {
        try {
            int digits = precision == null ? 64 : Integer.parseInt(precision);
            int places = scale == null ? 0 : Integer.parseInt(scale);
            return digits >= 1 && digits <= 1000 && places >= 0 && places <= digits
                    ? new DecimalType(digits, places)
                    : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    public Shape part(int position) {
        return parts.get(position).shape();
    }

    /** T for a union of T and null, and otherwise itself. */
    public Shape nonNull() {
        List<Part> branches = kind == Kind.UNION ? branches() : List.of();
        return branches.size() == 1 ? branches.get(0).shape() : this;
    }

    public boolean isNullable() {
        return kind == Kind.UNION && branches().size() < parts.size();
    }

    /** Whether any of its parts belongs to one of the columns. */
    public boolean matches(List<Column> columns) {
        return Arrays.stream(match(columns)).anyMatch(column -> column != NO_COLUMN);
    }

    /**
     * Whether the columns are this shape's fields, and not the whole of it. So is a lone column that was declared bare,
     * if it cannot be a record and the record has a field of its name.
     */
    public boolean wraps(List<Column> columns, boolean wrapped) {
        return wrapped
                || (nonNull().kind == Kind.RECORD
                        && !(columns.get(0).type() instanceof StructType)
                        && nonNull().matches(columns));
    }

    /** The parts that are not null. */
    public List<Part> branches() {
        return parts.stream().filter(part -> part.shape().kind != Kind.NULL).toList();
    }

    /**
     * For each part, the position of the column that it belongs to: the one with exactly its name or, if no part has
     * that column's name, the one with its name in upper case. A dot in a column's name also matches an underscore.
     */
    public int[] match(List<Column> columns) {
        Map<String, Integer> free = new HashMap<>();
        for (int column = 0; column < columns.size(); column++) {
            String name = columns.get(column).name();
            free.put(name, column);
            free.putIfAbsent(name.replace('.', '_'), column);
        }
        int[] matched = new int[parts.size()];
        Arrays.fill(matched, NO_COLUMN);
        BitSet taken = new BitSet();
        for (boolean exact : new boolean[] {true, false}) {
            for (int part = parts.size() - 1; part >= 0; part--) {
                String name = parts.get(part).name();
                Integer column = free.get(exact ? name : name.toUpperCase(Locale.ROOT));
                if (column != null && matched[part] == NO_COLUMN && !taken.get(column)) {
                    matched[part] = column;
                    taken.set(column);
                }
            }
        }
        return matched;
    }

    /** Whether values of the type can be written as this shape, as far as types can tell. */
    public boolean holds(SqlType type) {
        Shape shape = nonNull();
        if (type instanceof ArrayType array) {
            return shape.kind == Kind.ARRAY && shape.part(0).holds(array.element());
        }
        if (type instanceof MapType map) {
            return shape.kind == Kind.MAP
                    && shape.part(0).holds(map.key())
                    && shape.part(1).holds(map.value());
        }
        if (type instanceof StructType struct) {
            return (shape.kind == Kind.RECORD || shape.kind == Kind.UNION)
                    && shape.logical == null
                    && shape.misfit(struct.fields()).isEmpty();
        }
        boolean integer = shape.kind == Kind.INT || shape.kind == Kind.LONG;
        boolean same = shape.logical != null && shape.logical.kind() == type.kind();
        return switch (type.kind()) {
            case BOOLEAN -> shape.kind == Kind.BOOLEAN;
            case INTEGER, BIGINT -> integer;
            case DOUBLE -> shape.kind == Kind.FLOAT || shape.kind == Kind.DOUBLE;
            case STRING -> shape.kind == Kind.STRING || shape.kind == Kind.ENUM;
            case BYTES -> shape.kind == Kind.BYTES || shape.kind == Kind.FIXED;
            case DECIMAL -> same;
            case DATE, TIME, TIMESTAMP -> same || (integer && shape.logical == null);
            default -> false;
        };
    }

    /** For a type that it {@link #holds}: whether every field that needs a value has a column. */
    public boolean isFilledBy(SqlType type) {
        Shape shape = nonNull();
        if (type instanceof StructType struct) {
            int[] matched = shape.match(struct.fields());
            return IntStream.range(0, matched.length)
                    .allMatch(part -> matched[part] == NO_COLUMN
                            ? shape.kind == Kind.UNION
                                    || shape.parts.get(part).fallback().get().isPresent()
                            : shape.part(part)
                                    .isFilledBy(
                                            struct.fields().get(matched[part]).type()));
        }
        if (type instanceof MapType map) {
            return shape.part(1).isFilledBy(map.value());
        }
        return !(type instanceof ArrayType array) || shape.part(0).isFilledBy(array.element());
    }

    /** The first column that this record has no field for, or none that holds it. */
    public Optional<Column> misfit(List<Column> columns) {
        int[] matched = match(columns);
        BitSet held = new BitSet();
        for (int part = 0; part < matched.length; part++) {
            if (matched[part] != NO_COLUMN
                    && part(part).holds(columns.get(matched[part]).type())) {
                held.set(matched[part]);
            }
        }
        return columns.stream().skip(held.nextClearBit(0)).findFirst();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    @Override
    public String toString() {
        return logical != null ? logical.toString() : kind.name().toLowerCase(Locale.ROOT);
    }
}
