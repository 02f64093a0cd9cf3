package io.millrace.planner.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.List;
import org.junit.jupiter.api.Test;

class MergeProjectionsTest {
    private static final Expr FIRST = new ColumnRef(0, SqlType.INTEGER);
    private static final Expr SECOND = new ColumnRef(1, SqlType.INTEGER);
    private static final PlanNode LEAF = new Receive(
            0,
            new Traits(
                    List.of(new Column("A", SqlType.INTEGER), new Column("B", SqlType.INTEGER)),
                    List.of(),
                    false,
                    Partitioning.arbitrary(1)));
    /** The second column, then the first divided by the second. */
    private static final Project INNER = project(LEAF, List.of(), SECOND, divide(FIRST, SECOND));

    @Test
    void copiesAreLookedThrough() {
        assertThat(new MergeProjections().apply(project(INNER, List.of(), SECOND, divide(FIRST, FIRST))))
                .contains(project(LEAF, List.of(), divide(FIRST, SECOND), divide(SECOND, SECOND)));
    }

    @Test
    void aFailureStaysInItsOwnColumn() {
        assertThat(new MergeProjections().apply(project(INNER, List.of(), FIRST, new Expr.IsNull(SECOND))))
                .isEmpty();
    }

    @Test
    void nothingIsComputedTwice() {
        assertThat(new MergeProjections().apply(project(INNER, List.of(), SECOND, SECOND)))
                .isEmpty();
    }

    @Test
    void aComputedValueDoesNotBecomeAKey() {
        assertThat(new MergeProjections().apply(project(INNER, List.of(0), SECOND, FIRST)))
                .isEmpty();
    }

    private static Project project(PlanNode input, List<Integer> key, Expr x, Expr y) {
        return new Project(input, List.of(x, y), List.of("X", "Y"), key);
    }

    private static Expr divide(Expr left, Expr right) {
        return new Expr.Arithmetic(Expr.Arithmetic.Operator.DIVIDE, left, right, SqlType.INTEGER, true);
    }
}
