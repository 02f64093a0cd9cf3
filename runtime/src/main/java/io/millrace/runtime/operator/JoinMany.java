package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Join;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.Condition;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Joins on any keys. A change to either table visits the other's rows with its join key, and emits what becomes of each
 * pair and of the padding. The rows of a stream on the left only visit, and are not stored.
 *
 * <p>One change may have millions of rows to visit. It then goes on in turns that keep their place in the store, and
 * later changes queue behind it.
 *
 * <pre>
 * store id                    both sides, as {@link MatchedRows}
 * store id + 1 | 0            ->  first in the queue | next to come | the first's matches so far | the last key it visited
 * store id + 1 | 1 | number   ->  a change: side | whether it deletes | event time | columns
 * </pre>
 */
final class JoinMany implements Backlog {
    private static final int ROWS_AT_ONCE = 256;
    private static final byte[] FROM_THE_START = {};

    private final Store store;
    private final int storeId;
    private final TaskContext context;
    private final MatchedRows left;
    private final MatchedRows right;
    private final boolean looksUp;
    private final Condition condition;
    private final Condition quietCondition;
    private final JoinedRows results;
    private final JoinedRows replaced;
    private final ResultChanges output;
    private final ByteWriter key = new ByteWriter();

    private long first;
    private long end;
    private long matches;
    private int spent;
    private byte[] lastKey = FROM_THE_START;

    JoinMany(Join node, int storeId, TaskContext context, Operator next) {
        Compilers compilers = Compilers.reportingTo(context.skips());
        this.store = context.store();
        this.storeId = storeId;
        this.context = context;
        this.left = new MatchedRows(node, true, store, storeId);
        this.right = new MatchedRows(node, false, store, storeId);
        this.looksUp = node.looksUp();
        this.condition = JoinedRows.condition(node, compilers.reporting());
        this.quietCondition = JoinedRows.condition(node, compilers.quiet());
        this.results = new JoinedRows(node);
        this.replaced = new JoinedRows(node);
        this.output = new ResultChanges(node.traits(), next);
        byte[] stored = store.get(lane(0));
        if (stored != null) {
            ByteReader in = new ByteReader().reset(stored);
            first = in.readUnsigned();
            end = in.readUnsigned();
            matches = in.readUnsigned();
            lastKey = in.readSized();
        }
    }

    Operator side(boolean isLeft) {
        MatchedRows own = isLeft ? left : right;
        Row delete = new Row(own.row.width());
        return (row, before) -> {
            if (looksUp && isLeft && row.isTombstone()) {
                context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to join");
                return;
            }
            if (before != null && (row.isTombstone() || !own.sameJoinKey(before, row))) {
                delete.copy(0, before, 0, before.width());
                delete.stamp(row.timeMillis(), true);
                take(own, delete);
            }
            if (before == null || !row.isTombstone()) {
                take(own, row);
            }
        };
    }

    private void take(MatchedRows own, Row change) {
        if (isBehind() || !proceed(own, change, ROWS_AT_ONCE)) {
            ByteWriter value = new ByteWriter()
                    .writeByte(own.isLeft ? 0 : 1)
                    .writeByte(change.isTombstone() ? 1 : 0)
                    .writeSigned(change.timeMillis());
            store.put(queued(end++), own.allColumns.write(change, value).toArray());
            savePlace();
        }
    }

    @Override
    public boolean isBehind() {
        return first < end;
    }

    @Override
    public boolean isFull() {
        return isBehind();
    }

    @Override
    public void catchUp(int budget) {
        if (!isBehind()) {
            return;
        }
        for (spent = 0; spent < budget && isBehind(); spent++) {
            ByteReader in = new ByteReader().reset(requireNonNull(store.get(queued(first))));
            MatchedRows own = in.readByte() == 0 ? left : right;
            boolean deletes = in.readByte() != 0;
            Row change = new Row(own.row.width());
            change.stamp(in.readSigned(), deletes);
            own.allColumns.read(in, change);
            if (proceed(own, change, ROWS_AT_ONCE)) {
                store.delete(queued(first++));
            }
        }
        savePlace();
    }

    /** Visits some more rows for a change, and returns whether that has completed it. */
    private boolean proceed(MatchedRows own, Row change, int limit) {
        boolean visitor = looksUp && own.isLeft;
        boolean keyless = own.joinKey.hasNull(change);
        Row old = visitor ? null : own.replacedBy(change);
        Row row = change.isTombstone() ? null : change;
        if ((keyless && !own.kept) || (old == null ? row == null : row != null && own.same(old, row))) {
            return true;
        }
        MatchedRows other = own.isLeft ? right : left;
        List<Map.Entry<byte[], byte[]>> found =
                keyless || (looksUp && !visitor) ? List.of() : other.candidates(own, change, lastKey, limit);
        Row padded = own.kept && own.matches == 0 ? old : null;
        for (Map.Entry<byte[], byte[]> entry : found) {
            visit(
                    own,
                    old,
                    row,
                    padded,
                    other.read(entry.getKey(), entry.getKey().length, entry.getValue()),
                    change.timeMillis());
        }
        spent += found.size();
        boolean done = found.size() < limit;
        if (done) {
            if (own.kept && matches == 0) {
                long time = change.timeMillis();
                output.change(
                        padded == null ? null : replaced.of(own.isLeft, padded, null, time),
                        row == null ? null : results.of(own.isLeft, row, null, time));
            } else if (visitor && matches == 0) {
                context.skips().filtered();
            }
            if (!visitor) {
                own.update(change, matches);
            }
            matches = 0;
        }
        lastKey = done ? FROM_THE_START : found.get(limit - 1).getKey();
        output.finish();
        return done;
    }

    /** Padding goes before the first match comes, and comes after the last has gone, since they may have one key. */
    private void visit(
            MatchedRows own, @Nullable Row old, @Nullable Row row, @Nullable Row padded, Row match, long changeMillis) {
        MatchedRows other = own.isLeft ? right : left;
        long time = looksUp ? changeMillis : Math.max(changeMillis, match.timeMillis());
        boolean was = old != null && quietCondition.test(replaced.of(own.isLeft, old, match, time));
        boolean is = row != null && condition.test(results.of(own.isLeft, row, match, time));
        if (is && matches++ == 0 && padded != null) {
            output.change(replaced.of(own.isLeft, padded, null, time), null);
        }
        if (other.kept && is && !was && other.matches == 0) {
            output.change(replaced.of(other.isLeft, match, null, time), null);
        }
        output.change(
                was && old != null ? replaced.of(own.isLeft, old, match, time) : null, is ? results.last() : null);
        if (other.kept && was != is) {
            other.update(match, other.matches + (is ? 1 : -1));
            if (was && other.matches == 1) {
                output.change(null, results.of(other.isLeft, match, null, time));
            }
        }
    }

    private void savePlace() {
        if (isBehind()) {
            store.put(
                    lane(0),
                    new ByteWriter()
                            .writeUnsigned(first)
                            .writeUnsigned(end)
                            .writeUnsigned(matches)
                            .writeSized(lastKey)
                            .toArray());
        } else {
            store.delete(lane(0));
        }
    }

    private ByteWriter queued(long number) {
        return RowCodec.writeLong(number, lane(1));
    }

    private ByteWriter lane(int lane) {
        return key.clear().writeByte(storeId + 1).writeByte(lane);
    }
}
