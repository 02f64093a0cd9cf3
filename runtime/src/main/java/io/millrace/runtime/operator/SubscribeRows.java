package io.millrace.runtime.operator;

import io.millrace.planner.plan.ForeignKeyStep;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a foreign-key join: numbers the changes of the left table, and remembers each row's foreign key so
 * that it can be told when the row goes.
 *
 * <pre>
 * store id | left key  ->  foreign key
 * store id + 1         ->  the last version given out
 * </pre>
 */
final class SubscribeRows implements Operator {
    private final Store store;
    private final Origin origin;
    private final int storeId;
    private final RowCodec leftKey;
    private final RowCodec foreignKey;
    private final Operator next;
    private final ByteWriter versionKey;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final Row message;
    private long version;
    private long storedVersion;

    SubscribeRows(ForeignKeyStep node, int storeId, TaskContext context, Operator next) {
        Traits traits = node.traits();
        this.store = context.store();
        this.origin = context.origin();
        this.storeId = storeId;
        this.leftKey = RowCodec.forKey(traits.types(), traits.key());
        this.foreignKey = RowCodec.forKey(traits.types(), node.foreignKey());
        this.next = next;
        this.message = new Row(traits.schema().size());
        this.versionKey = new ByteWriter().writeByte(storeId + 1);
        byte[] stored = store.get(versionKey);
        this.version = stored == null ? 0 : in.reset(stored).readUnsigned();
        this.storedVersion = version;
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        byte[] former = store.get(leftKey.write(row, key.clear().writeByte(storeId)));
        if (row.isTombstone()) {
            if (former != null) {
                version++;
                store.delete(key);
                long records = origin.records;
                origin.records = 1;
                origin.toEveryPartition = true;
                tellFormer(ForeignKeyEvent.DELETED, former, row.timeMillis());
                origin.toEveryPartition = false;
                origin.records = records;
            }
            return;
        }
        version++;
        byte[] current = foreignKey.write(row, value.clear()).toArray();
        ForeignKeyEvent event = former == null ? ForeignKeyEvent.INSERTED : ForeignKeyEvent.UPDATED;
        if (!Arrays.equals(former, current)) {
            store.put(key, current);
            if (former != null) {
                tellFormer(ForeignKeyEvent.LEFT, former, row.timeMillis());
            }
        }
        message.copy(0, row, 0, row.width());
        next.accept(event.mark(message, version, row.timeMillis()), null);
    }

    /** Sends just the left key in hand and the foreign key that it had. */
    private void tellFormer(ForeignKeyEvent event, byte[] former, long timeMillis) {
        message.setAllNull();
        leftKey.read(in.reset(key.array(), 1, key.length() - 1), message);
        foreignKey.read(in.reset(former), message);
        next.accept(event.mark(message, version, timeMillis), null);
    }

    @Override
    public void flush() {
        if (version != storedVersion) {
            store.put(versionKey, value.clear().writeUnsigned(version).toArray());
            storedVersion = version;
        }
    }
}
