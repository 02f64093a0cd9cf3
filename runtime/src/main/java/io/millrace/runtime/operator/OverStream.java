package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Over;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Window functions that look back along a stream in order of time. A row that is older than the last of its group
 * would change results that have been emitted, so it is late.
 *
 * <pre>
 * store id     | group               ->  the state of the {@link Frames} | rows so far | the last one's time
 * store id + 1 | 02 | group | place  ->  the columns that the calls read, while a frame may need them
 * </pre>
 */
final class OverStream implements Operator {
    private static final int HISTORY = 2;

    private final int storeId;
    private final TaskContext context;
    private final Store store;
    private final Frames frames;
    private final Expiry expiry;
    private final RowCodec group;
    private final RowCodec stateCodec;
    private final RowCodec rowCodec;
    private final int inputWidth;
    private final int sizeColumn;
    private final Row state;
    private final Row earlier;
    private final Row output;
    private final Operator next;
    private final LongFunction<Row> history = this::rowAt;
    private final ByteWriter groupKey = new ByteWriter();
    private final ByteWriter rowKey = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();

    OverStream(Over node, int storeId, TaskContext context, Operator next) {
        List<SqlType> types = node.input().traits().types();
        this.storeId = storeId;
        this.context = context;
        this.store = context.store();
        this.frames = new Frames(node);
        this.expiry = new Expiry(store, storeId + 1, node.ttlMillis(), this::expire);
        List<SqlType> stateTypes = new ArrayList<>(frames.stateTypes());
        this.sizeColumn = stateTypes.size();
        stateTypes.addAll(List.of(SqlType.BIGINT, SqlType.BIGINT));
        this.group = RowCodec.forKey(types, node.groupBy());
        this.stateCodec = RowCodec.forValue(stateTypes, RowCodec.leading(stateTypes.size()));
        this.rowCodec = RowCodec.forValue(types, node.reads().stream().boxed().toList());
        this.inputWidth = types.size();
        this.state = new Row(stateTypes.size());
        this.earlier = new Row(inputWidth);
        this.output = new Row(node.traits().schema().size());
        this.next = next;
    }

    @Override
    public List<Timers> timers() {
        return expiry.timers();
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value for a window function");
            return;
        }
        long time = row.timeMillis();
        group.write(row, groupKey.clear().writeByte(storeId));
        if (expiry.hasLapsed(groupKey, time)) {
            forget();
        }
        load();
        long lastMillis = state.getLong(sizeColumn + 1);
        if (time < lastMillis) {
            context.skips()
                    .skipped(
                            SkipReason.LATE,
                            () ->
                                    "its time is %s, and OVER has passed on a row of %s in its partition; see GRACE_PERIOD"
                                            .formatted(Instant.ofEpochMilli(time), Instant.ofEpochMilli(lastMillis)));
            return;
        }
        long place = state.getLong(sizeColumn);
        long kept = frames.firstNeeded(state);
        output.copy(0, row, 0, inputWidth);
        output.stamp(time, false);
        frames.moveTo(state, output, place, place + 1, history);
        long needed = frames.firstNeeded(state);
        drop(kept, Math.min(needed, place));
        if (needed <= place) {
            store.put(keyAt(place), rowCodec.write(row, value.clear()).toArray());
        }
        state.setLong(sizeColumn, place + 1);
        state.setLong(sizeColumn + 1, time);
        store.put(groupKey, stateCodec.write(state, value.clear()).toArray());
        expiry.touch(groupKey, time);
        next.accept(output, null);
    }

    private void load() {
        byte[] stored = store.get(groupKey);
        if (stored != null) {
            stateCodec.read(in.reset(stored), state);
        } else {
            frames.initialize(state);
            state.setLong(sizeColumn, 0);
            state.setLong(sizeColumn + 1, EventClock.UNSET);
        }
    }

    private Row rowAt(long place) {
        if (place == state.getLong(sizeColumn)) {
            return output;
        }
        rowCodec.read(in.reset(requireNonNull(store.get(keyAt(place)))), earlier);
        return earlier;
    }

    private ByteWriter keyAt(long place) {
        rowKey.clear().writeByte(storeId + 1).writeByte(HISTORY).write(groupKey.array(), 1, groupKey.length() - 1);
        return RowCodec.writeLong(place, rowKey);
    }

    private int drop(long from, long to) {
        for (long place = from; place < to; place++) {
            store.delete(keyAt(place));
        }
        return (int) (to - from);
    }

    private int expire(byte[] key, long timeMillis) {
        groupKey.clear().write(key);
        return forget();
    }

    private int forget() {
        load();
        store.delete(groupKey);
        return drop(frames.firstNeeded(state), state.getLong(sizeColumn));
    }
}
