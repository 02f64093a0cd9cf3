package io.millrace.runtime.format;

import io.millrace.extension.Struct;
import io.millrace.planner.schema.JsonShapes;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the value of a JSON Schema's {@code oneOf} into the field of a struct that suits it best. */
final class JsonUnionReader implements JsonContainerReader {
    private final StructType type;
    private final List<String> names;
    private final JsonValueReader[] branches;
    private final Row fields;

    JsonUnionReader(StructType type, int depth) {
        this.type = type;
        names = type.names();
        fields = new Row(names.size());
        branches = new JsonValueReader[names.size()];
        Arrays.setAll(
                branches,
                branch -> new JsonValueReader(type.fields().get(branch).type(), branch, depth));
    }

    static boolean isUnion(StructType type) {
        return !type.fields().isEmpty()
                && type.names().stream()
                        .allMatch(
                                name -> name.regionMatches(true, 0, JsonShapes.BRANCH, 0, JsonShapes.BRANCH.length()));
    }

    @Override
    public Object read(JsonScanner in) {
        int first = in.peek();
        int start = in.position();
        in.skipValue(0);
        int end = in.position();
        int best = -1;
        long bestFit = 0;
        for (int branch = 0; branch < branches.length; branch++) {
            in.moveTo(start);
            long fit = suits(type.fields().get(branch).type(), first, in.bytes(), start, end) ? attempt(branch, in) : 0;
            if (fit > bestFit) {
                best = branch;
                bestFit = fit;
            }
        }
        if (best < 0) {
            throw new FormatException("the value suits no branch of the union");
        }
        in.moveTo(end);
        @Nullable Object[] values = new Object[branches.length];
        values[best] = fields.get(best, type.fields().get(best).type());
        return new Struct(names, values);
    }

    /** 0 if the branch cannot read it. Among objects, the one with the most fields found wins. */
    private long attempt(int branch, JsonScanner in) {
        try {
            branches[branch].read(in, fields);
        } catch (FormatException misfit) {
            return 0;
        }
        return fields.get(branch, type.fields().get(branch).type()) instanceof Struct struct
                ? 1
                        + IntStream.range(0, struct.names().size())
                                .filter(field -> struct.get(field) != null)
                                .count()
                : 1;
    }

    private static boolean suits(SqlType type, int first, byte[] bytes, int start, int end) {
        return switch (type.kind()) {
            case STRING, BYTES -> first == '"';
            case DOUBLE, DECIMAL -> first != '"';
            case INTEGER, BIGINT, DATE, TIME, TIMESTAMP -> ScalarParser.isInteger(bytes, start, end);
            default -> true;
        };
    }
}
