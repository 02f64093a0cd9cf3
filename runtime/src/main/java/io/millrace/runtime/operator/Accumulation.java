package io.millrace.runtime.operator;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.Accumulator;
import io.millrace.runtime.expr.Accumulators;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Footprint;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate's calls taken together. A group's state is a row that starts with the calls' accumulator columns, then
 * has the group's event time; it is stored as just those. Where a group can empty, the number of its rows follows.
 */
final class Accumulation {
    private final Accumulator[] accumulators;

    /** Those that take each row. {@link ValueCounts} feeds the others. */
    private final Accumulator[] direct;

    private final int[] objectColumns;
    private final boolean countsRows;
    private final int timeColumn;
    private final RowCodec codec;
    private final ByteWriter out = new ByteWriter();
    private final ByteReader in = new ByteReader();

    Accumulation(Aggregate node) {
        List<SqlType> inputTypes = node.input().traits().types();
        List<SqlType> stateTypes = new ArrayList<>();
        accumulators = new Accumulator[node.calls().size()];
        for (int i = 0; i < accumulators.length; i++) {
            AggregateCall call = node.calls().get(i);
            accumulators[i] = Accumulators.create(call, inputTypes, stateTypes.size());
            stateTypes.addAll(call.stateTypes());
        }
        timeColumn = stateTypes.size();
        objectColumns = IntStream.range(0, timeColumn)
                .filter(column -> !Row.heldAsLong(stateTypes.get(column)))
                .toArray();
        countsRows =
                node.empty() == Aggregate.Empty.REMOVED && node.input().traits().table();
        stateTypes.addAll(Collections.nCopies(countsRows ? 2 : 1, SqlType.BIGINT));
        direct = IntStream.range(0, accumulators.length)
                .filter(i -> !node.calls().get(i).isCounted())
                .mapToObj(i -> accumulators[i])
                .toArray(Accumulator[]::new);
        codec = RowCodec.forValue(stateTypes, RowCodec.leading(stateTypes.size()));
    }

    int stateWidth() {
        return timeColumn + (countsRows ? 2 : 1);
    }

    /** Whether a state may take more than its columns do. */
    boolean holdsObjects() {
        return objectColumns.length > 0;
    }

    long objectBytes(Row state) {
        long bytes = 0;
        for (int column : objectColumns) {
            bytes += state.isNull(column) ? 0 : Footprint.of(state.getObject(column));
        }
        return bytes;
    }

    /** Whether the group is no row of the result. */
    boolean isEmpty(Row state) {
        return countsRows && state.getLong(timeColumn + 1) <= 0;
    }

    /** Whether nothing is lost by forgetting an empty group. Something is if a removal has overtaken its addition. */
    boolean isBlank(Row state) {
        Row blank = load(null, new Row(stateWidth()));
        touch(blank, timeMillis(state));
        return Arrays.equals(encode(blank), encode(state));
    }

    long timeMillis(Row state) {
        return state.getLong(timeColumn);
    }

    /** Sets the state to what was stored, or else to that of an empty group. */
    Row load(byte @Nullable [] stored, Row state) {
        if (stored != null) {
            codec.read(in.reset(stored), state);
            return state;
        }
        for (Accumulator accumulator : accumulators) {
            accumulator.initialize(state);
        }
        state.setLong(timeColumn, EventClock.UNSET);
        if (countsRows) {
            state.setLong(timeColumn + 1, 0);
        }
        return state;
    }

    byte[] encode(Row state) {
        return codec.write(state, out.clear()).toArray();
    }

    void add(Row state, Row input) {
        for (Accumulator accumulator : direct) {
            accumulator.add(state, input);
        }
        count(state, 1);
        touch(state, input.timeMillis());
    }

    void retract(Row state, Row input, long timeMillis) {
        for (Accumulator accumulator : direct) {
            accumulator.retract(state, input);
        }
        count(state, -1);
        touch(state, timeMillis);
    }

    /** Takes in the accumulators that start at column {@code first} of {@code later}. */
    void merge(Row state, Row later, int first, long timeMillis) {
        for (Accumulator accumulator : accumulators) {
            accumulator.merge(state, later, first);
        }
        touch(state, timeMillis);
    }

    private void count(Row state, int rows) {
        if (countsRows) {
            state.setLong(timeColumn + 1, state.getLong(timeColumn + 1) + rows);
        }
    }

    void touch(Row state, long timeMillis) {
        state.setLong(timeColumn, Math.max(timeMillis, timeMillis(state)));
    }

    /** Writes the calls' results from column {@code first} on, and gives the row the group's time. */
    Row results(Row state, Row output, int first) {
        for (int i = 0; i < accumulators.length; i++) {
            accumulators[i].result(state, output, first + i);
        }
        output.stamp(timeMillis(state), false);
        return output;
    }

    /** Like {@link #results}, but writes the accumulators themselves. */
    Row partials(Row state, Row output, int first) {
        output.copy(first, state, 0, timeColumn);
        output.stamp(timeMillis(state), false);
        return output;
    }
}
