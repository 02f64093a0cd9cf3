package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a FROM clause yields, their names and their key.
 *
 * @param window the window that the key carries
 * @param windowBounds the start and end that follow the key, or nothing
 * @param equated what the joins so far have compared with the key
 * @param named whether it is made of streams and tables by name, joined as ksqlDB would join them
 */
record Input(
        PlanNode node,
        Rows rows,
        List<KeyPart> key,
        @Nullable KeyWindow window,
        List<Expr> windowBounds,
        List<Expr> equated,
        boolean named) {

    boolean isTable() {
        return node.traits().table();
    }

    /** Its first stream, table or subquery. */
    Binding first() {
        return rows.scope().bindings().get(0);
    }
}
