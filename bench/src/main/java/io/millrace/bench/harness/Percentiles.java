package io.millrace.bench.harness;

import java.util.Arrays;

/** Many durations, of which the middle and the tail are wanted. Not thread-safe. */
public final class Percentiles {
    private long[] nanos = new long[1024];
    private int count;

    public void add(long durationNanos) {
        if (count == nanos.length) {
            nanos = Arrays.copyOf(nanos, 2 * count);
        }
        nanos[count++] = durationNanos;
    }

    public int count() {
        return count;
    }

    /** The least duration that this share of them do not exceed. */
    public double millis(double share) {
        Arrays.sort(nanos, 0, count);
        return nanos[(int) Math.ceil(share * count) - 1] / 1e6;
    }
}
