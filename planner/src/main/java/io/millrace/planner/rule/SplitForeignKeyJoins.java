package io.millrace.planner.rule;

import io.millrace.planner.plan.ForeignKeyStep;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes three steps of a foreign-key join: left rows go to the partition of the right row they refer to, and the
 * results come back by the left key. It runs last, when the columns are settled.
 *
 * @param partitioned whether the plan runs as one task for each partition
 */
record SplitForeignKeyJoins(boolean partitioned) implements Rule {
    private static final List<Column> MESSAGE =
            List.of(new Column("$EVENT", SqlType.INTEGER), new Column("$VERSION", SqlType.BIGINT));

    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (!(node instanceof Join join) || join.method() != Join.Method.FOREIGN_KEY) {
            return Optional.empty();
        }
        Traits result = join.traits();
        PlanNode right = join.right();
        PlanNode subscriptions =
                step(ForeignKeyStep.Step.SUBSCRIBE, join, messages(join.left().traits(), join.left()), join.left());
        if (partitioned) {
            right = AddRepartitions.hashed(AddRepartitions.predictable(right, join.rightKey()), join.rightKey());
            subscriptions = AddRepartitions.placedLike(right, join.rightKey(), subscriptions, join.leftKey());
            right = AddRepartitions.verified(right);
        }
        PlanNode answers = step(ForeignKeyStep.Step.ANSWER, join, messages(result, right), subscriptions, right);
        if (partitioned) {
            answers = AddRepartitions.placed(answers, result.partitioning());
        }
        return Optional.of(step(ForeignKeyStep.Step.SETTLE, join, result, answers));
    }

    private static PlanNode step(ForeignKeyStep.Step step, Join join, Traits traits, PlanNode... inputs) {
        int leftWidth = join.left().traits().schema().size();
        List<Integer> rightKey =
                join.rightKey().stream().map(column -> leftWidth + column).toList();
        return new ForeignKeyStep(
                step,
                List.of(inputs),
                join.leftKey(),
                rightKey,
                join.kind().keepsLeft(),
                join.repeatsDeletes(),
                traits);
    }

    /** Of messages about the rows, sent by the tasks that read {@code sender}. */
    private static Traits messages(Traits rows, PlanNode sender) {
        return new Traits(
                Stream.concat(rows.schema().stream(), MESSAGE.stream()).toList(),
                rows.key(),
                false,
                Partitioning.arbitrary(sender.traits().partitioning().partitions()));
    }
}
