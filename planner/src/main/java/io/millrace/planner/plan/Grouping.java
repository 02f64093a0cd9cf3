package io.millrace.planner.plan;

import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;

/** A node that works on the rows of one group at a time, which must therefore meet in one task. */
public interface Grouping {
    PlanNode input();

    /** None for a single group of all rows. */
    List<Integer> groupBy();

    /** The input columns that it computes with. */
    BitSet reads();

    /** The same node over an input in which the columns that it reads have moved. */
    PlanNode rebound(PlanNode other, UnaryOperator<Integer> moved);

    /** Whether a row with a NULL grouping value is skipped instead of forming a group. */
    default boolean dropsNullKeys() {
        return false;
    }

    /** The input's placement, as far as it follows from the group. */
    default Partitioning placementByGroup(Traits input) {
        Partitioning placed = input.partitioning();
        return placed.isBy(groupBy()) ? placed : Partitioning.arbitrary(placed.partitions());
    }
}
