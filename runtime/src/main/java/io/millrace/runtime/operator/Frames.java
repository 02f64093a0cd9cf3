package io.millrace.runtime.operator;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.plan.Over;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.Accumulator;
import io.millrace.runtime.expr.Accumulators;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * The calls of an {@link Over}, each with a frame that slides along a group's rows. Rows enter and leave its
 * accumulator one by one. One that cannot take a row back starts again from the frame's first, if that row mattered.
 *
 * <p>Each call's columns in the state are the place of the first row that it holds, the place after the last, and
 * its accumulator.
 */
final class Frames {
    private final Over.Frame[] frames;
    private final Accumulator[] accumulators;
    private final boolean[] retracts;
    private final int[] offsets;
    private final SortOrder order;
    private final int firstResult;
    private final List<SqlType> stateTypes = new ArrayList<>();

    Frames(Over node) {
        List<SqlType> types = node.input().traits().types();
        int count = node.calls().size();
        frames = new Over.Frame[count];
        accumulators = new Accumulator[count];
        retracts = new boolean[count];
        offsets = new int[count];
        for (int i = 0; i < count; i++) {
            AggregateCall call = node.calls().get(i).aggregate();
            frames[i] = node.calls().get(i).frame();
            // A list takes back the last of equal values, and a frame loses the first.
            retracts[i] = call.retracts() && call.type().kind() != SqlType.Kind.ARRAY;
            offsets[i] = stateTypes.size();
            stateTypes.addAll(List.of(SqlType.BIGINT, SqlType.BIGINT));
            accumulators[i] = Accumulators.create(call, types, stateTypes.size());
            stateTypes.addAll(call.stateTypes());
        }
        order = new SortOrder(types, node.orderBy());
        firstResult = types.size();
    }

    List<SqlType> stateTypes() {
        return List.copyOf(stateTypes);
    }

    void initialize(Row state) {
        for (int i = 0; i < frames.length; i++) {
            state.setLong(offsets[i], 0);
            state.setLong(offsets[i] + 1, 0);
            accumulators[i].initialize(state);
        }
    }

    /**
     * Moves the frames forward to the row at a place, and writes their results into it.
     *
     * @param rows gives the row at each place below {@code size}, valid until it is next asked
     */
    void moveTo(Row state, Row current, long place, long size, LongFunction<Row> rows) {
        for (int i = 0; i < frames.length; i++) {
            Over.Frame frame = frames[i];
            long from = state.getLong(offsets[i]);
            long to = state.getLong(offsets[i] + 1);
            long start = from;
            while (start < size && side(frame, frame.start(), start, current, place, rows) < 0) {
                start++;
            }
            long end = Math.max(to, start);
            while (end < size && side(frame, frame.end(), end, current, place, rows) <= 0) {
                end++;
            }
            if (from < start && (to <= start || !takeOut(i, state, from, start, rows))) {
                accumulators[i].initialize(state);
                to = start;
            }
            for (; to < end; to++) {
                accumulators[i].add(state, rows.apply(to));
            }
            state.setLong(offsets[i], start);
            state.setLong(offsets[i] + 1, end);
            accumulators[i].result(state, current, firstResult + i);
        }
    }

    /** Whether the row at {@code other} is before, at or after a bound of the current row's frame. */
    private int side(Over.Frame frame, long bound, long other, Row current, long place, LongFunction<Row> rows) {
        if (Math.abs(bound) == Over.Frame.UNBOUNDED) {
            return -Long.signum(bound);
        }
        return frame.range() ? order.compare(rows.apply(other), current, bound) : Long.compare(other - place, bound);
    }

    private boolean takeOut(int call, Row state, long from, long to, LongFunction<Row> rows) {
        for (long place = from; place < to; place++) {
            if (retracts[call]) {
                accumulators[call].retract(state, rows.apply(place));
            } else if (!accumulators[call].ignores(state, rows.apply(place))) {
                return false;
            }
        }
        return true;
    }

    /** The place of the first row that may be asked for again. */
    long firstNeeded(Row state) {
        long first = Long.MAX_VALUE;
        for (int i = 0; i < frames.length; i++) {
            first = Math.min(first, state.getLong(offsets[i] + (frames[i].start() == -Over.Frame.UNBOUNDED ? 1 : 0)));
        }
        return first;
    }

    /** Whether some frame of {@code anchor} reaches as far as a row that is this many places after it, or before. */
    boolean reaches(Row anchor, Row row, long places) {
        for (Over.Frame frame : frames) {
            long bound = places < 0 ? frame.start() : frame.end();
            int side = side(frame, bound, places, anchor, 0, unused -> row);
            if (places < 0 ? side >= 0 : side <= 0) {
                return true;
            }
        }
        return false;
    }
}
