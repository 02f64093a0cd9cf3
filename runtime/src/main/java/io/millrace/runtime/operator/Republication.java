package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.StagedPlan;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.List;

/**
 * Writes a table's stored rows to its topic again after its query was replaced, so that the topic says what a pull
 * query says. The task takes no input meanwhile. The place is kept in the store, so the work may span many epochs.
 *
 * <pre>FE  ->  edition | the last key written, absent once all are</pre>
 */
public final class Republication {
    private final ByteWriter placeKey = new ByteWriter().writeByte(0xFE);
    private final int edition;
    private final Store store;
    private final TableView view;
    private KeyRange remaining;
    private boolean done;

    /** For the last stage of a table without windows. */
    public Republication(StagedPlan plan, Store store, Operator sink) {
        this.edition = plan.edition();
        this.store = store;
        this.view = new TableView(plan.lastStage(), sink, true);
        this.remaining =
                view.ranges(store, null, Long.MIN_VALUE, Long.MAX_VALUE).get(0);
        byte[] place = store.get(placeKey);
        if (place != null) {
            ByteReader in = new ByteReader().reset(place);
            if (in.readCount() == edition) {
                done = in.remaining() == 0;
                remaining = done ? remaining : remaining.after(in.readSized());
            }
        }
    }

    public boolean isDone() {
        return done;
    }

    public void advance(int maxRows) {
        List<byte[]> keys = store.keys(remaining, maxRows);
        ByteWriter scratch = new ByteWriter();
        for (byte[] key : keys) {
            view.emit(key, requireNonNull(store.get(scratch.clear().write(key))), EventClock.UNSET);
        }
        scratch.clear().writeUnsigned(edition);
        done = keys.size() < maxRows;
        if (!done) {
            byte[] last = keys.get(keys.size() - 1);
            remaining = remaining.after(last);
            scratch.writeSized(last);
        }
        store.put(placeKey, scratch.toArray());
    }
}
