package io.millrace.runtime.operator;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.function.CoreAggregate;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.SortKey;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.Accumulator;
import io.millrace.runtime.expr.Accumulators;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How often each value occurs in a group, for the calls that have DISTINCT or cannot take a row back. The values lie in
 * order, so when a MIN goes the next is one seek away. Calls with the same argument share an entry. Counts are signed,
 * so a removal may overtake its addition; for a stream they stop at 1.
 *
 * <pre>store id | 02 | the group's key | argument | sort key  ->  a count for each call | the value, for a table</pre>
 */
final class ValueCounts {
    private static final int LANE = 2;
    private static final int NO_FILTER = -1;

    private record Call(
            Accumulator accumulator,
            int filter,
            AggregateCall.@Nullable Refold refold,
            boolean eachOnce,
            boolean extreme) {
        boolean takes(Row row) {
            return filter == NO_FILTER || (!row.isNull(filter) && row.getLong(filter) != 0);
        }
    }

    private record Argument(int number, int column, SortOrder order, RowCodec value, List<Call> calls) {}

    private final Store store;
    private final int storeId;
    private final boolean overTable;
    private final List<Argument> arguments;
    private final long[] counts;
    private final Row folded;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();

    ValueCounts(Aggregate node, int storeId, Store store) {
        Traits input = node.input().traits();
        List<SqlType> types = input.types();
        this.store = store;
        this.storeId = storeId;
        this.overTable = input.table();
        this.counts = new long[node.calls().size()];
        this.folded = new Row(types.size());
        Map<Integer, Argument> byColumn = new LinkedHashMap<>();
        int offset = 0;
        for (AggregateCall call : node.calls()) {
            if (call.isCounted()) {
                int number = byColumn.size();
                Argument argument = byColumn.computeIfAbsent(
                        call.arguments().get(0),
                        column -> new Argument(
                                number,
                                column,
                                new SortOrder(types, List.of(new SortKey(column, false, true))),
                                RowCodec.forValue(types, List.of(column)),
                                new ArrayList<>()));
                argument.calls()
                        .add(new Call(
                                Accumulators.create(call.plain(), types, offset),
                                call.filtered() ? call.arguments().get(1) : NO_FILTER,
                                call.refold(),
                                call.distinct() != AggregateCall.Distinct.NO,
                                CoreAggregate.named(call.function()).isPresent()));
            }
            offset += call.stateTypes().size();
        }
        this.arguments = List.copyOf(byColumn.values());
    }

    /** Adds a row to a group with a weight of 1, or takes it out with -1. */
    void add(ByteWriter groupKey, Row state, Row row, int weight) {
        for (Argument argument : arguments) {
            List<Call> calls = argument.calls();
            byte[] stored =
                    store.get(argument.order().write(row, prefix(groupKey).writeUnsigned(argument.number())));
            if (stored != null) {
                in.reset(stored);
            }
            boolean changed = false;
            boolean present = false;
            value.clear();
            for (int i = 0; i < calls.size(); i++) {
                counts[i] = stored == null ? 0 : in.readSigned();
                boolean counted = calls.get(i).takes(row) && (overTable || counts[i] == 0);
                long count = counted ? counts[i] + weight : counts[i];
                value.writeSigned(count);
                changed |= counted;
                present |= count != 0;
            }
            if (!changed) {
                continue;
            }
            if (present) {
                store.put(key, (overTable ? argument.value().write(row, value) : value).toArray());
            } else {
                store.delete(key);
            }
            for (int i = 0; i < calls.size(); i++) {
                if (counts[i] == (weight > 0 ? 0 : 1) && calls.get(i).takes(row)) {
                    follow(argument, i, groupKey, state, row, weight > 0);
                }
            }
        }
    }

    /** A value has come to a call, or gone from it. */
    private void follow(Argument argument, int index, ByteWriter groupKey, Row state, Row row, boolean came) {
        Call call = argument.calls().get(index);
        AggregateCall.Refold refold = call.refold();
        if (refold != null && !call.extreme()) {
            return;
        }
        if (came) {
            call.accumulator().add(state, row);
        } else if (refold == null) {
            call.accumulator().retract(state, row);
        } else if (!call.accumulator().ignores(state, row)) {
            // Nothing was beyond the value that went, so the seek passes over what was deleted there.
            KeyRange all = valuesOf(argument, groupKey);
            byte[] gone = argument.order().write(row, key).toArray();
            refold(argument, index, refold, refold.greatest() ? all.backFrom(gone) : all.after(gone), state);
        }
    }

    /** Brings the calls that list values up to date, which costs as much as their results are long. */
    void finish(ByteWriter groupKey, Row state) {
        for (Argument argument : arguments) {
            for (int i = 0; i < argument.calls().size(); i++) {
                AggregateCall.Refold refold = argument.calls().get(i).refold();
                if (refold != null && !argument.calls().get(i).extreme()) {
                    KeyRange all = valuesOf(argument, groupKey);
                    refold(argument, i, refold, refold.greatest() ? all.backFrom(all.to()) : all, state);
                }
            }
        }
    }

    private void refold(Argument argument, int index, AggregateCall.Refold refold, KeyRange values, Row state) {
        Call call = argument.calls().get(index);
        call.accumulator().initialize(state);
        int[] room = {refold.limit()};
        store.scan(values, (found, entry) -> {
            in.reset(entry);
            long count = 0;
            for (int i = 0; i < argument.calls().size(); i++) {
                long read = in.readSigned();
                count = i == index ? read : count;
            }
            argument.value().read(in, folded);
            long copies = Math.min(count, call.eachOnce() ? 1 : room[0]);
            for (long copy = 0; copy < copies; copy++) {
                call.accumulator().add(state, folded);
                room[0] -= folded.isNull(argument.column()) ? 0 : 1;
            }
            return room[0] > 0;
        });
    }

    private KeyRange valuesOf(Argument argument, ByteWriter groupKey) {
        return KeyRange.prefixedBy(prefix(groupKey).writeUnsigned(argument.number()));
    }

    /** The counts of all the groups whose keys start so. */
    KeyRange under(ByteWriter groupKey) {
        return KeyRange.prefixedBy(prefix(groupKey));
    }

    private ByteWriter prefix(ByteWriter groupKey) {
        return key.clear().writeByte(storeId).writeByte(LANE).write(groupKey.array(), 1, groupKey.length() - 1);
    }
}
