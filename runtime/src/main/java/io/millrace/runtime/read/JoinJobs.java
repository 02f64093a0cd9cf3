package io.millrace.runtime.read;

import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.PlanNode;
import io.millrace.runtime.operator.CollectRows;
import io.millrace.runtime.operator.JoinFinite;
import io.millrace.runtime.operator.Operator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a join its right rows and then its left ones. If a side is a table that is joined on its key, the other side
 * is read first, and only the keys that it names are looked up, unless they turn out to be many.
 */
final class JoinJobs {
    private static final long MAX_WAITING_BYTES = 4 << 20;

    private final ComposedPull query;
    private final PullProgram.Pairing step;
    private final Job.Target target;
    private final JoinFinite join;

    /** Left rows that came before the right ones. */
    private final CollectRows waiting;

    private boolean rightAskedFor;
    private boolean rightHeld;

    JoinJobs(ComposedPull query, PullProgram.Pairing step, Job.Target target) {
        this.query = query;
        this.step = step;
        this.target = target;
        this.join = new JoinFinite(
                step.node(), TableScan.newContext(query.arguments), this::workOffBacklog, target.operator());
        this.waiting = new CollectRows(Collect.all(step.node().left()), join);
    }

    List<Job> all() {
        FiniteJoin node = step.node();
        WantedKeys ofLeft = node.kind().keepsLeft() ? null : WantedKeys.of(step.left(), node, true, query.arguments);
        WantedKeys ofRight =
                node.kind().keepsRight() ? null : WantedKeys.of(step.right(), node, false, query.arguments);
        boolean rightLeads = ofLeft != null && isFiltered(node.right()) && !isFiltered(node.left());
        List<Job> jobs = new ArrayList<>(ofRight == null || rightLeads ? rightFirst(ofLeft) : leftFirst(ofRight));
        jobs.add(query.stepwise(target, join::giveNextUnmatched));
        jobs.add(query.holding(() -> join.heldBytes() + waiting.heldBytes()));
        return jobs;
    }

    private void workOffBacklog() {
        query.interpose(List.of(query.stepwise(target, join::pairNext)));
    }

    private static boolean isFiltered(PlanNode side) {
        return side.walk().anyMatch(Filter.class::isInstance);
    }

    private List<Job> rightFirst(@Nullable WantedKeys ofLeft) {
        Job right = pour(step.right(), (row, before) -> {
            join.hold(row);
            if (ofLeft != null) {
                ofLeft.add(row);
            }
        });
        return List.of(right, query.later(() -> List.of(pour(ofLeft == null ? step.left() : ofLeft.read(), join))));
    }

    private List<Job> leftFirst(WantedKeys ofRight) {
        Job left = pour(step.left(), (row, before) -> {
            if (rightHeld) {
                join.accept(row, null);
                return;
            }
            waiting.accept(row, null);
            ofRight.add(row);
            if (!rightAskedFor && (ofRight.areTooMany() || waiting.heldBytes() > MAX_WAITING_BYTES)) {
                query.interpose(rightThenWaiting(step.right()));
            }
        });
        return List.of(left, query.later(() -> rightAskedFor ? List.of() : rightThenWaiting(ofRight.read())));
    }

    private List<Job> rightThenWaiting(PullProgram.Step right) {
        rightAskedFor = true;
        return List.of(
                pour(right, (row, before) -> join.hold(row)),
                query.stepwise(target, waiting::giveNext),
                Job.once(() -> rightHeld = true));
    }

    private Job pour(PullProgram.Step input, Operator into) {
        return query.job(input, new Job.Target(into, target.satisfied()));
    }
}
