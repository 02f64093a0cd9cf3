package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.format.JsonNames.Name;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON object into columns, in one pass. A column takes the last field with exactly its name or, if there is
 * none, the last whose name in upper case is the column's.
 */
final class JsonObjectReader {
    private final List<Column> columns;
    private final JsonNames names;
    private final JsonValueReader[] readers;
    private final int[] wanted;
    private final int depth;

    /** For each column, the number of the last object that held its exact name. */
    private final long[] exactIn;

    private long objectNumber;

    /** By column. A value that does not fit spoils the object only if no later field replaces it. */
    private final SortedMap<Integer, FormatException> misfits = new TreeMap<>();

    /** @param depth how many arrays and objects enclose the object */
    JsonObjectReader(List<Column> columns, int[] targets, int depth) {
        this(
                columns,
                targets,
                depth,
                column -> new JsonValueReader(columns.get(column).type(), targets[column], depth + 1));
    }

    JsonObjectReader(List<Column> columns, int[] targets, int depth, IntFunction<JsonValueReader> readerOfColumn) {
        this.columns = columns;
        this.depth = depth;
        names = new JsonNames(columns);
        wanted = Arrays.stream(targets).filter(target -> target >= 0).toArray();
        exactIn = new long[columns.size()];
        readers = new JsonValueReader[columns.size()];
        Arrays.setAll(readers, readerOfColumn);
    }

    void read(JsonScanner in, Row row) {
        if (in.peek() != '{') {
            throw in.mismatch("an object");
        }
        for (int target : wanted) {
            row.setNull(target);
        }
        if (!misfits.isEmpty()) {
            misfits.clear();
        }
        long number = ++objectNumber;
        for (Name name = first(in); name != null; name = following(name, in)) {
            int column = name.folded >= 0 && exactIn[name.folded] != number ? name.folded : JsonNames.NO_COLUMN;
            if (name.exact >= 0) {
                exactIn[name.exact] = number;
                if (column >= 0) {
                    int from = in.position();
                    readColumn(column, in, row);
                    in.moveTo(from);
                }
                column = name.exact;
            }
            if (column >= 0) {
                readColumn(column, in, row);
            } else {
                in.skipValue(depth + 1);
            }
        }
        if (!misfits.isEmpty()) {
            throw misfits.values().iterator().next();
        }
    }

    /** Null at the end of the object, as for the method below. */
    private @Nullable Name first(JsonScanner in) {
        Name usual = JsonNames.takeUsual('{', names.opening(), in);
        return usual != null || !in.open('}') ? usual : names.after(names.opening(), in);
    }

    private @Nullable Name following(Name previous, JsonScanner in) {
        Name usual = JsonNames.takeUsual(',', previous, in);
        return usual != null || !in.hasMore('}') ? usual : names.after(previous, in);
    }

    private void readColumn(int column, JsonScanner in, Row row) {
        int from = in.position();
        try {
            readers[column].read(in, row);
            if (!misfits.isEmpty()) {
                misfits.remove(column);
            }
        } catch (FormatException misfit) {
            setAside(column, misfit, in, from);
        }
    }

    private void setAside(int column, FormatException misfit, JsonScanner in, int from) {
        String name = columns.get(column).name();
        misfits.put(column, misfit.inField(name));
        in.moveTo(from);
        try {
            in.skipValue(depth + 1);
        } catch (FormatException malformed) {
            throw malformed.inField(name);
        }
    }
}
