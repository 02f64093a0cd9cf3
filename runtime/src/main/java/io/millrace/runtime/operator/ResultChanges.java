package io.millrace.runtime.operator;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes on a table's changes, and makes one update of a delete and an insert that follows it with the same key. */
final class ResultChanges {
    private final List<Integer> keyColumns;
    private final RowCodec keyCodec;
    private final Operator next;
    private final Row deleted;
    private final Row tombstone;
    private final ByteWriter keys = new ByteWriter();
    private boolean pending;

    ResultChanges(Traits table, Operator next) {
        this.keyColumns = table.key();
        this.keyCodec = RowCodec.forKey(table.types(), keyColumns);
        this.next = next;
        this.deleted = new Row(table.schema().size());
        this.tombstone = new Row(deleted.width());
    }

    /** If both rows are given, they have one key. */
    void change(@Nullable Row before, @Nullable Row row) {
        if (row != null && before == null && pending && keyCodec.same(deleted, row, keys)) {
            pending = false;
            next.accept(row, deleted);
        } else if (row != null) {
            finish();
            next.accept(row, before);
        } else if (before != null) {
            finish();
            deleted.copy(0, before, 0, before.width());
            deleted.stamp(before.timeMillis(), false);
            pending = true;
        }
    }

    /** Passes on a delete that is still held. */
    void finish() {
        if (pending) {
            pending = false;
            keyColumns.forEach(column -> tombstone.copy(column, deleted, column));
            tombstone.stamp(deleted.timeMillis(), true);
            next.accept(tombstone, deleted);
        }
    }
}
