package io.millrace.planner.rule;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.Script;
import io.millrace.planner.analyze.Scans;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.type.SqlType;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanCheckerTest {
    private final Script script = Script.shop();
    private final Scan orders = Scans.declaredColumns(script.source("ORDERS"), 4);
    private final Scan shops = Scans.declaredColumns(script.source("SHOPS"), 4);

    @Test
    void aColumnOfTheWrongTypeIsCaught() {
        assertThatThrownBy(() -> PlanChecker.check(new Filter(orders, new ColumnRef(0, SqlType.BOOLEAN)), true))
                .hasMessage("a Filter does not fit the columns of its input");
    }

    @Test
    void aFilterOverAnUnstoredTableIsCaught() {
        assertThatThrownBy(() -> PlanChecker.check(new Filter(shops, Expr.Literal.TRUE), true))
                .hasMessage("a Filter cannot tell which row a change replaces");
    }

    @Test
    void aJoinOfRowsThatLieApartIsCaught() {
        assertThatThrownBy(() -> PlanChecker.check(
                        new Join(
                                orders,
                                shops,
                                List.of(1),
                                List.of(0),
                                Join.Kind.INNER,
                                null,
                                Join.Strategy.ofLookup(Join.Method.LOOKUP, Join.Supply.IN_STEP)),
                        true))
                .hasMessage("the input of a Join is wrongly partitioned");
    }
}
