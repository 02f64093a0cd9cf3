package io.millrace.planner.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The part of a plan between repartitions. It runs as one task per partition.
 *
 * @param root a {@link Repartition} or, in the last stage, a {@link Sink}. A query that only keeps a declared table
 *     readable has one stage: a {@link Materialize} of a {@link Scan} with the columns of a {@link TableRead}
 *     except ROWTIME
 */
public record Stage(PlanNode root) {
    /** The number of tasks, which is the partition count of every input. */
    public int partitions() {
        return leaves().get(0).traits().partitioning().partitions();
    }

    /** The scans and receives, left to right. */
    public List<PlanNode> leaves() {
        return root.walk().filter(node -> node.inputs().isEmpty()).toList();
    }

    /**
     * The nodes that keep state, inputs first. Their state is named by their position here, so adding or removing
     * filters and projections leaves it in place.
     */
    public List<PlanNode> statefulNodes() {
        List<PlanNode> nodes =
                new ArrayList<>(root.walk().filter(Stage::keepsState).toList());
        Collections.reverse(nodes);
        return nodes;
    }

    /** Whether its state needs a changelog. A table that is only kept readable restores from its own topic. */
    public boolean needsChangelog() {
        return !(root instanceof Materialize) && root.walk().anyMatch(Stage::keepsState);
    }

    private static boolean keepsState(PlanNode node) {
        return node instanceof Aggregate aggregate
                ? aggregate.phase() != Aggregate.Phase.PARTIAL
                : node instanceof Grouping
                        || node instanceof Join
                        || node instanceof ForeignKeyStep
                        || node instanceof Await
                        || node instanceof Materialize;
    }
}
