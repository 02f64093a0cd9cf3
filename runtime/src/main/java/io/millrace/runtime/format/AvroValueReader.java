package io.millrace.runtime.format;

import io.millrace.planner.schema.DebeziumShapes;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads an Avro value into one column, checks it if the column is unwanted, or passes over it if there is none. As in
 * JSON it is one class with a switch, so that a scalar field, nullable or not, costs no virtual call.
 */
final class AvroValueReader {
    private static final int NOT_NULLABLE = -1;

    final Conversion conversion;

    private final Shape shape;
    private final Shape.Kind kind;
    /** Where null stands in a union of null and one other type, which is then {@link #shape}. */
    private final int nullBranch;

    private final @Nullable SqlType type;
    private final int target;
    private final Text[] symbols;
    /** Made at first use, as a schema with many unions has far more paths than its records take. */
    private @Nullable BiConsumer<BinaryInput, Row> container;

    AvroValueReader(Shape written, @Nullable SqlType type, int target) {
        boolean nullable = written.parts().size() == 2 && written.nonNull().kind() != written.kind();
        shape = nullable ? written.nonNull() : written;
        nullBranch = !nullable ? NOT_NULLABLE : written.part(0).kind() == Shape.Kind.NULL ? 0 : 1;
        kind = shape.kind();
        this.type = type;
        this.target = target;
        symbols = shape.symbols().stream().map(Text::of).toArray(Text[]::new);
        conversion = new Conversion(shape, type == null ? SqlType.NULL : type, target);
    }

    /** The position of a union's branch or an enum's symbol. */
    static int index(BinaryInput in, int choices) {
        long index = in.readSigned();
        if (index < 0 || index >= choices) {
            throw new FormatException("it names choice " + index + " of a union or enum that has " + choices);
        }
        return (int) index;
    }

    void read(BinaryInput in, Row row) {
        if (nullBranch != NOT_NULLABLE && index(in, 2) == nullBranch) {
            conversion.setNull(row);
        } else if (type == null) {
            skip(shape, in, 0);
        } else if (kind == Shape.Kind.LONG || kind == Shape.Kind.INT) {
            conversion.setInteger(in.readSigned(), row);
        } else if (kind == Shape.Kind.STRING) {
            int start = in.skip(in.readSigned());
            conversion.setText(in.bytes(), start, in.position(), row);
        } else {
            readOther(type, in, row);
        }
    }

    private void readOther(SqlType type, BinaryInput in, Row row) {
        switch (kind) {
            case NULL -> conversion.setNull(row);
            case BOOLEAN -> conversion.setBoolean(in.readByte() != 0, row);
            case FLOAT -> conversion.setFloat(Float.intBitsToFloat(in.readFixed32()), row);
            case DOUBLE -> conversion.setDouble(Double.longBitsToDouble(in.readFixed64()), row);
            case ENUM -> conversion.setAsText(symbols[index(in, symbols.length)], row);
            case BYTES, FIXED -> {
                int start = in.skip(kind == Shape.Kind.FIXED ? shape.size() : in.readSigned());
                conversion.setBytes(in.bytes(), start, in.position(), row);
            }
            default -> {
                if (container == null) {
                    container = container(type);
                }
                container.accept(in, row);
            }
        }
    }

    private BiConsumer<BinaryInput, Row> container(SqlType type) {
        if (kind == Shape.Kind.UNION && !(type instanceof StructType struct && shape.matches(struct.fields()))) {
            AvroValueReader[] branches = shape.parts().stream()
                    .map(branch -> new AvroValueReader(branch.shape(), type, target))
                    .toArray(AvroValueReader[]::new);
            return (in, row) -> branches[index(in, branches.length)].read(in, row);
        }
        if (shape.name().equals(DebeziumShapes.VARIABLE_DECIMAL) && !(type instanceof StructType)) {
            AvroRecordReader reader = new AvroRecordReader(shape, DebeziumShapes.DECIMAL_PARTS, new int[] {0, 1});
            Row parts = new Row(2);
            return (in, row) -> {
                reader.read(in, parts);
                conversion.setVariableDecimal(parts, row);
            };
        }
        if (type instanceof StructType struct && (kind == Shape.Kind.RECORD || kind == Shape.Kind.UNION)) {
            return struct(struct);
        }
        if (type instanceof ArrayType array && kind == Shape.Kind.ARRAY) {
            return array(array);
        }
        if (type instanceof MapType map && kind == Shape.Kind.MAP) {
            return map(map);
        }
        return (in, row) -> {
            throw conversion.mismatch();
        };
    }

