package io.millrace.runtime.format;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.millrace.extension.Struct;
import io.millrace.planner.schema.ProtoShapes;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one field of a Protobuf message into one column. A scalar is set at once. A repeated field and a message can
 * come in several pieces, so they are gathered, and set by {@link #finish}.
 */
final class ProtoFieldReader {
    private final FieldDescriptor field;
    private final FieldDescriptor.Type fieldType;
    private final int wireType;
    private final Shape shape;
    private final SqlType type;
    private final int target;
    private final ProtoReader.@Nullable Oneof oneof;
    private final Conversion conversion;
    private final boolean scalar;

    /** For a repeated field: reads one item into {@link #item}. */
    private final @Nullable ProtoFieldReader element;

    private final SqlType itemType;
    private final Row item = new Row(1);
    private final BinaryInput packed = new BinaryInput();
    private List<@Nullable Object> items = new ArrayList<>();

    /** For a message: made at first use, as it may contain itself. */
    private @Nullable PayloadReader message;

    private byte @Nullable [] piece;
    private int pieceStart;
    private int pieceLength;
    private @Nullable ByteWriter pieces;

    ProtoFieldReader(FieldDescriptor field, Shape shape, SqlType type, int target, ProtoReader.@Nullable Oneof oneof) {
        this.field = field;
        this.shape = shape;
        this.type = type;
        this.target = target;
        this.oneof = oneof;
        fieldType = field.getType();
        wireType = field.getLiteType().getWireType();
        conversion = new Conversion(shape, type, target);
        scalar = !isRepeated() && fieldType != FieldDescriptor.Type.MESSAGE;
        if (shape.kind() == Shape.Kind.MAP && type instanceof MapType map) {
            itemType = ProtoShapes.entry(map);
            element = new ProtoFieldReader(field, ProtoShapes.entry(shape), itemType, Math.min(target, 0), null);
        } else if (shape.kind() == Shape.Kind.ARRAY && type instanceof ArrayType array) {
            itemType = array.element();
            element = new ProtoFieldReader(field, shape.part(0), itemType, Math.min(target, 0), null);
        } else {
            itemType = type;
            element = null;
        }
    }

    private boolean isRepeated() {
        return shape.kind() == Shape.Kind.ARRAY || shape.kind() == Shape.Kind.MAP;
    }

    /** Whether its message must call {@link #begin} and {@link #finish}. A oneof does so for its own fields. */
    boolean gathers() {
        return !scalar && oneof == null;
    }

    /** Sets what a scalar field stands for when it is left out. */
    void setDefault(Row row) {
        if (!scalar || (field.hasPresence() && !field.hasDefaultValue())) {
            return;
        }
        Object value = field.getDefaultValue();
        try {
            if (value instanceof Boolean truth) {
                conversion.setBoolean(truth, row);
            } else if (value instanceof Float || value instanceof Double) {
                conversion.setDouble(((Number) value).doubleValue(), row);
            } else if (value instanceof Number number) {
                conversion.setInteger(
                        number instanceof Integer small && shape.kind() == Shape.Kind.LONG
                                ? Integer.toUnsignedLong(small)
                                : number.longValue(),
                        row);
            } else if (value instanceof ByteString bytes) {
                conversion.setBytes(bytes.toByteArray(), 0, bytes.size(), row);
            } else {
                conversion.setAsText(value, row);
            }
        } catch (FormatException misfit) {
            conversion.setNull(row); // Only a record that has the field is unreadable.
        }
    }

    void begin() {
        piece = null;
        pieces = null;
        if (element != null && target >= 0) {
            items = new ArrayList<>();
        }
    }

    void read(int wire, BinaryInput in, Row row) {
        if (oneof != null && oneof.chosen != this) {
            oneof.chosen = this;
            oneof.fields.setAllNull();
            begin();
        }
        try {
            if (scalar && wire == wireType) {
                readScalar(in, oneof == null ? row : oneof.fields);
            } else {
                gather(wire, in);
            }
        } catch (FormatException e) {
            throw e.inField(field.getName());
        }
    }

    private void gather(int wire, BinaryInput in) {
        if (element != null && wire == wireType) {
            readItem(element, in);
            return;
        }
        if (scalar || wire != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
            throw new FormatException("it is not encoded as its schema says");
        }
        int start = in.skip(in.readUnsigned());
        int length = in.position() - start;
        if (element != null) {
            for (packed.reset(in.bytes(), start, length); packed.remaining() > 0; ) {
                readItem(element, packed);
            }
        } else if (piece == null) {
            piece = in.bytes();
            pieceStart = start;
            pieceLength = length;
        } else { // Pieces of a message merge as if they had been one.
            pieces = (pieces == null ? new ByteWriter().write(piece, pieceStart, pieceLength) : pieces)
                    .write(in.bytes(), start, length);
        }
    }

    private void readItem(ProtoFieldReader element, BinaryInput in) {
        if (element.scalar) {
            element.readScalar(in, item);
        } else {
            int start = in.skip(in.readUnsigned());
            element.message().read(in.bytes(), start, in.position() - start, item);
        }
        if (target >= 0) {
            items.add(item.get(0, itemType));
        }
    }

    void finish(Row row) {
        try {
            if (element != null) {
                conversion.setObject(type instanceof MapType ? asMap(items) : items, row);
            } else if (pieces != null) {
                message().read(pieces.array(), 0, pieces.length(), row);
            } else if (piece != null) {
                message().read(piece, pieceStart, pieceLength, row);
            }
        } catch (FormatException e) {
            throw e.inField(field.getName());
        }
    }

    private static Map<@Nullable Object, @Nullable Object> asMap(List<@Nullable Object> entries) {
        Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
        for (Object item : entries) {
            if (item instanceof Struct entry) {
                map.put(entry.get(0), entry.get(1));
            }
        }
        return map;
    }

    private void readScalar(BinaryInput in, Row row) {
        switch (fieldType) {
            case INT64 -> conversion.setInteger(in.readUnsigned(), row);
            case INT32 -> conversion.setInteger(in.readUnsigned() << Integer.SIZE >> Integer.SIZE, row);
            case STRING -> {
                int start = in.skip(in.readUnsigned());
                conversion.setText(in.bytes(), start, in.position(), row);
            }
            default -> readRarerScalar(in, row);
        }
    }

    private void readRarerScalar(BinaryInput in, Row row) {
        switch (fieldType) {
            case UINT64 -> setUnsigned(in.readUnsigned(), row);
            case FIXED64 -> setUnsigned(in.readFixed64(), row);
            case UINT32 -> conversion.setInteger(Integer.toUnsignedLong((int) in.readUnsigned()), row);
            case FIXED32 -> conversion.setInteger(Integer.toUnsignedLong(in.readFixed32()), row);
            case SINT32, SINT64 -> conversion.setInteger(in.readSigned(), row);
            case SFIXED32 -> conversion.setInteger(in.readFixed32(), row);
            case SFIXED64 -> conversion.setInteger(in.readFixed64(), row);
            case BOOL -> conversion.setBoolean(in.readUnsigned() != 0, row);
            case FLOAT -> conversion.setFloat(Float.intBitsToFloat(in.readFixed32()), row);
            case DOUBLE -> conversion.setDouble(Double.longBitsToDouble(in.readFixed64()), row);
            case BYTES -> {
                int start = in.skip(in.readUnsigned());
                conversion.setBytes(in.bytes(), start, in.position(), row);
            }
            case ENUM -> {
                int number = (int) in.readUnsigned();
                EnumValueDescriptor symbol = field.getEnumType().findValueByNumber(number);
                conversion.setAsText(symbol == null ? number : symbol.getName(), row);
            }
            default -> throw conversion.mismatch();
        }
    }

    /** A BIGINT takes the same 64 bits, as Java's Protobuf does. A DECIMAL, DOUBLE or STRING takes the true value. */
    private void setUnsigned(long bits, Row row) {
        if (bits >= 0 || type.equals(SqlType.BIGINT)) {
            conversion.setInteger(bits, row);
        } else {
            conversion.setDecimal(new BigDecimal(Long.toUnsignedString(bits)), row);
        }
    }

    private PayloadReader message() {
        if (message == null) {
            try {
                message = messageReader();
            } catch (SchemaException e) {
                throw new FormatException(String.valueOf(e.getMessage()));
            }
        }
        return message;
    }

    private PayloadReader messageReader() {
        if (isRepeated()) {
            throw conversion.mismatch();
        }
        if (shape.logical() != null) {
            return ProtoLogical.reader(shape.logical(), conversion);
        }
        if (ProtoShapes.isWrapper(field)) {
            return new ProtoReader(
                    field.getMessageType(), ProtoShapes.wrapper(shape), List.of(new Column("value", type)), new int[] {
                        target
                    });
        }
        if (!(type instanceof StructType struct)) {
            throw conversion.mismatch();
        }
        ProtoReader reader = new ProtoReader(
                field.getMessageType(), shape, struct.fields(), Conversion.targets(struct, target >= 0));
        Row fields = new Row(struct.fields().size());
        List<String> names = struct.names();
        return (bytes, offset, length, row) -> {
            reader.read(bytes, offset, length, fields);
            conversion.setObject(target >= 0 ? Conversion.struct(fields, struct, names) : null, row);
        };
    }
}
