package io.millrace.planner.plan;

/**
 * A push or pull query. It runs on one node as one task that reads every partition, so it has no repartition and no
 * sink; the root's rows are the result.
 *
 * @param limit the most rows to return; {@code Long.MAX_VALUE} for no limit
 * @param mergesUpdates as in {@link StagedPlan}
 * @param idleMillis as in {@link StagedPlan}
 */
public record TransientPlan(
        Kind kind, PlanNode root, long limit, boolean mergesUpdates, Strictness strictness, long idleMillis) {
    public TransientPlan(Kind kind, PlanNode root, long limit, boolean mergesUpdates, Strictness strictness) {
        this(kind, root, limit, mergesUpdates, strictness, 0);
    }

    public enum Kind {
        /** Runs until its limit is reached or its client leaves. */
        PUSH,
        /** As a push query, but it also gives the records that have no value. */
        PRINT,
        /** Reads a stream, up to the offsets that were the newest when it started, and perhaps tables too. */
        STREAM_PULL,
        /** Reads no topic. */
        TABLE_PULL
    }

    /** The part of a pull query that reads one stream. */
    public TransientPlan history(PlanNode top) {
        return new TransientPlan(Kind.STREAM_PULL, top, Long.MAX_VALUE, true, strictness);
    }
}
