package io.millrace.runtime.engine;

import io.millrace.runtime.cluster.Deployment;
import java.math.BigInteger;
import java.util.Collection;

/** Counts the tasks in each slot, to place new stages where there are fewest. */
final class SlotLoad {
    private final int[] tasks;

    SlotLoad(int slots, Collection<Deployment> deployments) {
        tasks = new int[slots];
        for (Deployment deployment : deployments) {
            for (int stage = 0; stage < deployment.stages().size(); stage++) {
                add(
                        deployment.stages().get(stage).slotBase(),
                        deployment.plan().stages().get(stage).partitions());
            }
        }
    }

    /**
     * Chooses the base of a stage and counts its tasks in. Bases are multiples of the partition count, modulo the
     * slots, so that two readers of one partition tend to meet on one worker and share its fetches.
     */
    int place(int partitions) {
        int step = BigInteger.valueOf(partitions)
                .gcd(BigInteger.valueOf(tasks.length))
                .intValue();
        int best = 0;
        for (int base = step; base < tasks.length; base += step) {
            if (neighbours(base, partitions) < neighbours(best, partitions)) {
                best = base;
            }
        }
        add(best, partitions);
        return best;
    }

    /** Whole rounds over all slots weigh the same from any base, so only the rest counts. */
    private long neighbours(int base, int partitions) {
        long sum = 0;
        for (int partition = 0; partition < partitions % tasks.length; partition++) {
            sum += tasks[(base + partition) % tasks.length];
        }
        return sum;
    }

    private void add(int base, int partitions) {
        for (int partition = 0; partition < partitions; partition++) {
            tasks[(base + partition) % tasks.length]++;
        }
    }
}
