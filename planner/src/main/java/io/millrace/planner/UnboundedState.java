package io.millrace.planner;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.Union;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Finds the state of a plan that grows for as long as its streams go on, and says how to bound it. */
final class UnboundedState {
    private static final String TTL = "WITH (TTL='30 DAYS')";

    private final List<Stage> stages;
    private final List<String> findings = new ArrayList<>();

    private UnboundedState(List<Stage> stages) {
        this.stages = stages;
    }

    /** Lines to follow the drawing of a plan; none if all its state is bounded by time or by the size of its tables. */
    static String in(List<Stage> stages) {
        UnboundedState state = new UnboundedState(stages);
        state.visit(stages.get(stages.size() - 1).root(), false);
        return state.findings.isEmpty()
                ? ""
                : state.findings.stream()
                        .distinct()
                        .collect(Collectors.joining("", "State that grows without bound:\n", ""));
    }

    /** {@code kept} says whether a later step stores the node's rows until they are deleted. */
    private void visit(PlanNode node, boolean kept) {
        boolean passes = node instanceof Filter
                || node instanceof Project
                || node instanceof Repartition
                || node instanceof Union
                || node instanceof Receive;
        boolean keeps = passes ? kept : !(node instanceof Sink || node.goesByTime());
        (node instanceof Receive receive ? List.of(stages.get(receive.stage()).root()) : node.inputs())
                .forEach(input -> visit(input, keeps));
        boolean ofStream =
                node instanceof Grouping grouping && !grouping.input().traits().table();
        if (node instanceof Aggregate groups && groups.phase() != Aggregate.Phase.PARTIAL) {
            if (groups.window() != null && kept) {
                note(node, "has each of its windows kept by a later step", TTL);
            } else if (groups.window() == null
                    && ofStream
                    && groups.ttlMillis() == 0
                    && !groups.groupBy().isEmpty()) {
                note(node, "keeps each group that it has ever seen", "a WINDOW, or " + TTL);
            }
            if (groups.window() == null && ofStream && groups.calls().stream().anyMatch(AggregateCall::isCounted)) {
                note(node, "keeps each distinct value of a group", "a WINDOW, or the estimate COUNT_DISTINCT");
            }
        } else if (node instanceof Rank rank
                && ofStream
                && rank.ttlMillis() == 0
                && !rank.groupBy().isEmpty()) {
            note(node, "keeps each partition that it has ever seen", TTL);
        } else if (node instanceof Over over
                && ofStream
                && over.ttlMillis() == 0
                && !(over.appends() && over.groupBy().isEmpty())) {
            note(node, over.appends() ? "keeps each partition that it has ever seen" : "keeps every row", TTL);
        } else if (node instanceof Join join
                && join.within() != null
                && join.within().isUnbounded()) {
            note(node, "keeps every row of both streams", "WITHIN, a range of event time in ON, or " + TTL);
        } else if (node instanceof Numbered && kept) {
            note(node, "has every row of the stream kept by a later step", TTL);
        } else if (node instanceof Scan scan
                && scan.traits().table()
                && scan.layout().window() != null
                && kept) {
            note(
                    node,
                    "has each of its windows kept by a later step",
                    TTL + " in a query that reads only tables, or declare the table with one");
        }
    }

    private void note(PlanNode node, String growth, String remedy) {
        findings.add("  " + PlanDrawing.line(node) + "\n    It " + growth + ". To bound it, use " + remedy + ".\n");
    }
}
