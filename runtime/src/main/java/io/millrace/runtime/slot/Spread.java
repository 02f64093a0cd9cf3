package io.millrace.runtime.slot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Shares slots among holders, which are nodes or one node's workers, in proportion to their capacity. What counts
 * first is that each stage's tasks are spread evenly, then that all tasks together are, then the slots themselves. A
 * slot moves only if that improves the spread, so a new holder costs about its own share in moves.
 */
final class Spread {
    static final int UNPLACED = -1;
    /** Marks a slot that is not to be shared among these holders. */
    static final int ELSEWHERE = -2;

    private static final long STAGE_WEIGHT = 1L << 34;
    private static final long TASK_WEIGHT = 1L << 12;

    /** The slots of a stage's tasks. */
    record Span(int base, int tasks, int slotCount) {}

    /** Says which holders are to be tried first for a slot. */
    interface Preference {
        boolean holds(int holder, int slot);
    }

    private final int[] holders;
    private final int[] capacities;
    private final int totalCapacity;
    private final List<Load> loads = new ArrayList<>();

    /** Something to be shared evenly, of which each slot has an amount. */
    private final class Load {
        final long weight;
        final int[] amounts;
        final long[] held = new long[capacities.length];
        long total;

        Load(long weight, int[] amounts) {
            this.weight = weight;
            this.amounts = amounts;
            for (int slot = 0; slot < amounts.length; slot++) {
                total += holders[slot] == ELSEWHERE ? 0 : amounts[slot];
                if (holders[slot] >= 0) {
                    held[holders[slot]] += amounts[slot];
                }
            }
        }

        /** Nothing while the holder has its fair share, rounded either way. */
        long penalty(int holder, long amount) {
            long least = total * capacities[holder] / totalCapacity;
            long most = (total * capacities[holder] + totalCapacity - 1) / totalCapacity;
            long off = Math.max(0, Math.max(least - amount, amount - most));
            return weight * off * off;
        }
    }

    private Spread(int[] holders, int[] capacities, List<Span> stages) {
        this.holders = holders;
        this.capacities = capacities;
        this.totalCapacity = Arrays.stream(capacities).sum();
        int[] allTasks = new int[holders.length];
        Map<Span, Integer> alike = new LinkedHashMap<>();
        stages.forEach(stage -> alike.merge(stage, 1, Integer::sum));
        alike.forEach((stage, count) -> {
            int[] tasks = new int[holders.length];
            for (int task = 0; task < stage.tasks(); task++) {
                int slot = (stage.base() + task) % stage.slotCount() % holders.length;
                tasks[slot]++;
                allTasks[slot] += count;
            }
            loads.add(new Load(STAGE_WEIGHT * count, tasks));
        });
        loads.add(new Load(TASK_WEIGHT, allTasks));
        loads.add(new Load(1, IntStream.range(0, holders.length).map(slot -> 1).toArray()));
    }

    /** Changes {@code holders}, which has each slot's holder so far. Those of no capacity must hold nothing. */
    static void even(int[] holders, int[] capacities, List<Span> stages, Preference preferred) {
        if (holders.length == 0 || Arrays.stream(capacities).sum() == 0) {
            return;
        }
        Spread spread = new Spread(holders, capacities, stages);
        List<Preference> rounds = List.of(preferred, (holder, slot) -> true);
        for (Preference among : rounds) {
            IntStream.range(0, holders.length)
                    .filter(slot -> holders[slot] == UNPLACED)
                    .forEach(slot -> spread.improve(slot, among));
        }
        // In this order any first few slots lie far apart, so that stages yet to be created find a good spread too.
        List<Integer> scattered = IntStream.range(0, holders.length)
                .filter(slot -> holders[slot] != ELSEWHERE)
                .boxed()
                .sorted(Comparator.comparing(Integer::reverse, Integer::compareUnsigned))
                .toList();
        // Those with too much give first. Otherwise one might give more than its share, and be paid back by another.
        for (long sacrifice : new long[] {-1, 0, Long.MAX_VALUE}) {
            for (Preference among : rounds) {
                for (boolean moved = true; moved; ) {
                    moved = false;
                    for (int slot : scattered) {
                        moved |= spread.cost(holders[slot], slot, -1) <= sacrifice && spread.improve(slot, among);
                    }
                }
            }
        }
    }

    private boolean improve(int slot, Preference among) {
        int from = holders[slot];
        int best = from;
        long bestCost = from == UNPLACED ? Long.MAX_VALUE : -cost(from, slot, -1);
        for (int holder = 0; holder < capacities.length; holder++) {
            if (holder != from && capacities[holder] > 0 && among.holds(holder, slot)) {
                long cost = cost(holder, slot, 1);
                best = cost < bestCost ? holder : best;
                bestCost = Math.min(cost, bestCost);
            }
        }
        if (best == from) {
            return false;
        }
        for (Load load : loads) {
            load.held[best] += load.amounts[slot];
            if (from != UNPLACED) {
                load.held[from] -= load.amounts[slot];
            }
        }
        holders[slot] = best;
        return true;
    }

    /** How much worse things get if a holder takes the slot (1) or gives it up (-1). */
    private long cost(int holder, int slot, int sign) {
        long cost = 0;
        for (Load load : loads) {
            if (load.amounts[slot] > 0) {
                long held = load.held[holder];
                cost += load.penalty(holder, held + (long) sign * load.amounts[slot]) - load.penalty(holder, held);
            }
        }
        return cost;
    }
}
