package io.millrace.planner.plan;

/**
 * Which bad input records stop a query instead of being skipped.
 *
 * @param unreadable one whose key or value cannot be decoded
 * @param untimed one whose TIMESTAMP column is NULL or unreadable, or that has no timestamp
 */
public record Strictness(boolean unreadable, boolean untimed) {
    public static final Strictness LENIENT = new Strictness(false, false);
}
