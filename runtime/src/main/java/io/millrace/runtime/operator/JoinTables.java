package io.millrace.runtime.operator;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;

/** Joins two tables on their primary keys. It stores both, and emits the result of a key whenever either changes it. */
final class JoinTables {
    private record Side(boolean isLeft, TableRows rows, RowCodec key, boolean kept) {}

    private final Side left;
    private final Side right;
    private final boolean repeatsDeletes;
    private final TaskContext context;
    private final JoinedRows results;
    private final Operator next;

    JoinTables(Join node, int storeId, TaskContext context, Operator next) {
        this.left = side(true, node.left().traits(), storeId, node.kind().keepsLeft());
        this.right = side(false, node.right().traits(), storeId + 1, node.kind().keepsRight());
        this.repeatsDeletes = node.repeatsDeletes();
        this.context = context;
        this.results = new JoinedRows(node);
        this.next = next;
    }

    private static Side side(boolean isLeft, Traits table, int storeId, boolean kept) {
        return new Side(isLeft, new TableRows(table, storeId), RowCodec.forKey(table.types(), table.key()), kept);
    }

    Operator leftSide() {
        return (row, before) -> change(left, right, row);
    }

    Operator rightSide() {
        return (row, before) -> change(right, left, row);
    }

    private void change(Side own, Side other, Row row) {
        boolean keyless = own.key().hasNull(row);
        if (keyless && (repeatsDeletes || !own.kept() || other.kept())) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "its join key is NULL");
            return;
        }
        Store store = context.store();
        boolean deletesNothing = row.isTombstone() && own.rows().replacedBy(store, row) == null;
        own.rows().update(store, row);
        Row match = keyless ? null : other.rows().find(store, own.key(), row);
        if (match == null ? !own.kept() || deletesNothing : deletesNothing && !repeatsDeletes) {
            return;
        }
        long time = match == null ? row.timeMillis() : Math.max(row.timeMillis(), match.timeMillis());
        if (!row.isTombstone()) {
            next.accept(results.of(own.isLeft(), row, match, time), null);
        } else if (match != null && other.kept()) {
            next.accept(results.of(other.isLeft(), match, null, time), null);
        } else {
            next.accept(results.tombstone(own.isLeft(), row, time), null);
        }
    }
}
