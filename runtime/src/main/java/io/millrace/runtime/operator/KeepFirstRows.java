package io.millrace.runtime.operator;

import io.millrace.planner.plan.Rank;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the first row of each group of a stream. A time to live counts from that row.
 *
 * <pre>store id | group  ->  nothing</pre>
 */
final class KeepFirstRows implements Operator {
    private static final byte[] SEEN = {};

    private final int storeId;
    private final TaskContext context;
    private final RowCodec group;
    private final Expiry expiry;
    private final ByteWriter key = new ByteWriter();
    private final Row output;
    private final Operator next;

    KeepFirstRows(Rank node, int storeId, TaskContext context, Operator next) {
        this.storeId = storeId;
        this.context = context;
        this.group = RowCodec.forKey(node.traits().types(), node.groupBy());
        this.expiry = new Expiry(context.store(), storeId + 1, node.ttlMillis(), this::forget);
        this.output = new Row(node.traits().schema().size());
        this.next = next;
        output.setLong(output.width() - 1, 1);
    }

    @Override
    public List<Timers> timers() {
        return expiry.timers();
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to rank");
            return;
        }
        context.clock().observe(row);
        group.write(row, key.clear().writeByte(storeId));
        if (context.store().get(key) == null || expiry.hasLapsed(key, row.timeMillis())) {
            context.store().put(key, SEEN);
            expiry.touch(key, row.timeMillis());
            output.copy(0, row, 0, output.width() - 1);
            output.stamp(row.timeMillis(), false);
            next.accept(output, null);
        } else {
            context.skips().filtered();
        }
    }

    private int forget(byte[] storedKey, long timeMillis) {
        context.store().delete(key.clear().write(storedKey));
        return 1;
    }
}
