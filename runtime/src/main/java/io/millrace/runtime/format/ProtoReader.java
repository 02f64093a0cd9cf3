package io.millrace.runtime.format;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.WireFormat;
import io.millrace.planner.schema.ProtoShapes;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a Protobuf message into columns. Fields that no column takes are passed over, as unknown ones are. */
final class ProtoReader implements PayloadReader {
    private static final int DENSE_NUMBERS = 256;

    private final BinaryInput in = new BinaryInput();
    private final @Nullable ProtoFieldReader[] byLowNumber;
    private final Map<Integer, ProtoFieldReader> byNumber = new HashMap<>();
    private final ProtoFieldReader[] gatherers;
    private final Oneof[] oneofs;
    private final int[] wanted;
    /** What the wanted columns hold when their fields are left out. */
    private final Row defaults;

    /** The fields of a oneof, which together fill one STRUCT column. */
    static final class Oneof {
        final Row fields;

        @Nullable
        ProtoFieldReader chosen;

        private final StructType type;
        private final List<String> names;
        private final int target;

        private Oneof(StructType type, int target) {
            this.type = type;
            this.target = target;
            names = type.names();
            fields = new Row(names.size());
        }

        private void finish(Row row) {
            if (chosen != null) {
                chosen.finish(fields);
            }
            if (target >= 0) {
                row.setObject(target, chosen == null ? null : Conversion.struct(fields, type, names));
            }
        }
    }

    ProtoReader(Descriptor message, Shape shape, List<Column> columns, int[] targets) {
        wanted = Arrays.stream(targets).filter(target -> target >= 0).toArray();
        defaults = new Row(Arrays.stream(targets).max().orElse(0) + 1);
        List<Oneof> groups = new ArrayList<>();
        int[] matched = shape.match(columns);
        for (int position = 0; position < matched.length; position++) {
            Shape.Part part = shape.parts().get(position);
            if (matched[position] == Shape.NO_COLUMN) {
                continue;
            }
            SqlType type = columns.get(matched[position]).type();
            int target = targets[matched[position]];
            if (part.number() != 0) {
                add(message, part, type, target, null).setDefault(defaults);
            } else if (type instanceof StructType struct) {
                groups.add(oneof(message, part.shape(), struct, target));
            } else {
                throw new SchemaException("its oneof " + part.name() + " needs a STRUCT, not " + type);
            }
        }
        oneofs = groups.toArray(Oneof[]::new);
        gatherers = byNumber.values().stream().filter(ProtoFieldReader::gathers).toArray(ProtoFieldReader[]::new);
        byLowNumber = new ProtoFieldReader
                [Math.min(DENSE_NUMBERS, byNumber.keySet().stream().reduce(0, Math::max) + 1)];
        Arrays.setAll(byLowNumber, byNumber::get);
    }

    private Oneof oneof(Descriptor message, Shape choices, StructType type, int target) {
        Oneof oneof = new Oneof(type, target);
        int[] matched = choices.match(type.fields());
        for (int choice = 0; choice < matched.length; choice++) {
            if (matched[choice] != Shape.NO_COLUMN) {
                add(
                        message,
                        choices.parts().get(choice),
                        type.fields().get(matched[choice]).type(),
                        target >= 0 ? matched[choice] : target,
                        oneof);
            }
        }
        return oneof;
    }

    private ProtoFieldReader add(Descriptor message, Shape.Part part, SqlType type, int target, @Nullable Oneof oneof) {
        ProtoFieldReader reader =
                new ProtoFieldReader(message.findFieldByNumber(part.number()), part.shape(), type, target, oneof);
        byNumber.put(part.number(), reader);
        return reader;
    }

    /** For payloads that start with the place of their message's type in the file: a count, and as many positions. */
    static PayloadReader indexed(FileDescriptor file, List<Column> columns, int[] targets) {
        Map<Descriptor, ProtoReader> readers = new HashMap<>();
        List<Descriptor> outermost = file.getMessageTypes();
        BinaryInput in = new BinaryInput();
        return (bytes, offset, length, row) -> {
            Descriptor message = readIndexes(outermost, in.reset(bytes, offset, length));
            ProtoReader reader = readers.get(message);
            if (reader == null) {
                try {
                    reader = new ProtoReader(message, new ProtoShapes().of(message), columns, targets);
                } catch (SchemaException e) {
                    throw new FormatException("its schema cannot be used: " + e.getMessage());
                }
                readers.put(message, reader);
            }
            reader.read(bytes, in.position(), in.remaining(), row);
        };
    }

    static Descriptor readIndexes(List<Descriptor> outermost, BinaryInput in) {
        long count = in.readSigned();
        Descriptor message = at(outermost, count < 0 ? count : count == 0 ? 0 : in.readSigned());
        for (long step = 1; step < count; step++) {
            message = at(message.getNestedTypes(), in.readSigned());
        }
        return message;
    }

    private static Descriptor at(List<Descriptor> messages, long index) {
        if (index < 0 || index >= messages.size()) {
            throw new FormatException("its schema has no message at index " + index);
        }
        return messages.get((int) index);
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        in.reset(bytes, offset, length);
        for (int target : wanted) {
            row.copy(target, defaults, target);
        }
        for (ProtoFieldReader field : gatherers) {
            field.begin();
        }
        for (Oneof oneof : oneofs) {
            oneof.chosen = null;
        }
        while (in.remaining() > 0) {
            int tag = readTag(in);
            int number = tag >>> 3;
            ProtoFieldReader field = number < byLowNumber.length
                    ? byLowNumber[number]
                    : number < DENSE_NUMBERS ? null : byNumber.get(number);
            if (field == null) {
                skip(tag, in, 0);
            } else {
                field.read(tag & 7, in, row);
            }
        }
        for (ProtoFieldReader field : gatherers) {
            field.finish(row);
        }
        for (Oneof oneof : oneofs) {
            oneof.finish(row);
        }
    }

    static int readTag(BinaryInput in) {
        long tag = in.readUnsigned();
        if (tag >>> 3 == 0 || tag >>> Integer.SIZE != 0) {
            throw new FormatException("it has a field whose number is impossible");
        }
        return (int) tag;
    }

    static void skip(int tag, BinaryInput in, int depth) {
        switch (tag & 7) {
            case WireFormat.WIRETYPE_VARINT -> in.readUnsigned();
            case WireFormat.WIRETYPE_FIXED64 -> in.skip(Long.BYTES);
            case WireFormat.WIRETYPE_LENGTH_DELIMITED -> in.skip(in.readUnsigned());
            case WireFormat.WIRETYPE_FIXED32 -> in.skip(Integer.BYTES);
            default -> {
                if ((tag & 7) != WireFormat.WIRETYPE_START_GROUP || depth >= JsonScanner.MAX_DEPTH) {
                    throw new FormatException("field number " + (tag >>> 3) + " is malformed");
                }
                for (int inner = readTag(in); inner != tag + 1; inner = readTag(in)) {
                    skip(inner, in, depth + 1);
                }
            }
        }
    }
}
