package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;

/** Finds or adds a column for each expression that an operator needs as one. */
final class Widening {
    private final PlanNode input;
    private final Traits traits;
    private final List<Expr> added = new ArrayList<>();

    Widening(PlanNode input) {
        this.input = input;
        this.traits = input.traits();
    }

    /** The position in {@link #node()} that holds the expression's value. */
    int column(Expr expression) {
        if (expression instanceof ColumnRef column) {
            return column.index();
        }
        added.add(expression);
        return traits.schema().size() + added.size() - 1;
    }

    /** The input's columns, then the added ones. */
    PlanNode node() {
        if (added.isEmpty()) {
            return input;
        }
        List<Expr> expressions = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (Column column : traits.schema()) {
            expressions.add(new ColumnRef(expressions.size(), column.type()));
            names.add(column.name());
        }
        for (int i = 0; i < added.size(); i++) {
            expressions.add(added.get(i));
            names.add("$" + (i + 1));
        }
        return new Project(input, List.copyOf(expressions), List.copyOf(names), traits.key());
    }
}
