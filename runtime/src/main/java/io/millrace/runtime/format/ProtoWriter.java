package io.millrace.runtime.format;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.millrace.extension.Struct;
import io.millrace.planner.schema.ProtoShapes;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes one column as a field of a Protobuf message whose type {@link Shape#holds} it, as Protobuf's own code would. */
final class ProtoWriter {
    private final FieldDescriptor field;
    private final FieldDescriptor.Type fieldType;
    private final int tag;
    private final boolean required;
    private final boolean omitsZero;
    private final int source;
    /** The content of a message, or the items of a repeated field. */
    private final @Nullable PayloadWriter content;

    private final boolean repeated;
    private final ByteWriter buffer = new ByteWriter();

    private ProtoWriter(FieldDescriptor field, Shape shape, SqlType type, int source) {
        this.field = field;
        this.source = source;
        fieldType = field.getType();
        tag = field.getNumber() << 3 | field.getLiteType().getWireType();
        required = field.isRequired();
        omitsZero = !field.hasPresence() && !field.isRepeated();
        repeated = type instanceof ArrayType || type instanceof MapType;
        content =
                repeated ? items(shape, type) : fieldType == FieldDescriptor.Type.MESSAGE ? nested(shape, type) : null;
    }

    /** Fields go in the order of their numbers. */
    static PayloadWriter of(Descriptor message, Shape shape, List<Column> columns, int[] sources) {
        SortedMap<Integer, PayloadWriter> byNumber = new TreeMap<>();
        int[] matched = shape.match(columns);
        for (int position = 0; position < matched.length; position++) {
            Shape.Part part = shape.parts().get(position);
            if (matched[position] == Shape.NO_COLUMN) {
                if (part.fallback().get().isEmpty()) {
                    byNumber.put(part.number(), (row, out) -> {
                        throw FormatException.required().inField(part.name());
                    });
                }
                continue;
            }
            SqlType type = columns.get(matched[position]).type();
            int source = sources[matched[position]];
            if (part.number() == 0) {
                byNumber.put(part.shape().parts().get(0).number(), oneof(message, part, (StructType) type, source));
            } else {
                byNumber.put(
                        part.number(),
                        new ProtoWriter(message.findFieldByNumber(part.number()), part.shape(), type, source)::write);
            }
        }
        PayloadWriter[] fields = byNumber.values().toArray(PayloadWriter[]::new);
        return (row, out) -> {
            for (PayloadWriter field : fields) {
                field.write(row, out);
            }
            return true;
        };
    }

    /** The place of a message's type in its file, as a record gives it. */
    static byte[] indexes(Descriptor message) {
        Deque<Integer> path = new ArrayDeque<>();
        for (Descriptor step = message; step != null; step = step.getContainingType()) {
            path.push(step.getIndex());
        }
        if (path.size() == 1 && message.getIndex() == 0) {
            return new byte[1];
        }
        ByteWriter out = new ByteWriter().writeSigned(path.size());
        path.forEach(out::writeSigned);
        return out.toArray();
    }

    private static PayloadWriter oneof(Descriptor message, Shape.Part part, StructType type, int source) {
        PayloadWriter choices = of(message, part.shape(), type.fields(), Conversion.targets(type, true));
        Row fields = new Row(type.fields().size());
        return (row, out) -> {
            if (row.isNull(source)) {
                return false;
            }
            Conversion.spread((Struct) row.getObject(source), type, fields);
            if (IntStream.range(0, fields.width())
                            .filter(field -> !fields.isNull(field))
                            .count()
                    > 1) {
                throw FormatException.severalChoices().inField(part.name());
            }
            return choices.write(fields, out);
        };
    }

    private PayloadWriter nested(Shape shape, SqlType type) {
        if (shape.logical() != null) {
            return ProtoLogical.writer(shape.logical(), source);
        }
        if (!(type instanceof StructType struct)) {
            return of(
                    field.getMessageType(), ProtoShapes.wrapper(shape), List.of(new Column("value", type)), new int[] {
                        source
                    });
        }
        PayloadWriter message = of(field.getMessageType(), shape, struct.fields(), Conversion.targets(struct, true));
        Row fields = new Row(struct.fields().size());
        return (row, out) -> message.write(Conversion.spread((Struct) row.getObject(source), struct, fields), out);
    }

    private PayloadWriter items(Shape shape, SqlType type) {
        SqlType itemType = type instanceof MapType map ? ProtoShapes.entry(map) : ((ArrayType) type).element();
        ProtoWriter element =
                new ProtoWriter(field, type instanceof MapType ? ProtoShapes.entry(shape) : shape.part(0), itemType, 0);
        List<String> entryNames = List.of("key", "value");
        Row item = new Row(1);
        boolean packed = field.isPacked();
        return (row, out) -> {
            buffer.clear();
            for (Object next :
                    row.getObject(source) instanceof Map<?, ?> map ? map.entrySet() : (List<?>) row.getObject(source)) {
                item.set(
                        0,
                        itemType,
                        next instanceof Map.Entry<?, ?> entry
                                ? new Struct(entryNames, new Object[] {entry.getKey(), entry.getValue()})
                                : next);
                element.writeItem(item, packed ? buffer : out.writeUnsigned(Integer.toUnsignedLong(tag)));
            }
            if (buffer.length() > 0) {
                out.writeUnsigned((long) field.getNumber() << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED)
                        .writeUnsigned(buffer.length())
                        .write(buffer);
            }
            return true;
        };
    }

    /** A repeated field has no way to say NULL, so that becomes zero or empty. */
    private void writeItem(Row item, ByteWriter out) {
        if (!item.isNull(0)) {
            writeValue(item, out);
        } else if ((tag & 7) == WireFormat.WIRETYPE_FIXED64) {
            out.writeLong(0);
        } else if ((tag & 7) == WireFormat.WIRETYPE_FIXED32) {
            out.writeInt(0);
        } else {
            out.writeByte(0);
        }
    }

    private boolean write(Row row, ByteWriter out) {
        try {
            if (row.isNull(source)) {
                if (required) {
                    throw FormatException.required();
                }
                return false;
            }
            if (repeated) {
                return requireNonNull(content).write(row, out);
            }
            int before = out.length();
            if (writeValue(row, out.writeUnsigned(Integer.toUnsignedLong(tag))) == 0 && omitsZero) {
                out.setLength(before);
            }
            return true;
        } catch (FormatException e) {
            throw e.inField(field.getName());
        }
    }

    /** Returns 0 if the value is its type's zero. */
    private long writeValue(Row row, ByteWriter out) {
        long bits = bits(row);
        switch (fieldType) {
            case SINT32, SINT64 -> out.writeSigned(bits);
            case FLOAT, FIXED32, SFIXED32 -> out.writeInt(Integer.reverseBytes((int) bits));
            case DOUBLE, FIXED64, SFIXED64 -> out.writeLong(Long.reverseBytes(bits));
            case STRING -> {
                Text text = row.getText(source);
                out.writeUnsigned(bits).write(text.bytes(), text.offset(), text.length());
            }
            case BYTES -> out.writeUnsigned(bits).write((ByteBuffer) row.getObject(source));
            case MESSAGE -> out.writeUnsigned(bits).write(buffer);
            default -> out.writeUnsigned(bits);
        }
        return bits;
    }

    /** The value as a number, or else its length. A message is left in the buffer. */
    private long bits(Row row) {
        return switch (fieldType) {
            case STRING -> row.getText(source).length();
            case BYTES -> ((ByteBuffer) row.getObject(source)).remaining();
            case MESSAGE -> {
                requireNonNull(content).write(row, buffer.clear());
                yield buffer.length();
            }
            case ENUM -> {
                EnumValueDescriptor symbol =
                        field.getEnumType().findValueByName(row.getText(source).toString());
                if (symbol == null) {
                    throw FormatException.noSymbol(field.getEnumType().getFullName());
                }
                yield symbol.getNumber();
            }
            case FLOAT -> Float.floatToIntBits((float) row.getDouble(source));
            case INT32, SINT32, SFIXED32 -> within(row.getLong(source), Integer.MIN_VALUE, Integer.MAX_VALUE);
            case UINT32, FIXED32 -> within(row.getLong(source), 0, 0xFFFF_FFFFL);
            default -> row.getLong(source);
        };
    }

    private static long within(long value, long least, long most) {
        if (value < least || value > most) {
            throw FormatException.outOfRange(value);
        }
        return value;
    }
}
