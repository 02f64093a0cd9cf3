package io.millrace.planner.analyze;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.Span;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a condition apart at its ANDs, and puts it together again. */
final class Conjuncts {
    private Conjuncts() {}

    static List<Expression> of(@Nullable Expression condition) {
        return condition instanceof Expression.Logical and && and.operator() == Expression.Logical.Operator.AND
                ? and.operands().stream()
                        .flatMap(operand -> of(operand).stream())
                        .toList()
                : Stream.ofNullable(condition).toList();
    }

    static @Nullable Expression all(List<Expression> conditions, Span span) {
        return conditions.size() > 1
                ? new Expression.Logical(Expression.Logical.Operator.AND, conditions, span)
                : conditions.isEmpty() ? null : conditions.get(0);
    }
}
