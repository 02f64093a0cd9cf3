package io.millrace.runtime.operator;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins each row of a stream to the table's row as it then stood, or to its version of that time. Changes to the table emit nothing. */
final class JoinToTable implements Operator {
    private final TaskContext context;
    private final TableRows table;
    private final ReplacedRows replaced;
    private final @Nullable TableVersions versions;
    private final RowCodec streamKey;
    private final boolean outer;
    private final boolean tableMoved;
    private final Row padding;
    private final Row output;
    private final Operator next;

    JoinToTable(Join node, int storeId, TaskContext context, Operator next) {
        this.context = context;
        this.table = new TableRows(node.right().traits(), storeId);
        this.streamKey = RowCodec.forKey(node.left().traits().types(), node.leftKey());
        this.replaced = new ReplacedRows(context.store(), storeId);
        this.versions = node.method() == Join.Method.VERSIONED
                ? new TableVersions(
                        context.store(), table, storeId, node.strategy().historyMillis())
                : null;
        this.outer = node.kind().keepsLeft();
        this.tableMoved = new Stage(node.right()).leaves().get(0) instanceof Receive;
        this.padding = new Row(node.right().traits().schema().size());
        this.output = new Row(node.traits().schema().size());
        this.next = next;
    }

    Operator tableSide() {
        if (versions != null) {
            TableVersions history = versions;
            return (row, before) -> history.add(row);
        }
        return (row, before) -> {
            Origin origin = context.origin();
            long changeMillis = Math.max(row.timeMillis(), origin.streamTimeMillis);
            if (origin.overtakesStream && changeMillis > context.clock().nowMillis()) {
                replaced.keep(table.key(row), changeMillis, !tableMoved);
            }
            table.update(context.store(), row);
        };
    }

    @Override
    public List<Timers> timers() {
        return List.of(versions == null ? replaced.timers() : versions.timers());
    }

    private @Nullable Row find(Row row) {
        ByteWriter key = table.key(streamKey, row);
        byte[] value = versions != null
                ? versions.valueAt(key, row.timeMillis())
                : replaced.valueAt(key, Math.max(row.timeMillis(), context.origin().streamTimeMillis));
        return value == null ? null : table.read(key.array(), value, EventClock.UNSET);
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to join");
            return;
        }
        if (versions != null) {
            long streamTime = context.clock().observe(row);
            if (versions.hasForgotten(row.timeMillis(), streamTime)) {
                context.skips().skipped(SkipReason.LATE, () -> WindowLifecycle.lateness(row.timeMillis(), streamTime));
                return;
            }
        }
        boolean keyless = streamKey.hasNull(row);
        Row match = keyless ? null : find(row);
        if (match != null || outer) {
            output.copy(0, row, 0, row.width());
            output.copy(row.width(), match == null ? padding : match, 0, padding.width());
            output.stamp(row.timeMillis(), false);
            next.accept(output, null);
        } else if (keyless) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "its join key is NULL");
        } else {
            context.skips().filtered();
        }
    }
}
