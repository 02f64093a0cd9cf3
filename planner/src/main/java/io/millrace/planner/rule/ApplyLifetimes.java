package io.millrace.planner.rule;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Scan;

/**
 * Gives a query's time to live to the state that would otherwise grow for ever, and its grace period to the steps that
 * put rows in order of time.
 *
 * <p>State is bounded where it starts: at the first stateful step over a stream, whose deletes then empty the later
 * ones. A query that reads no stream has its tables bounded instead. Those that a stream is joined to are left whole.
 */
public record ApplyLifetimes(long ttlMillis, long graceMillis) {
    public PlanNode apply(PlanNode root) {
        boolean onlyTables = root.walk().allMatch(node -> node.traits().table());
        return ttlMillis == 0 && graceMillis == 0 ? root : rewritten(root, onlyTables);
    }

    private PlanNode rewritten(PlanNode original, boolean onlyTables) {
        if (original instanceof Materialize declared && declared.ttlMillis() > 0 && declared.input() instanceof Scan) {
            return onlyTables && ttlMillis > 0 && ttlMillis < declared.ttlMillis()
                    ? new Materialize(declared.input(), ttlMillis)
                    : declared;
        }
        PlanNode node = original.withInputs(original.inputs().stream()
                .map(input -> rewritten(input, onlyTables))
                .toList());
        if (node instanceof Scan) {
            return onlyTables ? expiring(node) : node;
        }
        if (node instanceof Join join) {
            return join.withTtl(ttlMillis);
        }
        if (node instanceof Numbered) {
            return expiring(node);
        }
        if (!(node instanceof Grouping grouping) || grouping.input().traits().table()) {
            return node;
        }
        if (node instanceof Rank rank) {
            return new Rank(
                    rank.input(),
                    rank.groupBy(),
                    rank.orderBy(),
                    rank.numbering(),
                    rank.limit(),
                    rank.appends(),
                    rank.hasOwnClock() ? graceMillis : 0,
                    ttlMillis);
        }
        if (node instanceof Over over) {
            return new Over(
                    over.input(),
                    over.groupBy(),
                    over.orderBy(),
                    over.calls(),
                    over.appends(),
                    over.appends() ? graceMillis : 0,
                    ttlMillis);
        }
        Aggregate groups = (Aggregate) node;
        if (groups.window() != null) {
            return expiring(groups);
        }
        return groups.empty() == Aggregate.Empty.SEEDED
                ? groups
                : new Aggregate(
                        groups.input(),
                        groups.groupBy(),
                        null,
                        groups.calls(),
                        groups.phase(),
                        groups.dropsNullKeys(),
                        groups.empty(),
                        null,
                        ttlMillis);
    }

    private PlanNode expiring(PlanNode table) {
        return ttlMillis == 0 ? table : new Materialize(table, ttlMillis);
    }
}
