package io.millrace.planner.schema;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives a schema's columns. A field that no SQL type can hold is left out, and so is a record within itself. */
public final class Inference {
    private static final int MAX_TYPES = 10_000;
    private static final int MAX_DEPTH = 50;

    private final boolean keepsCase;
    private final Set<Shape> open = Collections.newSetFromMap(new IdentityHashMap<>());
    private int types;

    private Inference(boolean keepsCase) {
        this.keepsCase = keepsCase;
    }

    /** Names become upper case unless {@code keepsCase}. */
    public static Optional<SqlType> typeOf(Shape shape, boolean keepsCase) {
        return new Inference(keepsCase).type(shape);
    }

    private Optional<SqlType> type(Shape nullable) {
        Shape shape = nullable.nonNull();
        if (++types > MAX_TYPES || open.size() > MAX_DEPTH) {
            throw new SchemaException("it has more than %d fields or %d levels".formatted(MAX_TYPES, MAX_DEPTH));
        }
        // A time finer than a millisecond stays a number, so that it loses nothing.
        if (shape.logical() != null && shape.ticksPerMilli() == 1) {
            return Optional.of(shape.logical());
        }
        if (!open.add(shape)) {
            return Optional.empty();
        }
        Optional<SqlType> type = switch (shape.kind()) {
            case NULL -> Optional.empty();
            case BOOLEAN -> Optional.of(SqlType.BOOLEAN);
            case INT -> Optional.of(SqlType.INTEGER);
            case LONG -> Optional.of(SqlType.BIGINT);
            case FLOAT, DOUBLE -> Optional.of(SqlType.DOUBLE);
            case STRING, ENUM -> Optional.of(SqlType.STRING);
            case BYTES, FIXED -> Optional.of(SqlType.BYTES);
            case ARRAY -> type(shape.part(0)).map(ArrayType::new);
            case MAP ->
                type(shape.part(0))
                        .filter(key -> key instanceof SqlType.Simple && !key.equals(SqlType.BYTES))
                        .flatMap(key -> type(shape.part(1)))
                        .map(value -> new MapType(SqlType.STRING, value));
            case RECORD, UNION -> struct(shape);
        };
        open.remove(shape);
        return type;
    }

    private Optional<SqlType> struct(Shape shape) {
        Map<String, Column> fields = new LinkedHashMap<>();
        for (Shape.Part part : shape.parts()) {
            String name = keepsCase ? part.name() : part.name().toUpperCase(Locale.ROOT);
            SqlType type = type(part.shape()).orElse(null);
            if (type != null && fields.put(name, new Column(name, type)) != null) {
                throw new SchemaException("two of its fields would both be called " + name);
            }
        }
        return fields.isEmpty() ? Optional.empty() : Optional.of(new StructType(List.copyOf(fields.values())));
    }
}
