package io.millrace.runtime.operator;

import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.SortKey;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * No row of a stream goes away, so the emitted rows are all the state there is. Of rows that tie for a ROW_NUMBER the
 * first to arrive wins, or the last if the order ends with DESC.
 */
final class TopOfStream extends TopRows {
    private static final int OVERHEAD_BYTES = 96;

    /** Beyond any place. */
    private static final long NEWCOMERS = 1L << 40;

    /** {@code tie} breaks ties. For a row that was emitted before, it is its place. */
    private record Entry(byte[] sortKey, long tie, byte[] columns) {}

    private static final Comparator<Entry> IN_ORDER =
            Comparator.comparing(Entry::sortKey, Arrays::compareUnsigned).thenComparingLong(Entry::tie);

    /** A group's emitted rows, and this epoch's contenders. */
    private static final class Contest {
        final List<Entry> entries = new ArrayList<>(2);
        int ranked;
        long changedMillis = EventClock.UNSET;

        /** The sort key of the last row, if there is no room after it. */
        byte @Nullable [] cutoff;
    }

    private final boolean latestWins;
    private final boolean admitsTies;
    private final RowCodec columns;
    private final Expiry expiry;
    private final KeyTable keys = new KeyTable();
    private final List<Contest> contests = new ArrayList<>();
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter scratch = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private long arrivals;
    private long heldBytes;

    TopOfStream(Rank node, int storeId, TaskContext context, Operator next) {
        super(node, storeId, context, next);
        List<SortKey> orderBy = node.orderBy();
        boolean numbers = node.numbering() == Rank.Numbering.ROW_NUMBER;
        this.latestWins =
                numbers && !orderBy.isEmpty() && orderBy.get(orderBy.size() - 1).descending();
        this.admitsTies = latestWins || !numbers;
        this.columns = RowCodec.forValue(node.traits().types(), RowCodec.leading(inputWidth));
        this.expiry = new Expiry(context.store(), storeId + 1, node.ttlMillis(), this::forget);
    }

    @Override
    public List<Timers> timers() {
        return expiry.timers();
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to rank");
            return;
        }
        context.clock().observe(row);
        int number = keys.intern(group.write(row, key.clear()));
        if (number == contests.size()) {
            contests.add(load());
        }
        if (expiry.hasLapsed(key, context.clock().completeUpTo(row))) {
            contests.set(number, new Contest());
        }
        expiry.touch(key, row.timeMillis());
        Contest contest = contests.get(number);
        order.write(row, scratch.clear());
        byte[] cutoff = contest.cutoff;
        int side = cutoff == null
                ? -1
                : Arrays.compareUnsigned(scratch.array(), 0, scratch.length(), cutoff, 0, cutoff.length);
        if (side < 0 || (side == 0 && admitsTies)) {
            arrivals++;
            enter(contest, row, latestWins ? -arrivals : NEWCOMERS + arrivals);
            contest.changedMillis = Math.max(contest.changedMillis, row.timeMillis());
            if (contest.entries.size() >= 2 * contest.ranked) {
                trim(contest);
            }
        }
    }

    private Contest load() {
        Contest contest = new Contest();
        heldBytes += OVERHEAD_BYTES;
        select(key);
        for (Row row = emittedAt(1); row != null; row = emittedAt(contest.entries.size() + 1L)) {
            order.write(row, scratch.clear());
            enter(contest, row, contest.entries.size() + 1L);
        }
        trim(contest);
        return contest;
    }

    /** The row's sort key is in {@link #scratch}. */
    private void enter(Contest contest, Row row, long tie) {
        Entry entry = new Entry(
                scratch.toArray(), tie, columns.write(row, scratch.clear()).toArray());
        contest.entries.add(entry);
        heldBytes += footprint(entry);
    }

    private static long footprint(Entry entry) {
        return OVERHEAD_BYTES + entry.sortKey().length + 3L * entry.columns().length;
    }

    private void trim(Contest contest) {
        List<Entry> entries = contest.entries;
        entries.sort(IN_ORDER);
        Ranks ranks = new Ranks();
        int kept = 0;
        while (kept < entries.size() && ranks.admit(entries.get(kept).sortKey())) {
            kept++;
        }
        while (entries.size() > kept) {
            heldBytes -= footprint(entries.remove(entries.size() - 1));
        }
        contest.ranked = kept;
        contest.cutoff = ranks.isFull() ? entries.get(kept - 1).sortKey() : null;
    }

    @Override
    public void flush() {
        for (Contest contest : contests) {
            if (contest.changedMillis != EventClock.UNSET) {
                context.origin().clear();
                publish(contest);
            }
        }
        keys.clear();
        contests.clear();
        heldBytes = 0;
    }

    private void publish(Contest contest) {
        contest.entries.sort(IN_ORDER);
        Ranks ranks = new Ranks();
        boolean changed = false;
        for (Entry entry : contest.entries) {
            if (!ranks.admit(entry.sortKey())) {
                break;
            }
            changed |= entry.tie() != ranks.place;
            if (changed) {
                columns.read(in.reset(entry.columns()), output);
                emit(ranks.place, ranks.rank, contest.changedMillis);
            }
        }
        if (changed) {
            cutAfter(ranks.place, contest.changedMillis);
        }
    }

    private int forget(byte[] groupKey, long timeMillis) {
        select(key.clear().write(groupKey));
        return cutAfter(0, timeMillis);
    }

    @Override
    public long heldBytes() {
        return keys.sizeBytes() + heldBytes;
    }
}
