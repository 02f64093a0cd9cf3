package io.millrace.planner.rule;

import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Union;
import java.util.Optional;
import java.util.stream.IntStream;

/** Stores a table's rows below an operator that must know which row a change replaces, or whose rows are pulled. */
final class MaterializeTables implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (!lacksReplacedRows(node)) {
            return Optional.empty();
        }
        return Optional.of(node.withInputs(IntStream.range(0, node.inputs().size())
                .mapToObj(side -> lacks(node, side)
                        ? stored(node.inputs().get(side), node instanceof Sink)
                        : node.inputs().get(side))
                .toList()));
    }

    static boolean lacksReplacedRows(PlanNode node) {
        return IntStream.range(0, node.inputs().size()).anyMatch(side -> lacks(node, side));
    }

    /** Whether a table's changes come without the rows that they replace. */
    static boolean forgetsRows(PlanNode node) {
        return node.traits().table() && needsStore(node, false);
    }

    private static boolean lacks(PlanNode node, int side) {
        PlanNode input = node.inputs().get(side);
        boolean undoes = node instanceof Join join
                ? join.method() == Join.Method.MANY
                        && !input.traits().key().containsAll(side == 0 ? join.leftKey() : join.rightKey())
                : (node instanceof Filter filter && !filter.blind())
                        || node instanceof Grouping
                        || node instanceof Changes
                        || node instanceof Sink;
        return undoes && input.traits().table() && needsStore(input, node instanceof Sink);
    }

    /** What is {@code pulled} must lie in one store, by its key. */
    private static boolean needsStore(PlanNode node, boolean pulled) {
        if (passesOn(node, pulled)) {
            return node.inputs().stream().anyMatch(input -> needsStore(input, pulled));
        }
        return node instanceof Scan
                || node instanceof Filter
                || node instanceof Union
                || (node instanceof Join join && (pulled || join.method() != Join.Method.MANY))
                || (pulled && node instanceof Numbered);
    }

    private static boolean passesOn(PlanNode node, boolean pulled) {
        return (node instanceof Filter filter && !filter.blind())
                || node instanceof Project
                || node instanceof Repartition
                || (!pulled && node instanceof Union);
    }

    private static PlanNode stored(PlanNode node, boolean pulled) {
        if (passesOn(node, pulled)) {
            return node.withInputs(
                    node.inputs().stream().map(input -> stored(input, pulled)).toList());
        }
        return needsStore(node, pulled) ? new Materialize(node) : node;
    }
}
