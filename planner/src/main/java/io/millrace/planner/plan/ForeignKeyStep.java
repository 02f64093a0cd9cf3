package io.millrace.planner.plan;

import java.util.List;

/**
 * A third of a foreign-key {@link Join}. Between the steps flow messages, which are append-only rows that end with two
 * more columns: what happened to a left row, and that row's version.
 *
 * @param foreignKey the columns that refer to the right table. The left columns come first in every step
 * @param rightKey where the right table's key lies in an answer, and in the result
 * @param outer whether a left row without a match is kept
 * @param repeatsDeletes as in {@link Join}
 */
public record ForeignKeyStep(
        Step step,
        List<PlanNode> inputs,
        List<Integer> foreignKey,
        List<Integer> rightKey,
        boolean outer,
        boolean repeatsDeletes,
        Traits traits)
        implements PlanNode {

    public enum Step {
        /** Turns the changes of the left table into messages for the foreign keys that a row has and had. */
        SUBSCRIBE,
        /** Takes those and the right table. Adds the right row to each message, and sends more when it changes. */
        ANSWER,
        /** Turns the answers for each left key, in whatever order they come, into the changes of a table. */
        SETTLE
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new ForeignKeyStep(step, List.copyOf(inputs), foreignKey, rightKey, outer, repeatsDeletes, traits);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.foreignKeyStep(this);
    }
}
