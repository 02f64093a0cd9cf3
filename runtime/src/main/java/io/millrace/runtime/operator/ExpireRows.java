package io.millrace.runtime.operator;

import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores a table's rows, and deletes each once it has not changed for a time to live. */
final class ExpireRows implements Operator {
    private final TableRows rows;
    private final TaskContext context;
    private final Operator storing;
    private final Expiry expiry;
    private final List<Integer> key;
    private final Row tombstone;

    ExpireRows(Materialize node, int storeId, TaskContext context, Operator next) {
        Traits table = node.traits();
        this.rows = new TableRows(table, storeId);
        this.context = context;
        this.storing = new MaterializeRows(rows, context.store(), true, next);
        this.expiry = new Expiry(context.store(), storeId + 1, node.ttlMillis(), this::expire);
        this.key = table.key();
        this.tombstone = new Row(table.schema().size());
    }

    @Override
    public List<Timers> timers() {
        return expiry.timers();
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        context.clock().observe(row);
        if (!row.isTombstone()) {
            expiry.touch(rows.key(row), row.timeMillis());
        }
        storing.accept(row, null);
    }

    private int expire(byte[] storedKey, long timeMillis) {
        byte[] stored = context.store().get(new ByteWriter().write(storedKey));
        if (stored != null) {
            Row row = rows.read(storedKey, stored, timeMillis);
            key.forEach(column -> tombstone.copy(column, row, column));
            tombstone.stamp(timeMillis, true);
            storing.accept(tombstone, null);
        }
        return 1;
    }
}
