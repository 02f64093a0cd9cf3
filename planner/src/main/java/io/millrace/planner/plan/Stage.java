package io.millrace.planner.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

    /** For each leaf, whether a join wants all that it has before any row of a stream. */
    public List<Boolean> leavesReadFirst() {
        Set<PlanNode> first = Collections.newSetFromMap(new IdentityHashMap<>());
        supplied(supply -> supply != Join.Supply.IN_STEP).forEach(table -> first.addAll(table.leaves()));
        return leaves().stream().map(first::contains).toList();
    }

    /** Whether the rows of those leaves pass a step that may hold its results back. */
    public boolean computesTableReadFirst() {
        return supplied(supply -> supply == Join.Supply.FIRST)
                .flatMap(table -> table.statefulNodes().stream())
                .anyMatch(node -> !(node instanceof Materialize));
    }

    /** Whether rows may wait for a future on their way to a join with a table. */
    public boolean awaitsBeforeTableJoin() {
        return root.walk()
                .filter(node ->
                        node instanceof Join join && join.right().traits().table())
                .flatMap(PlanNode::walk)
                .anyMatch(Await.class::isInstance);
    }

    /** For each leaf, the partition that a task reads: its own, but for the scans of a copied table, which take one each. */
    public List<Integer> partitionsRead(int task) {
        IdentityHashMap<PlanNode, Integer> copied = new IdentityHashMap<>();
        supplied(supply -> supply == Join.Supply.COPIED)
                .map(Stage::leaves)
                .forEach(scans -> IntStream.range(0, scans.size())
                        .forEach(partition -> copied.put(scans.get(partition), partition)));
        return leaves().stream().map(leaf -> copied.getOrDefault(leaf, task)).toList();
    }

    public boolean isCopied(int leaf) {
        return partitionsRead(-1).get(leaf) >= 0;
    }

    private Stream<Stage> supplied(Predicate<Join.Supply> how) {
        return root.walk()
                .flatMap(node -> node instanceof Join join && how.test(join.supply())
                        ? Stream.of(new Stage(join.right()))
                        : Stream.empty());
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
