package io.millrace.runtime.cluster;

import io.millrace.planner.plan.Strictness;

/** Why a record, or one value in it, was left out. Checkpoints store the ordinals, so only add at the end. */
public enum SkipReason {
    UNREADABLE,
    BAD_TIMESTAMP,
    NULL_KEY,
    NULL_VALUE,
    LATE,
    FAILED_EXPRESSION;

    /** As a plan names it. */
    public Strictness.Fault fault() {
        return Strictness.Fault.valueOf(name());
    }
}
