package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.List;

/**
 * What a plan node promises about its output.
 *
 * @param key the columns that identify a row of a table, or form a stream's record key; window bounds come last.
 *     They are all that a tombstone holds
 * @param table true for a changing table, where a row replaces the last with its key; false when append-only
 */
public record Traits(List<Column> schema, List<Integer> key, boolean table, Partitioning partitioning) {
    public List<SqlType> types() {
        return Column.types(schema);
    }
}
