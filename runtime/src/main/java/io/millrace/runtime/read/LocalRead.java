package io.millrace.runtime.read;

import io.millrace.runtime.durable.LocalPosition;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.DiskView;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.StateException;
import io.millrace.runtime.state.StoreView;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.Checkpoint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a fragment over this node's copies of some partitions, a few entries at a time. All are read from one snapshot,
 * but for a lookup of one entry that is in memory, which needs none. Used by one thread at a time.
 */
final class LocalRead implements AutoCloseable {
    /** These partitions cannot be read here just now. Nothing of them has been. */
    static final class Refused extends Exception {
        private static final long serialVersionUID = 1L;

        final transient List<Integer> partitions;

        Refused(List<Integer> partitions) {
            super(null, null, false, false);
            this.partitions = partitions;
        }
    }

    private record Copy(int partition, StoreView state, long clockMillis) {}

    private final Fragment fragment;
    private final TableScan scan;
    private final Database.Snapshot snapshot;
    private final Deque<Copy> copies = new ArrayDeque<>();
    private @Nullable Deque<KeyRange> ranges;
    private byte[] after;
    private int budget;

    LocalRead(Demand demand, Bookmark from, Copies holdings) throws Refused {
        this.fragment = demand.fragment();
        this.after = from.after();
        this.scan = fragment.borrow(demand.arguments());
        // Taken before the snapshot and compared after it, so that the snapshot is of copies that were whole.
        List<@Nullable Object> permits = new ArrayList<>();
        from.partitions().forEach(partition -> permits.add(holdings.permit(fragment, partition)));
        this.snapshot = holdings.database().snapshot();
        try {
            List<Integer> refused = new ArrayList<>();
            for (int at = 0; at < permits.size(); at++) {
                int partition = from.partitions().get(at);
                Object permit = permits.get(at);
                boolean owned = permit != null && permit == holdings.permit(fragment, partition);
                if (!(owned || (demand.standbys() && holdings.hasStandby(fragment, partition)))
                        || !add(demand, partition, owned)) {
                    refused.add(partition);
                }
            }
            if (!refused.isEmpty()) {
                throw new Refused(refused);
            }
        } catch (Refused | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Returns whether the snapshot has a whole copy that is recent enough. */
    private boolean add(Demand demand, int partition, boolean owned) {
        DiskView state = snapshot.of(fragment.task(partition));
        if (owned && demand.floors().isEmpty() && !fragment.read.isWindowed()) {
            return copies.add(new Copy(partition, state, EventClock.UNSET));
        }
        LocalPosition position = LocalPosition.of(state);
        Checkpoint stored = position == null ? null : position.checkpoint();
        return stored != null
                && (demand.floors().isEmpty()
                        || Copies.progress(fragment, stored) >= demand.floors().get(partition))
                && copies.add(new Copy(partition, state, stored.clockMillis()));
    }

    /**
     * Does a whole lookup without waiting for the disk, if it can.
     *
     * @return false if it has given no row, and the lookup is to be done the slow way
     */
    static boolean tryAtOnce(Demand demand, List<Integer> partitions, Copies holdings, Consumer<Row> rows) {
        Fragment fragment = demand.fragment();
        if (!fragment.quick || !demand.floors().isEmpty()) {
            return false;
        }
        TableScan scan = fragment.borrow(demand.arguments());
        try {
            List<byte[]> found = new ArrayList<>(2);
            for (int partition : partitions) {
                TaskId task = fragment.task(partition);
                Object permit = holdings.permit(fragment, partition);
                if (permit == null
                        || !find(scan, partition, holdings.database().inMemory(task), found)
                        || permit != holdings.permit(fragment, partition)) {
                    return false;
                }
            }
            scan.sendTo(rows);
            for (int at = 0; at < found.size(); at += 2) {
                scan.view.emit(found.get(at), found.get(at + 1), EventClock.UNSET);
            }
            return true;
        } finally {
            fragment.giveBack(scan);
        }
    }

    /** Adds keys and their values in turn. */
    private static boolean find(TableScan scan, int partition, StoreView state, List<byte[]> found) {
        try {
            for (KeyRange range : scan.routes.ranges(partition, state)) {
                byte[] value = state.get(new ByteWriter().write(range.from()));
                if (value != null) {
                    found.add(range.from());
                    found.add(value);
                }
            }
            return true;
        } catch (StateException notInMemory) { // Any other failure comes again the slow way, and is reported then.
            return false;
        }
    }

    /** Reads about so many more entries, and stops early once {@code enough} holds. Returns what is left. */
    Bookmark advance(int entries, Consumer<Row> rows, BooleanSupplier enough) {
        scan.sendTo(rows);
        budget = entries;
        scan.step(() -> readBudget(enough));
        return new Bookmark(copies.stream().map(Copy::partition).toList(), after);
    }

    private void readBudget(BooleanSupplier enough) {
        while (budget > 0 && !copies.isEmpty() && !enough.getAsBoolean()) {
            Copy copy = copies.element();
            if (ranges == null) {
                ranges = new ArrayDeque<>(scan.routes.ranges(copy.partition(), copy.state()));
            }
            KeyRange range = ranges.peek();
            if (range == null) {
                copies.remove();
                ranges = null;
                after = Bookmark.START;
            } else if (read(copy, range, enough)) {
                ranges.remove();
            }
        }
    }

    /** Returns whether it came to the end of the range. */
    private boolean read(Copy copy, KeyRange whole, BooleanSupplier enough) {
        KeyRange range = Arrays.compareUnsigned(whole.from(), after) > 0 ? whole : whole.after(after);
        if (Arrays.compareUnsigned(range.from(), range.to()) >= 0) {
            return true;
        }
        if (range.isSingleKey()) {
            byte[] value = copy.state().get(new ByteWriter().write(range.from()));
            if (value != null) {
                scan.view.emit(range.from(), value, copy.clockMillis());
            }
            after = range.from();
            budget--;
            return true;
        }
        copy.state().scan(range, (key, value) -> {
            scan.view.emit(key, value, copy.clockMillis());
            after = key;
            budget = enough.getAsBoolean() ? 0 : budget - 1;
            return budget > 0;
        });
        return budget-- > 0;
    }

    @Override
    public void close() {
        snapshot.close();
        fragment.giveBack(scan);
    }
}