    private BiConsumer<BinaryInput, Row> struct(StructType struct) {
        AvroRecordReader reader = new AvroRecordReader(shape, struct.fields(), Conversion.targets(struct, target >= 0));
        Row fields = new Row(struct.fields().size());
        List<String> names = struct.names();
        return (in, row) -> {
            boolean present = true;
            if (kind == Shape.Kind.UNION) {
                int branch = index(in, shape.parts().size());
                present = shape.part(branch).kind() != Shape.Kind.NULL;
                reader.readBranch(branch, in, fields);
            } else {
                in.spend(1);
                reader.read(in, fields);
            }
            conversion.setObject(present && target >= 0 ? Conversion.struct(fields, struct, names) : null, row);
        };
    }

    private BiConsumer<BinaryInput, Row> array(ArrayType array) {
        AvroValueReader element = new AvroValueReader(shape.part(0), array.element(), Math.min(target, 0));
        Row item = new Row(1);
        return (in, row) -> {
            List<@Nullable Object> elements = target >= 0 ? new ArrayList<>() : null;
            for (long left = block(in); left > 0; left = left > 1 ? left - 1 : block(in)) {
                element.read(in, item);
                if (elements != null) {
                    elements.add(item.get(0, array.element()));
                }
            }
            conversion.setObject(elements, row);
        };
    }

    private BiConsumer<BinaryInput, Row> map(MapType map) {
        AvroValueReader key = new AvroValueReader(shape.part(0), map.key(), Math.min(target, 0));
        AvroValueReader value = new AvroValueReader(shape.part(1), map.value(), target >= 0 ? 1 : target);
        Row entry = new Row(2);
        return (in, row) -> {
            Map<@Nullable Object, @Nullable Object> entries = target >= 0 ? new HashMap<>() : null;
            for (long left = block(in); left > 0; left = left > 1 ? left - 1 : block(in)) {
                key.read(in, entry);
                value.read(in, entry);
                if (entries != null) {
                    entries.put(entry.get(0, map.key()), entry.get(1, map.value()));
                }
            }
            conversion.setObject(entries, row);
        };
    }

    /** The number of items in the next block of an array or map, or 0 at the end. */
    private static long block(BinaryInput in) {
        long count = in.readSigned();
        if (count < 0) {
            in.readSigned(); // The block's size in bytes.
            count = -count;
        }
        in.spend(count);
        return count;
    }

    private static void skip(Shape shape, BinaryInput in, int depth) {
        switch (shape.kind()) {
            case NULL -> {}
            case BOOLEAN -> in.skip(1);
            case INT, LONG, ENUM -> in.readUnsigned();
            case FLOAT -> in.skip(Float.BYTES);
            case DOUBLE -> in.skip(Double.BYTES);
            case STRING, BYTES -> in.skip(in.readSigned());
            case FIXED -> in.skip(shape.size());
            case UNION -> skip(shape.part(index(in, shape.parts().size())), in, depth);
            case RECORD -> {
                in.spend(1);
                skipParts(shape, in, depth);
            }
            case ARRAY, MAP -> {
                for (long left = block(in); left > 0; left = left > 1 ? left - 1 : block(in)) {
                    skipParts(shape, in, depth);
                }
            }
        }
    }

    private static void skipParts(Shape shape, BinaryInput in, int depth) {
        if (depth >= JsonScanner.MAX_DEPTH) {
            throw new FormatException("it has more than " + JsonScanner.MAX_DEPTH + " levels of nesting");
        }
        for (int part = 0; part < shape.parts().size(); part++) {
            skip(shape.part(part), in, depth + 1);
        }
    }
}
