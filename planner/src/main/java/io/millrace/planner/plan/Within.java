package io.millrace.planner.plan;

/**
 * How near in time the rows of two streams must be to match, with every default filled in. A left row at t matches
 * right rows from t - before to t + after, both inclusive.
 *
 * @param graceMillis how long after the end of its span a row without a match is padded
 * @param retentionMillis how long a row can be matched; longer than either bound plus the grace
 */
public record Within(long beforeMillis, long afterMillis, long graceMillis, long retentionMillis, Padding padding) {
    /** Longer than any time that a user can give, with room to add several to a timestamp. */
    public static final long FOR_EVER = Long.MAX_VALUE / 4;

    /** For an inner join whose rows match at any distance up to this. */
    public static Within upTo(long millis) {
        return new Within(millis, millis, 0, millis + 1, Padding.AFTER_GRACE);
    }

    public boolean isUnbounded() {
        return retentionMillis >= FOR_EVER;
    }

    /** When an outer join emits a row that has no match yet. */
    public enum Padding {
        /** As it arrives. A later match adds a second row. */
        AT_ONCE,
        /** After the grace period; but as it arrives, if its span has ended by then. */
        AFTER_GRACE_UNLESS_LATE,
        AFTER_GRACE
    }
}
