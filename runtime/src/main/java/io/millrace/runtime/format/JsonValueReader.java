package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON value of one type into one column, or only checks it if the column is unwanted. It is one class with a
 * switch, not a class for each type, so that the call for each field is not virtual and is compiled in line.
 */
final class JsonValueReader {
    private final SqlType type;
    private final Kind kind;
    private final int target;
    private final int depth;
    private final boolean integral;
    /** Whether it is unwanted, and no small integer is out of its range. */
    private final boolean passesIntegers;

    private final ScalarParser parser;
    private final @Nullable JsonContainerReader container;
    private final @Nullable BiConsumer<JsonScanner, Row> special;

    /** @param depth how many arrays and objects enclose the value */
    JsonValueReader(SqlType type, int target, int depth) {
        this(type, target, depth, null);
    }

    /** For a value with an encoding of its own, which {@code special} reads unless it is null. */
    JsonValueReader(int target, BiConsumer<JsonScanner, Row> special) {
        this(SqlType.NULL, target, 0, special);
    }

    private JsonValueReader(SqlType type, int target, int depth, @Nullable BiConsumer<JsonScanner, Row> special) {
        this.special = special;
        this.type = type;
        this.target = target;
        this.depth = depth;
        kind = type.kind();
        integral = Row.heldAsLong(type) && kind != Kind.BOOLEAN && kind != Kind.DOUBLE;
        passesIntegers = target < 0 && (kind == Kind.BIGINT || kind == Kind.TIMESTAMP);
        parser = new ScalarParser(type, target);
        container = JsonContainerReader.of(type, target >= 0, depth);
    }

    void read(JsonScanner in, Row row) {
        int first = in.peek();
        if (kind == Kind.STRING && first == '"') {
            if (target >= 0) {
                row.setObject(target, in.readText());
            } else {
                in.skipString();
            }
            return;
        }
        if (passesIntegers && in.skipSmallInteger()) {
            return;
        }
        long integer = integral ? in.smallInteger() : JsonScanner.NOT_SMALL;
        if (integer != JsonScanner.NOT_SMALL) {
            parser.setInteger(integer, row);
        } else {
            readOther(first, in, row);
        }
    }

    private void readOther(int first, JsonScanner in, Row row) {
        if (first == 'n') {
            in.skipNull();
            set(row, null);
            return;
        }
        switch (kind) {
            case STRING -> readAsText(in, row);
            case BOOLEAN -> readBoolean(first, in, row);
            case ARRAY, MAP, STRUCT ->
                set(row, Objects.requireNonNull(container).read(in));
            case INTEGER, BIGINT, DOUBLE, DECIMAL, DATE, TIME, TIMESTAMP, BYTES -> readScalar(first, in, row);
            case NULL -> {
                if (special == null) {
                    throw in.mismatch("null");
                }
                special.accept(in, row);
            }
        }
    }

    private void readAsText(JsonScanner in, Row row) {
        int from = in.position();
        in.skipValue(depth);
        if (target >= 0) {
            in.moveTo(from);
            row.setObject(target, JsonAsText.read(in));
        }
    }

    private void readBoolean(int first, JsonScanner in, Row row) {
        if (first != 't' && first != 'f') {
            throw in.mismatch(type.toString());
        }
        boolean value = in.readBoolean();
        if (target >= 0) {
            row.setLong(target, value ? 1 : 0);
        }
    }

    private void readScalar(int first, JsonScanner in, Row row) {
        int from = in.position();
        if (first == '"') {
            in.skipString();
            if (in.wasEscaped()) {
                ByteWriter content = in.unescape(from + 1, in.position() - 1);
                parser.parse(content.array(), 0, content.length(), row);
            } else {
                parser.parse(in.bytes(), from + 1, in.position() - 1, row);
            }
        } else if (kind != Kind.BYTES && (first == '-' || (first >= '0' && first <= '9'))) {
            in.skipNumber();
            if (integral) {
                parser.parseWholePart(in.bytes(), from, in.position(), row);
            } else {
                parser.parse(in.bytes(), from, in.position(), row);
            }
        } else {
            throw in.mismatch(type.toString());
        }
    }

    private void set(Row row, @Nullable Object value) {
        if (target >= 0) {
            row.setObject(target, value);
        }
    }
}
