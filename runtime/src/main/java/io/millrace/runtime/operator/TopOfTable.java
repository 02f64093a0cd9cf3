package io.millrace.runtime.operator;

import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps every row of a table in order, so that when one of the first goes, the next is at hand. */
final class TopOfTable extends TopRows {
    private static final int TOUCHED_GROUP_BYTES = 96;

    private final SortedRows rows;
    private final KeyTable keys = new KeyTable();
    private final List<Touched> touched = new ArrayList<>();
    private final ByteWriter key = new ByteWriter();

    private static final class Touched {
        long timeMillis;

        /** No row that was added in this epoch sorts before it. */
        byte @Nullable [] least;

        void lowerTo(ByteWriter sorted) {
            if (least == null
                    || Arrays.compareUnsigned(sorted.array(), 0, sorted.length(), least, 0, least.length) < 0) {
                least = sorted.toArray();
            }
        }
    }

    private record Ranked(byte[] key, int rowStart, long rank) {}

    TopOfTable(Rank node, int storeId, TaskContext context, Operator next) {
        super(node, storeId, context, next);
        Traits input = node.input().traits();
        this.rows =
                new SortedRows(context.store(), storeId + 1, group, order, input.types(), SortedRows.keyFirst(input));
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (before != null) {
            rows.add(before, -1);
            touch(before, row.timeMillis());
        }
        if (!row.isTombstone()) {
            touch(row, row.timeMillis()).lowerTo(rows.add(row, 1));
        }
    }

    private Touched touch(Row row, long timeMillis) {
        int number = keys.intern(group.write(row, key.clear()));
        if (number == touched.size()) {
            touched.add(new Touched());
        }
        Touched changes = touched.get(number);
        changes.timeMillis = Math.max(changes.timeMillis, timeMillis);
        return changes;
    }

    @Override
    public void flush() {
        for (int number = 0; number < touched.size(); number++) {
            context.origin().clear();
            select(keys.copyTo(number, key.clear()));
            rank(touched.get(number));
        }
        keys.clear();
        touched.clear();
    }

    private void rank(Touched changes) {
        // Starting at the first row that can be there passes over those that were deleted before it.
        Row first = emittedAt(1);
        if (first != null) {
            changes.lowerTo(rows.firstPeer(first));
        }
        if (changes.least == null) {
            return;
        }
        Ranks ranks = new Ranks();
        List<Ranked> top = new ArrayList<>();
        rows.scan(
                rows.groupOf(output).startingAt(changes.least),
                (found, rowStart) -> ranks.admit(Arrays.copyOf(found, rowStart))
                        && top.add(new Ranked(found, rowStart, ranks.rank)));
        long place = 0;
        for (Ranked ranked : top) {
            rows.read(ranked.key(), ranked.rowStart(), output);
            emit(++place, ranked.rank(), changes.timeMillis);
        }
        cutAfter(place, changes.timeMillis);
    }

    @Override
    public long heldBytes() {
        return keys.sizeBytes() + (long) touched.size() * TOUCHED_GROUP_BYTES;
    }
}
