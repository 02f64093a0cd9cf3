package io.millrace.runtime.format;

import static java.util.Objects.requireNonNull;

import io.millrace.extension.Struct;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes one column as an Avro value of a schema that {@link Shape#holds} its type. */
final class AvroWriter {
    private static final int NO_BRANCH = -1;

    private final Shape shape;
    private final Shape.Kind kind;
    private final int source;
    /** In a union with one type besides null, the position of that type. */
    private final int branch;
    /** What is written for NULL: that, or else the field's default. Null if a value is needed. */
    private final byte @Nullable [] absent;

    private final @Nullable BiConsumer<Row, ByteWriter> container;
    private final boolean needsScaling;

    /** With no type, the field has no column and always gets its fallback. */
    private AvroWriter(Shape written, Optional<byte[]> fallback, @Nullable SqlType type, int source) {
        this.source = source;
        shape = written.nonNull();
        kind = shape.kind();
        int nullBranch = written.kind() == Shape.Kind.UNION ? position(written, true) : NO_BRANCH;
        branch = kind != written.kind() ? position(written, false) : NO_BRANCH;
        absent = nullBranch != NO_BRANCH && type != null
                ? new ByteWriter().writeSigned(nullBranch).toArray()
                : fallback.orElse(null);
        container = type == null ? null : container(type);
        needsScaling = shape.ticksPerMilli() != 1 && type != null && type.equals(shape.logical());
    }

    private static int position(Shape union, boolean ofNull) {
        return IntStream.range(0, union.parts().size())
                .filter(part -> (union.part(part).kind() == Shape.Kind.NULL) == ofNull)
                .findFirst()
                .orElse(NO_BRANCH);
    }

    static PayloadWriter of(Shape shape, List<Column> columns, int[] sources, boolean wrapped) {
        if (shape.wraps(columns, wrapped)) {
            BiConsumer<Row, ByteWriter> record = fields(shape.nonNull(), columns, sources);
            int branch = shape.nonNull().kind() != shape.kind() ? position(shape, false) : NO_BRANCH;
            return (row, out) -> {
                if (!wrapped && row.isNull(sources[0])) {
                    return false;
                }
                record.accept(row, branch == NO_BRANCH ? out : out.writeSigned(branch));
                return true;
            };
        }
        AvroWriter bare = new AvroWriter(shape, Optional.empty(), columns.get(0).type(), sources[0]);
        return (row, out) -> {
            if (row.isNull(sources[0])) {
                return false;
            }
            if (shape.kind() == Shape.Kind.BYTES) { // On their own, bytes go without a length.
                out.write(bare.bytes(row));
            } else {
                bare.write(row, out);
            }
            return true;
        };
    }

    /** For a record, or a union whose branches are the columns. */
    private static BiConsumer<Row, ByteWriter> fields(Shape shape, List<Column> columns, int[] sources) {
        int[] matched = shape.match(columns);
        AvroWriter[] writers = new AvroWriter[matched.length];
        Arrays.setAll(
                writers,
                part -> new AvroWriter(
                        shape.part(part),
                        shape.parts().get(part).fallback().get(),
                        matched[part] == Shape.NO_COLUMN
                                ? null
                                : columns.get(matched[part]).type(),
                        matched[part] == Shape.NO_COLUMN ? Shape.NO_COLUMN : sources[matched[part]]));
        if (shape.kind() == Shape.Kind.UNION) {
            int nullBranch = position(shape, true);
            return (row, out) -> writeBranch(writers, nullBranch, row, out);
        }
        return (row, out) -> {
            int part = 0;
            try {
                for (; part < writers.length; part++) {
                    writers[part].write(row, out);
                }
            } catch (FormatException e) {
                throw e.inField(shape.parts().get(part).name());
            }
        };
    }

    private static void writeBranch(AvroWriter[] branches, int nullBranch, Row row, ByteWriter out) {
        int chosen = nullBranch;
        for (int branch = 0; branch < branches.length; branch++) {
            if (branches[branch].hasValue(row)) {
                if (chosen != nullBranch) {
                    throw FormatException.severalChoices();
                }
                chosen = branch;
            }
        }
        if (chosen == NO_BRANCH) {
            throw FormatException.required();
        }
        out.writeSigned(chosen);
        if (chosen != nullBranch) {
            branches[chosen].write(row, out);
        }
    }

    private boolean hasValue(Row row) {
        return source != Shape.NO_COLUMN && !row.isNull(source);
    }

    private void write(Row row, ByteWriter out) {
        if (!hasValue(row)) {
            if (absent == null) {
                throw FormatException.required();
            }
            out.write(absent);
            return;
        }
        if (branch != NO_BRANCH) {
            out.writeSigned(branch);
        }
        switch (kind) {
            case INT, LONG -> out.writeSigned(integer(row.getLong(source)));
            case STRING -> {
                Text text = row.getText(source);
                out.writeSigned(text.length()).write(text.bytes(), text.offset(), text.length());
            }
            default -> writeOther(row, out);
        }
    }

    private long integer(long value) {
        long ticks = needsScaling ? value * shape.ticksPerMilli() : value;
        if ((needsScaling && ticks / shape.ticksPerMilli() != value)
                || (kind == Shape.Kind.INT && ticks != (int) ticks)) {
            throw FormatException.outOfRange(value);
        }
        return ticks;
    }

    private void writeOther(Row row, ByteWriter out) {
        switch (kind) {
            case BOOLEAN -> out.writeByte((int) row.getLong(source));
            case FLOAT -> out.writeInt(Integer.reverseBytes(Float.floatToIntBits((float) row.getDouble(source))));
            case DOUBLE -> out.writeLong(Long.reverseBytes(row.getLong(source)));
            case ENUM -> {
                int symbol = shape.symbols().indexOf(row.getText(source).toString());
                if (symbol < 0) {
                    throw FormatException.noSymbol(shape.name());
                }
                out.writeSigned(symbol);
            }
            case BYTES -> {
                ByteBuffer bytes = bytes(row);
                out.writeSigned(bytes.remaining()).write(bytes);
            }
            case FIXED -> writeFixed(bytes(row), row.getObject(source) instanceof BigDecimal, out);
            default -> requireNonNull(container).accept(row, out);
        }
    }

    private ByteBuffer bytes(Row row) {
        return row.getObject(source) instanceof BigDecimal value && shape.logical() instanceof DecimalType decimal
                ? ByteBuffer.wrap(
                        ScalarParser.fit(value, decimal).unscaledValue().toByteArray())
                : (ByteBuffer) row.getObject(source);
    }

    private void writeFixed(ByteBuffer bytes, boolean number, ByteWriter out) {
        if (bytes.remaining() > shape.size() || (!number && bytes.remaining() < shape.size())) {
            throw new FormatException("the schema needs " + shape.size() + " bytes, not " + bytes.remaining());
        }
        for (int padding = shape.size() - bytes.remaining(); padding > 0; padding--) {
            out.writeByte(bytes.get(0) >> 7);
        }
        out.write(bytes);
    }

    private @Nullable BiConsumer<Row, ByteWriter> container(SqlType type) {
        if (type instanceof StructType struct) {
            BiConsumer<Row, ByteWriter> record = fields(shape, struct.fields(), Conversion.targets(struct, true));
            Row fields = new Row(struct.fields().size());
            return (row, out) -> record.accept(Conversion.spread((Struct) row.getObject(source), struct, fields), out);
        }
        if (type instanceof ArrayType array) {
            BiConsumer<@Nullable Object, ByteWriter> element = item(shape.part(0), array.element());
            return (row, out) -> writeBlock((List<?>) row.getObject(source), item -> element.accept(item, out), out);
        }
        if (type instanceof MapType map) {
            BiConsumer<@Nullable Object, ByteWriter> key = item(shape.part(0), map.key());
            BiConsumer<@Nullable Object, ByteWriter> value = item(shape.part(1), map.value());
            return (row, out) -> writeBlock(
                    ((Map<?, ?>) row.getObject(source)).entrySet(),
                    entry -> {
                        key.accept(entry.getKey(), out);
                        value.accept(entry.getValue(), out);
                    },
                    out);
        }
        return null;
    }

    private static BiConsumer<@Nullable Object, ByteWriter> item(Shape shape, SqlType type) {
        AvroWriter writer = new AvroWriter(shape, Optional.empty(), type, 0);
        Row scratch = new Row(1);
        return (item, out) -> {
            scratch.set(0, type, item);
            writer.write(scratch, out);
        };
    }

    private static <T> void writeBlock(Collection<T> items, java.util.function.Consumer<T> writer, ByteWriter out) {
        if (!items.isEmpty()) {
            out.writeSigned(items.size());
            items.forEach(writer);
        }
        out.writeSigned(0);
    }
}
