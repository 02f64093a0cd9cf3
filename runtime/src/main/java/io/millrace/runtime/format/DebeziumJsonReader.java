package io.millrace.runtime.format;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.DebeziumShapes;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the keys or the values of Debezium's change events in JSON.
 *
 * <pre>
 * key      {columns}
 * value    {"before": ..., "after": {columns}, "op": "c", ...}
 * or each  {"schema": {...}, "payload": the above}
 * </pre>
 */
final class DebeziumJsonReader implements PayloadReader {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int MAX_SCHEMAS = 16;
    private static final List<Column> FIELDS = Stream.of("schema", "payload", DebeziumShapes.AFTER, ChangeEvents.OP)
            .map(name -> new Column(name, SqlType.NULL))
            .toList();
    private static final int SCHEMA = 0;
    private static final int PAYLOAD = 1;
    private static final int AFTER = 2;
    private static final int OP = 3;

    /** A schema is most of its record and seldom changes, so it is known by its bytes and not parsed again. */
    private record Known(byte[] schema, JsonObjectReader reader) {}

    private final JsonScanner in = new JsonScanner();
    private final JsonNames outer = new JsonNames(FIELDS);
    private final JsonNames inner = new JsonNames(FIELDS);
    private final List<Column> columns;
    private final int[] targets;
    private final boolean envelope;
    private final DebeziumJsonValues values;
    private final JsonObjectReader schemaless;
    private final List<Known> known = new ArrayList<>();

    DebeziumJsonReader(FormatSpec format, List<Column> columns, int[] targets) {
        this.columns = columns;
        this.targets = targets;
        this.envelope = format.hasEnvelope();
        this.values = new DebeziumJsonValues(format.options());
        this.schemaless = values.object(null, columns, targets, 0);
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        in.reset(bytes, offset, length);
        JsonObjectReader reader = unwrap();
        if (!envelope) {
            reader.read(in, row);
        } else if (in.peek() == 'n') {
            in.skipNull();
            ChangeEvents.delete(targets, row);
        } else {
            readEvent(reader, row);
        }
    }

    /** Moves to the payload, and returns the reader for its schema. */
    private JsonObjectReader unwrap() {
        int start = in.position();
        JsonObjectReader reader = null;
        int payload = -1;
        JsonNames.Name name = outer.opening();
        for (boolean more = open(); more; more = in.hasMore('}')) {
            name = outer.after(name, in);
            int first = in.peek();
            if ((name.exact != SCHEMA && name.exact != PAYLOAD) || (first != '{' && first != 'n')) {
                break;
            }
            if (name.exact == SCHEMA) {
                reader = readSchema();
            } else {
                payload = in.position();
            }
            if (reader != null && payload >= 0) {
                in.moveTo(payload);
                return reader;
            }
            if (name.exact == PAYLOAD) {
                in.skipValue(0);
            }
        }
        in.moveTo(start);
        return schemaless;
    }

    private boolean open() {
        if (in.peek() != '{') {
            throw in.mismatch("an object");
        }
        return in.open('}');
    }

    private JsonObjectReader readSchema() {
        if (in.peek() == 'n') {
            in.skipNull();
            return schemaless;
        }
        int from = in.position();
        for (Known each : known) {
            int length = each.schema().length;
            if (length <= in.remaining() && Arrays.equals(in.bytes(), from, from + length, each.schema(), 0, length)) {
                in.moveTo(from + length);
                return each.reader();
            }
        }
        in.skipValue(0);
        byte[] schema = Arrays.copyOfRange(in.bytes(), from, in.position());
        try {
            Shape shape = DebeziumShapes.ofConnect(JSON.readTree(schema));
            known.add(
                    0,
                    new Known(
                            schema,
                            values.object(envelope ? DebeziumShapes.rowOf(shape) : shape, columns, targets, 0)));
        } catch (IOException | SchemaException e) {
            throw new FormatException("in its schema, " + e.getMessage());
        }
        known.subList(Math.min(known.size(), MAX_SCHEMAS), known.size()).clear();
        return known.get(0).reader();
    }

    private void readEvent(JsonObjectReader reader, Row row) {
        boolean hasRow = false;
        Text op = null;
        JsonNames.Name name = inner.opening();
        for (boolean more = open(); more; more = in.hasMore('}')) {
            name = inner.after(name, in);
            if (name.exact == AFTER && in.peek() != 'n') {
                reader.read(in, row);
                hasRow = true;
            } else if (name.exact == OP && in.peek() == '"') {
                op = in.readText();
            } else {
                in.skipValue(0);
            }
        }
        ChangeEvents.apply(op, hasRow, targets, row);
    }
}
