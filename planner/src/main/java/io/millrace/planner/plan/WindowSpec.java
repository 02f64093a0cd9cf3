package io.millrace.planner.plan;

/**
 * The windows of an aggregate, with every default filled in.
 *
 * @param sizeMillis the length of a window, or the gap that ends a session
 * @param advanceMillis the distance between starts; equal to the size unless hopping
 * @param emitFinal whether a window is emitted once, when it closes, instead of at every change
 * @param processingTime whether a row falls in windows by the wall clock when it is processed
 */
public record WindowSpec(
        Kind kind,
        long sizeMillis,
        long advanceMillis,
        long graceMillis,
        long retentionMillis,
        boolean emitFinal,
        boolean processingTime) {
    public enum Kind {
        TUMBLING,
        HOPPING,
        SESSION
    }
}
