package io.millrace.runtime.operator;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Clustering;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.StoreView;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an aggregate's groups are keyed in the store. The values are those of {@link Accumulation}.
 *
 * <pre>
 * no window          store id | grouping columns
 * tumbling, hopping  store id | segment | grouping columns | start
 * session            store id | grouping columns | ~start         (newest first; the end is the group's time)
 * </pre>
 *
 * A segment holds the windows that start within half the retention. So one key's windows are found with a few seeks,
 * and expired ones lie together, without an index by time.
 */
final class GroupLayout implements StoredTable {
    private static final long MIN_SEGMENT_MILLIS = 60_000;

    private final int storeId;
    private final @Nullable WindowSpec window;
    private final boolean segmented;
    private final long segmentMillis;
    private final int groupWidth;
    private final RowCodec inputGroup;
    private final RowCodec outputGroup;
    private final Accumulation accumulation;
    private final ByteWriter key = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final Row state;
    private final Row output;

    GroupLayout(Aggregate node, int storeId) {
        this.storeId = storeId;
        this.window = node.window();
        this.segmented = window != null && window.kind() != WindowSpec.Kind.SESSION;
        this.segmentMillis = Math.max(MIN_SEGMENT_MILLIS, window == null ? 0 : window.retentionMillis() / 2);
        this.groupWidth = node.groupBy().size();
        this.inputGroup = RowCodec.forKey(node.input().traits().types(), node.groupBy());
        this.outputGroup = RowCodec.forKey(node.traits().types(), RowCodec.leading(groupWidth));
        this.accumulation = new Accumulation(node);
        this.state = new Row(accumulation.stateWidth());
        this.output = new Row(node.traits().schema().size());
    }

    Accumulation accumulation() {
        return accumulation;
    }

    /** How many of the output's columns are its key. */
    int keyWidth() {
        return window == null ? groupWidth : groupWidth + 2;
    }

    boolean hasNullKey(Row input) {
        return inputGroup.hasNull(input);
    }

    /** The key of an input row's group, valid until the next call. The start is ignored without a window. */
    ByteWriter key(Row input, long startMillis) {
        inputGroup.write(input, prefix(startMillis / segmentMillis));
        return window == null ? key : RowCodec.writeLong(segmented ? startMillis : ~startMillis, key);
    }

    /** The sessions of an input row's group that start no later than a time, newest first. */
    KeyRange sessionsUpTo(Row input, long maxStartMillis) {
        KeyRange all = KeyRange.prefixedBy(inputGroup.write(input, prefix(0)));
        return all.startingAt(key(input, maxStartMillis).toArray());
    }

    /** Puts the sessions of one group in one cluster. */
    Clustering sessionsByGroup() {
        return new Clustering(prefix(0), outputGroup, groupWidth);
    }

    long segmentOf(long startMillis) {
        return startMillis / segmentMillis;
    }

    /** The start of the first window after a segment. */
    long segmentEndMillis(long segment) {
        return EventClock.plus(segment * segmentMillis, segmentMillis);
    }

    KeyRange segment(long segment) {
        return KeyRange.prefixedBy(prefix(segment));
    }

    /** What the keys in a segment start with, valid until the next call. */
    ByteWriter prefix(long segment) {
        key.clear().writeByte(storeId);
        return segmented ? RowCodec.writeLong(segment, key) : key;
    }

    /** Sets the key columns of an output row, and returns the window's start. */
    long readKey(byte[] storedKey, Row groupState, Row into) {
        in.reset(storedKey, 1, storedKey.length - 1);
        if (segmented) {
            RowCodec.readLong(in);
        }
        outputGroup.read(in, into);
        if (window == null) {
            return 0;
        }
        long start = segmented ? RowCodec.readLong(in) : ~RowCodec.readLong(in);
        long end = segmented ? EventClock.plus(start, window.sizeMillis()) : accumulation.timeMillis(groupState);
        into.setLong(groupWidth, start);
        into.setLong(groupWidth + 1, end);
        return start;
    }

    /** The output row for a stored entry, valid until the next call; null for an empty group. */
    @Nullable
    Row result(byte[] storedKey, byte[] storedValue) {
        readKey(storedKey, accumulation.load(storedValue, state), output);
        return accumulation.isEmpty(state) ? null : accumulation.results(state, output, keyWidth());
    }

    @Override
    public @Nullable Row read(byte[] storedKey, byte[] storedValue, long clockMillis) {
        Row row = result(storedKey, storedValue);
        if (window == null || row == null) {
            return row;
        }
        long newest = segmented ? clockMillis - clockMillis % window.advanceMillis() : clockMillis;
        long own = row.getLong(segmented ? groupWidth : groupWidth + 1);
        return EventClock.plus(own, window.retentionMillis()) > newest ? row : null;
    }

    @Override
    public List<KeyRange> ranges(StoreView stored, @Nullable Row group, long minWindowStart, long maxWindowStart) {
        if (!segmented) {
            if (group == null) {
                return List.of(KeyRange.prefixedBy(prefix(0)));
            }
            outputGroup.write(group, prefix(0));
            return List.of(window == null ? KeyRange.only(key) : KeyRange.prefixedBy(key));
        }
        List<KeyRange> ranges = new ArrayList<>();
        KeyRange all = KeyRange.prefixedBy(key.clear().writeByte(storeId));
        byte[] next = stored.firstKey(
                all.startingAt(segment(segmentOf(Math.max(0, minWindowStart))).from()));
        while (next != null) {
            long segment = RowCodec.readLong(in.reset(next, 1, next.length - 1));
            if (segment > segmentOf(maxWindowStart)) {
                break;
            }
            ranges.add(group == null ? segment(segment) : windowsOf(group, segment, minWindowStart, maxWindowStart));
            next = stored.firstKey(all.startingAt(segment(segment).to()));
        }
        return ranges;
    }

    private KeyRange windowsOf(Row group, long segment, long minStart, long maxStart) {
        byte[] from = RowCodec.writeLong(minStart, outputGroup.write(group, prefix(segment)))
                .toArray();
        return KeyRange.only(RowCodec.writeLong(maxStart, outputGroup.write(group, prefix(segment))))
                .startingAt(from);
    }
}
