package io.millrace.runtime.operator;

import io.millrace.planner.plan.ForeignKeyStep;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last step of a foreign-key join. A left row's answers come in order from each foreign key that it has had, but
 * those from different ones can overtake each other. So an answer older than the newest seen is dropped.
 *
 * <p>A deleted row must be remembered while older answers may still come. Each change of foreign key sends twin
 * messages, by way of the old key and the new; once every twin seen has met its other, the old keys have had their
 * last word, and the row is forgotten. Twins that have not been seen at all cannot be waited for: if a row is
 * deleted, inserted under another foreign key and deleted again, an answer still on its way can show it for a moment,
 * until the delete that follows that answer arrives.
 *
 * <pre>store id | left key  ->  newest version | status | the versions of twins that are still alone</pre>
 */
final class SettleAnswers implements Operator {
    private static final int DELETED = 0;
    private static final int UNMATCHED = 1;
    private static final int SHOWN = 2;

    private final Store store;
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
    private final List<Long> alone = new ArrayList<>();
    private final Row output;

    SettleAnswers(ForeignKeyStep node, int storeId, Store store, Operator next) {
        Traits traits = node.traits();
        this.store = store;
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
        alone.clear();
        byte[] stored = store.get(leftKey.write(answer, key.clear().writeByte(storeId)));
        if (stored != null) {
            newest = in.reset(stored).readUnsigned();
            status = in.readByte();
            while (in.remaining() > 0) {
                alone.add(in.readUnsigned());
            }
        }
        if ((event == ForeignKeyEvent.ARRIVED || event == ForeignKeyEvent.LEFT)
                && !alone.remove(Long.valueOf(version))) {
            alone.add(version);
        }
        if (event != ForeignKeyEvent.LEFT && version >= newest) {
            newest = version;
            status = emit(event, answer, status == SHOWN);
        }
        if (status == DELETED && alone.isEmpty()) {
            store.delete(key);
            return;
        }
        value.clear().writeUnsigned(newest).writeByte(status);
        alone.forEach(value::writeUnsigned);
        byte[] updated = value.toArray();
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
