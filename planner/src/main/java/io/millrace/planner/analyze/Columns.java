package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Traits;

/** Refers to the columns of a plan node. */
final class Columns {
    private Columns() {}

    static ColumnRef at(Traits traits, int column) {
        return new ColumnRef(column, traits.schema().get(column).type());
    }

    /** The expression over a row that has {@code offset} more columns in front. */
    static Expr shifted(Expr expression, int offset) {
        return expression.substitute(column -> new ColumnRef(column.index() + offset, column.type()));
    }
}
