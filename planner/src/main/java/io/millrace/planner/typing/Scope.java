package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;

import io.millrace.planner.expr.Expr;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.SqlException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the names in an expression mean. */
public interface Scope {
    /** For places that allow only constants. */
    Scope EMPTY = new Scope() {
        @Override
        public Expr column(Expression.Column column) {
            throw SqlException.at(column.span(), COLUMN_NOT_FOUND)
                    .because(
                            "%s is read as a column, but only constants are allowed here",
                            column.name().name())
                    .hint("Text goes in single quotes.");
        }

        @Override
        public Collection<String> columnNames() {
            return List.of();
        }

        @Override
        public boolean isEpochMillis(Expression.Column column) {
            return false;
        }
    };

    /** Throws {@code SqlException} if the name is unknown, ambiguous or not allowed here. */
    Expr column(Expression.Column column);

    /** The unqualified names of the sources' columns, which a lambda's parameters may not take. */
    Collection<String> columnNames();

    /** Whether it is ROWTIME, WINDOWSTART or WINDOWEND, so that a string compared with it is read as a timestamp. */
    boolean isEpochMillis(Expression.Column column);

    /**
     * Asked about every expression, outermost first, before it is analysed; an answer stands for all of it. This is
     * how grouping expressions and aggregate calls become columns. Not asked about one that uses a lambda's parameter.
     */
    default @Nullable Expr intercept(Expression expression) {
        return null;
    }
}
