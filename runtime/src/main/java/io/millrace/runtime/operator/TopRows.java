package io.millrace.runtime.operator;

import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of each group, as a table by group and place. A group that an epoch touches is ranked once, when the
 * epoch ends, from rows that {@link TopOfStream} or {@link TopOfTable} puts in order.
 */
abstract class TopRows implements Operator {
    final Rank node;
    final TaskContext context;
    final RowCodec group;
    final SortOrder order;
    final int inputWidth;

    /** Its group columns say which group the methods below work on. */
    final Row output;

    private final EmittedRows emitted;
    private final boolean keyedByPlace;

    TopRows(Rank node, int storeId, TaskContext context, Operator next) {
        Traits traits = node.traits();
        this.node = node;
        this.context = context;
        this.group = RowCodec.forKey(traits.types(), node.groupBy());
        this.order = new SortOrder(traits.types(), node.orderBy());
        this.inputWidth = node.input().traits().schema().size();
        this.output = new Row(traits.schema().size());
        this.emitted = new EmittedRows(traits, storeId, context.store(), next);
        this.keyedByPlace = traits.key().size() > node.groupBy().size();
    }

    /** Numbers rows that come in order. */
    final class Ranks {
        private byte[] last = {};
        private long dense;
        long place;
        long rank;

        /** Counts the row with this sort key, unless it is past the limit. */
        boolean admit(byte[] sortKey) {
            boolean tied = place > 0 && Arrays.equals(sortKey, last);
            if (isFull() && !(tied && node.numbering() != Rank.Numbering.ROW_NUMBER)) {
                return false;
            }
            last = sortKey;
            place++;
            dense += tied ? 0 : 1;
            rank = switch (node.numbering()) {
                case ROW_NUMBER -> place;
                case RANK -> tied ? rank : place;
                case DENSE_RANK -> dense;
            };
            return true;
        }

        /** Whether only a tie could still be admitted. */
        boolean isFull() {
            return (node.numbering() == Rank.Numbering.DENSE_RANK ? dense : place) >= node.limit();
        }
    }

    /** Makes the group with this key the one in hand. */
    final void select(ByteWriter groupKey) {
        group.read(new ByteReader().reset(groupKey.array(), 0, groupKey.length()), output);
    }

    /** The row that was last emitted for a place, valid until the next call. */
    final @Nullable Row emittedAt(long place) {
        output.setLong(output.width() - 1, place);
        return place > 1 && !keyedByPlace ? null : emitted.find(output);
    }

    /** Emits the input columns in {@link #output}, unless they and their rank are at this place already. */
    final void emit(long place, long rank, long timeMillis) {
        output.setLong(output.width() - 1, place);
        output.setLong(inputWidth, rank);
        output.stamp(timeMillis, false);
        emitted.put(output);
    }

    /** Deletes the rows after a place, and returns how many there were. */
    final int cutAfter(long last, long timeMillis) {
        int deleted = 0;
        while (emittedAt(last + deleted + 1) != null && emitted.delete(output, timeMillis)) {
            deleted++;
        }
        return deleted;
    }
}
