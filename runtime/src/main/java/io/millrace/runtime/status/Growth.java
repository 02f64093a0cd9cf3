package io.millrace.runtime.status;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * When one partition was first seen to reach each of some offsets. This tells how long a record has waited without
 * trusting its timestamp, which is old in loaded history and up to the producer anyway. Thread-safe.
 */
final class Growth {
    private static final int MOST_SAMPLES = 64;

    /** Times by end offset. */
    private final TreeMap<Long, Long> samples = new TreeMap<>();

    synchronized void note(long end, long nowMillis) {
        if (!samples.isEmpty() && end < samples.firstKey()) {
            samples.clear(); // The topic was made anew.
        }
        samples.putIfAbsent(end, nowMillis);
        if (samples.size() > MOST_SAMPLES) {
            dropLeastTelling(nowMillis);
        }
    }

    /** Keeps the error a small share of the wait, however long that is. */
    private void dropLeastTelling(long nowMillis) {
        List<Map.Entry<Long, Long>> all = List.copyOf(samples.entrySet());
        long least = all.get(1).getKey();
        double leastGap = Double.MAX_VALUE;
        for (int i = 1; i < all.size() - 1; i++) {
            long later = all.get(i + 1).getValue();
            double gap = (later - all.get(i - 1).getValue()) / (nowMillis - later + 1.0);
            if (gap < leastGap) {
                leastGap = gap;
                least = all.get(i).getKey();
            }
        }
        samples.remove(least);
    }

    /** At least how long the record at this offset has been there; 0 if it has not been seen. */
    synchronized long waitedMillis(long offset, long nowMillis) {
        Map.Entry<Long, Long> first = samples.higherEntry(offset);
        return first == null ? 0 : Math.max(0, nowMillis - first.getValue());
    }
}
