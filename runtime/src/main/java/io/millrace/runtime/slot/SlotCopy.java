package io.millrace.runtime.slot;

/**
 * What a node has of a slot's state.
 *
 * @param stored whether it has any
 * @param lag how many changelog offsets it would have to replay in order to run the slot
 */
public record SlotCopy(boolean stored, long lag) {
    /** The lag of a node that is still starting. */
    public static final long UNKNOWN = Long.MAX_VALUE >> 16;
    /** A replay of this many takes a fraction of a second. */
    static final long WARM_LAG = 50_000;

    public static final SlotCopy NOT_NEEDED = new SlotCopy(false, 0);

    public SlotCopy plus(SlotCopy other) {
        return new SlotCopy(stored || other.stored, Math.min(UNKNOWN, lag + other.lag));
    }
}
