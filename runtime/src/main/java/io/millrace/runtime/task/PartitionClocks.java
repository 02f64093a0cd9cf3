package io.millrace.runtime.task;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.operator.Origin;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Event time for a task that reads all partitions of a stream, kept as the tasks of a persistent query would keep it
 * between them: a row is late only by its own partition's time, and windows close by the slowest partition that is not
 * idle.
 */
final class PartitionClocks {
    private static final long IDLE_MILLIS = 5_000;

    private final Origin origin;
    private final EventClock slowest;

    /** By partition: the latest time among its rows that reached a window, and that or a later one it has adopted. */
    private final long[] own;

    private final long[] announced;

    /** The partitions that have had such a row since the latest time of all was noted. */
    private final BitSet active = new BitSet();

    private long notedMillis = EventClock.UNSET;
    private long notedAtMillis;

    private PartitionClocks(int partitions, Origin origin) {
        this.origin = origin;
        slowest = new EventClock(false, EventClock.UNSET, origin);
        own = new long[partitions];
        Arrays.fill(own, EventClock.UNSET);
        announced = own.clone();
    }

    /** Null unless the plan's time is that of one stream, its first scan, and that has several partitions. */
    static @Nullable PartitionClocks of(PlanNode root, Function<Scan, List<Long>> offsets, Origin origin) {
        List<PlanNode> scans = new Stage(root).leaves();
        int partitions = offsets.apply((Scan) scans.get(0)).size();
        boolean oneStream = !scans.get(0).traits().table()
                && scans.stream().skip(1).allMatch(scan -> scan.traits().table());
        return oneStream && partitions > 1 ? new PartitionClocks(partitions, origin) : null;
    }

    EventClock slowest() {
        return slowest;
    }

    /** Wraps the operator that takes the stream's rows. */
    Operator before(Operator next) {
        return (row, before) -> {
            int partition = origin.partition.partition();
            long seen = slowest.rowsSeen();
            origin.streamTimeMillis = Math.max(own[partition], row.timeMillis());
            next.accept(row, before);
            if (slowest.rowsSeen() != seen) {
                active.set(partition);
                own[partition] = Math.max(own[partition], row.timeMillis());
                announce(partition, own[partition]);
            }
        };
    }

    /** A partition that has been quiet for a while adopts the time that the others had reached when that began. */
    void passIdle(long steadyMillis, long wallMillis) {
        boolean waiting = notedMillis > slowest.nowMillis();
        if (waiting && steadyMillis - notedAtMillis < IDLE_MILLIS) {
            return;
        }
        long latest = EventClock.UNSET;
        for (int partition = 0; partition < own.length; partition++) {
            if (waiting && !active.get(partition)) {
                announce(partition, notedMillis);
            }
            if (own[partition] <= wallMillis + EventClock.MAX_FUTURE_MILLIS) {
                latest = Math.max(latest, own[partition]);
            }
        }
        active.clear();
        notedMillis = latest;
        notedAtMillis = steadyMillis;
    }

    private void announce(int partition, long millis) {
        boolean wasSlowest = announced[partition] <= slowest.nowMillis();
        announced[partition] = Math.max(announced[partition], millis);
        if (wasSlowest) {
            long least = Long.MAX_VALUE;
            for (long each : announced) {
                least = Math.min(least, each);
            }
            slowest.advanceTo(least);
        }
    }
}
