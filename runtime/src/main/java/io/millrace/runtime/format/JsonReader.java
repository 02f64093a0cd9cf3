package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import java.util.List;
import java.util.function.BiConsumer;

/** Reads the first JSON value of a payload, and ignores any text after it. */
final class JsonReader implements PayloadReader {
    private final JsonScanner in = new JsonScanner();
    private final BiConsumer<JsonScanner, Row> root;

    JsonReader(List<Column> columns, int[] targets, boolean wrapped, boolean followsSchema) {
        in.followsSchema = followsSchema;
        root = wrapped || columns.size() > 1
                ? new JsonObjectReader(columns, targets, 0)::read
                : bare(columns.get(0), targets[0]);
    }

    private static BiConsumer<JsonScanner, Row> bare(Column column, int target) {
        JsonValueReader reader = new JsonValueReader(column.type(), target, 0);
        return (in, row) -> {
            try {
                int first = in.peek();
                reader.read(in, row);
                if (first != '"' && first != '[' && first != '{') {
                    in.expectBreak();
                }
            } catch (FormatException fault) {
                throw fault.inField(column.name());
            }
        };
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        in.reset(bytes, offset, length);
        root.accept(in, row);
    }
}
