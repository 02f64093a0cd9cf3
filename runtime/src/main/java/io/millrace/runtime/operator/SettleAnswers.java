package io.millrace.runtime.operator;

import io.millrace.planner.plan.ForeignKeyStep;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last step of a foreign-key join. A left row's answers come in order from each foreign key that it has had, but
 * those from different ones can overtake each other. So an answer older than the newest seen is dropped.
 *
 * <p>A deleted row must be remembered while older answers may still come. So a delete comes by way of every task that
 * answers, and once all its copies are here, each has had its last word and the row is forgotten.
 *
 * <pre>store id | left key  ->  newest version | status | how many copies of that version have come, if it is a delete</pre>
 */
final class SettleAnswers implements Operator {
    private static final int DELETED = 0;
    private static final int UNMATCHED = 1;
    private static final int SHOWN = 2;

    private final Store store;
    private final Origin origin;
    private final int storeId;
    private final boolean outer;
    private final boolean repeatsDeletes;
    private final List<Integer> keyColumns;
    private final RowCodec leftKey;
    /** A column of the right key, which is NULL exactly when there is no match. */
    private final int matchColumn;

    private final Operator next;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final Row output;

    SettleAnswers(ForeignKeyStep node, int storeId, TaskContext context, Operator next) {
        Traits traits = node.traits();
        this.store = context.store();
        this.origin = context.origin();
        this.storeId = storeId;
        this.outer = node.outer();
        this.repeatsDeletes = node.repeatsDeletes();
        this.keyColumns = traits.key();
        this.leftKey = RowCodec.forKey(traits.types(), keyColumns);
        this.matchColumn = node.rightKey().get(0);
        this.next = next;
        this.output = new Row(traits.schema().size());
    }

    @Override
    public void accept(Row answer, @Nullable Row before) {
        ForeignKeyEvent event = ForeignKeyEvent.of(answer);
        long version = ForeignKeyEvent.versionOf(answer);
        long newest = 0;
        int status = DELETED;
        long copies = 0;
        byte[] stored = store.get(leftKey.write(answer, key.clear().writeByte(storeId)));
        if (stored != null) {
            newest = in.reset(stored).readUnsigned();
            status = in.readByte();
            copies = in.readUnsigned();
        }
        if (version < newest) {
            return;
        }
        long allCopies = origin.records;
        copies = event != ForeignKeyEvent.DELETED ? 0 : version == newest ? copies + 1 : 1;
        if (copies <= 1) {
            origin.records = 1;
            status = emit(event, answer, status == SHOWN);
        }
        if (event == ForeignKeyEvent.DELETED && copies == allCopies) {
            store.delete(key);
            return;
        }
        byte[] updated = value.clear()
                .writeUnsigned(version)
                .writeByte(status)
                .writeUnsigned(copies)
                .toArray();
        if (!Arrays.equals(stored, updated)) {
            store.put(key, updated);
        }
    }

    /** Returns the row's new status. */
    private int emit(ForeignKeyEvent event, Row answer, boolean wasShown) {
        if (event != ForeignKeyEvent.DELETED && (outer || !answer.isNull(matchColumn))) {
            output.copy(0, answer, 0, output.width());
            output.stamp(answer.timeMillis(), false);
            next.accept(output, null);
            return SHOWN;
        }
        if (wasShown || (repeatsDeletes && event != ForeignKeyEvent.INSERTED)) {
            output.setAllNull();
            keyColumns.forEach(column -> output.copy(column, answer, column));
            output.stamp(answer.timeMillis(), true);
            next.accept(output, null);
        }
        return event == ForeignKeyEvent.DELETED ? DELETED : UNMATCHED;
    }
}
