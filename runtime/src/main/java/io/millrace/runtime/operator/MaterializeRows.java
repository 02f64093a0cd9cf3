package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.Store;
import org.jspecify.annotations.Nullable;

/** Stores a table's rows, and passes each change on with the row it replaces if that is needed. */
record MaterializeRows(TableRows rows, Store store, boolean passesBefore, Operator next) implements Operator {
    @Override
    public void accept(Row row, @Nullable Row before) {
        Row replaced = passesBefore ? rows.replacedBy(store, row) : null;
        rows.update(store, row);
        next.accept(row, replaced);
    }
}
