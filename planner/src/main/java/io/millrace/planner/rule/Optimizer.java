package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.plan.TableRead;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Takes a relational tree to the plan that runs. */
public final class Optimizer {
    /** Each takes two of the values of the byte that starts a task's keys. */
    private static final int MAX_STATEFUL_STEPS = 120;

    private Optimizer() {}

    /** For a query that runs as one task for each partition. */
    public static StagedPlan staged(PlanNode root, boolean mergesUpdates) {
        PlanNode plan = new AddRepartitions().everywhere(prepare(root));
        if (mergesUpdates) {
            plan = new AggregateBeforeRepartition().everywhere(plan);
        }
        plan = new CopyGlobalTables().everywhere(finish(plan, true));
        List<Stage> stages = new ArrayList<>();
        stages.add(new Stage(cut(plan, stages)));
        stages.forEach(stage -> requireRoom(stage.root()));
        return new StagedPlan(List.copyOf(stages), mergesUpdates);
    }

    /** For a query that runs as one task over every partition. */
    public static PlanNode local(PlanNode root) {
        return requireRoom(finish(prepare(root), false));
    }

    /**
     * For a query that reads what there is now, as much of it as can be on the nodes that hold it.
     *
     * @param narrowing is given each read of a table, and the condition on its rows if there is one
     */
    public static PlanNode pull(PlanNode root, BiFunction<TableRead, @Nullable Expr, TableRead> narrowing) {
        PlanNode gathered =
                new AddGathers().everywhere(narrow(new PushIntoFiniteJoins().everywhere(root), null, narrowing));
        return finish(new TopBeforeGather().everywhere(new AggregateBeforeRepartition().everywhere(gathered)), false);
    }

    private static PlanNode narrow(
            PlanNode node, @Nullable Expr above, BiFunction<TableRead, @Nullable Expr, TableRead> narrowing) {
        Expr condition = node instanceof Filter filter ? filter.condition() : null;
        return node instanceof TableRead read
                ? narrowing.apply(read, above)
                : node.withInputs(node.inputs().stream()
                        .map(input -> narrow(input, condition, narrowing))
                        .toList());
    }

    private static PlanNode prepare(PlanNode root) {
        return new MaterializeTables().everywhere(new PushFilters().everywhere(AwaitFutures.in(root)));
    }

    private static PlanNode finish(PlanNode plan, boolean partitioned) {
        PlanNode pruned = PruneColumns.apply(plan);
        PlanChecker.check(pruned, partitioned);
        // Merging moves no row, but a projection may then name another copy of the column that its rows are placed by.
        PlanNode tidy = new RemoveIdentityProjections().everywhere(new MergeProjections().everywhere(pruned));
        PlanChecker.checkRows(tidy);
        return new SplitForeignKeyJoins(partitioned).everywhere(tidy);
    }

    private static PlanNode requireRoom(PlanNode stage) {
        if (new Stage(stage).statefulNodes().size() > MAX_STATEFUL_STEPS) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because("a query can have %d steps that keep state between two repartitions", MAX_STATEFUL_STEPS)
                    .hint("Keep a part of it with CREATE ... AS SELECT, and read that.");
        }
        return stage;
    }

    /** Moves each repartition, with all below it, to a stage of its own. */
    private static PlanNode cut(PlanNode node, List<Stage> senders) {
        List<PlanNode> inputs = new ArrayList<>();
        for (PlanNode input : node.inputs()) {
            inputs.add(cut(input, senders));
        }
        PlanNode rest = node.withInputs(inputs);
        if (!(rest instanceof Repartition)) {
            return rest;
        }
        senders.add(new Stage(rest));
        return new Receive(senders.size() - 1, rest.traits());
    }
}
