package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.extension.Struct;
import io.millrace.planner.schema.JsonShapes;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes JSON with the names, defaults and maps of a JSON Schema whose type {@link Shape#holds} the columns. */
final class JsonSchemaWriter {
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private JsonSchemaWriter() {}

    static PayloadWriter of(Shape shape, List<Column> columns, int[] sources, boolean wrapped) {
        PayloadWriter writer = shape.wraps(columns, wrapped)
                ? fields(shape.nonNull(), columns, sources)
                : value(shape, columns.get(0).type(), sources[0]);
        return wrapped ? writer : (row, out) -> !row.isNull(sources[0]) && writer.write(row, out);
    }

    /** For a value that is not NULL. */
    private static PayloadWriter value(Shape nullable, SqlType type, int source) {
        Shape shape = nullable.nonNull();
        if (type instanceof StructType struct) {
            PayloadWriter object = fields(shape, struct.fields(), Conversion.targets(struct, true));
            Row fields = new Row(struct.fields().size());
            return (row, out) -> object.write(Conversion.spread((Struct) row.getObject(source), struct, fields), out);
        }
        if (type instanceof ArrayType array) {
            BiConsumer<@Nullable Object, ByteWriter> element = item(shape.part(0), array.element());
            return (row, out) ->
                    join('[', (List<?>) row.getObject(source), item -> element.accept(item, out), ']', out);
        }
        if (type instanceof MapType map) {
            return map(shape, map, source);
        }
        return new JsonWriter(List.of(new Column("", type)), new int[] {source}, false);
    }

    private static PayloadWriter map(Shape shape, MapType type, int source) {
        BiConsumer<@Nullable Object, ByteWriter> key = item(shape.part(0), type.key());
        BiConsumer<@Nullable Object, ByteWriter> value = item(shape.part(1), type.value());
        boolean listed = shape.name().equals(JsonShapes.ENTRIES);
        return (row, out) -> join(
                listed ? '[' : '{',
                ((Map<?, ?>) row.getObject(source)).entrySet(),
                entry -> {
                    ScalarPrinter.ascii(listed ? "{\"key\":" : "", out);
                    key.accept(entry.getKey(), out);
                    ScalarPrinter.ascii(listed ? ",\"value\":" : ":", out);
                    value.accept(entry.getValue(), out);
                    ScalarPrinter.ascii(listed ? "}" : "", out);
                },
                listed ? ']' : '}',
                out);
    }

    private static BiConsumer<@Nullable Object, ByteWriter> item(Shape shape, SqlType type) {
        PayloadWriter writer = value(shape, type, 0);
        Row scratch = new Row(1);
        boolean nullable = shape.isNullable();
        return (item, out) -> {
            scratch.set(0, type, item);
            if (item != null) {
                writer.write(scratch, out);
            } else if (nullable) {
                out.write(NULL);
            } else {
                throw FormatException.required();
            }
        };
    }

    private static <T> boolean join(
            char opening, Collection<T> items, java.util.function.Consumer<T> writer, char closing, ByteWriter out) {
        int start = out.writeByte(opening).length();
        for (T item : items) {
            JsonWriter.separate(start, out);
            writer.accept(item);
        }
        out.writeByte(closing);
        return true;
    }

    /** @param absent what stands for NULL: nothing if the field is then left out, and null if it needs a value */
    @SuppressWarnings("ArrayRecordComponent")
    private record Field(
            String name, byte[] label, int source, @Nullable PayloadWriter writer, byte @Nullable [] absent) {
        boolean hasValue(Row row) {
            return writer != null && !row.isNull(source);
        }

        void write(Row row, int firstFieldAt, ByteWriter out) {
            boolean present = hasValue(row);
            if (present || absent == null || absent.length > 0) {
                JsonWriter.separate(firstFieldAt, out);
                out.write(label);
            }
            if (present) {
                requireNonNull(writer).write(row, out);
            } else if (absent != null) {
                out.write(absent);
            } else {
                throw FormatException.required();
            }
        }
    }

    private static PayloadWriter fields(Shape shape, List<Column> columns, int[] sources) {
        int[] matched = shape.match(columns);
        List<Field> fields = new ArrayList<>();
        for (int position = 0; position < matched.length; position++) {
            Shape.Part part = shape.parts().get(position);
            ByteWriter label = new ByteWriter();
            JsonWriter.writeName(part.name(), label);
            boolean unmatched = matched[position] == Shape.NO_COLUMN;
            int source = unmatched ? Shape.NO_COLUMN : sources[matched[position]];
            fields.add(new Field(
                    part.name(),
                    label.toArray(),
                    source,
                    unmatched
                            ? null
                            : value(part.shape(), columns.get(matched[position]).type(), source),
                    !unmatched && part.shape().isNullable()
                            ? NULL
                            : part.fallback().get().orElse(null)));
        }
        if (shape.kind() == Shape.Kind.UNION) {
            return (row, out) -> writeBranch(
                    fields.stream().filter(field -> field.hasValue(row)).toList(), shape, row, out);
        }
        return (row, out) -> {
            int start = out.writeByte('{').length();
            for (Field field : fields) {
                try {
                    field.write(row, start, out);
                } catch (FormatException e) {
                    throw e.inField(field.name);
                }
            }
            out.writeByte('}');
            return true;
        };
    }

    private static boolean writeBranch(List<Field> chosen, Shape union, Row row, ByteWriter out) {
        if (chosen.size() == 1) {
            return requireNonNull(chosen.get(0).writer).write(row, out);
        }
        if (!chosen.isEmpty() || !union.isNullable()) {
            throw chosen.isEmpty() ? FormatException.required() : FormatException.severalChoices();
        }
        out.write(NULL);
        return true;
    }
}
