package io.millrace.planner.analyze;

import io.millrace.sql.ast.Expression;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A condition that wants only the first rows by ROW_NUMBER, RANK or DENSE_RANK. It turns a numbering of all rows, in
 * which one change can move every number, into a top-N.
 */
record RankLimit(Expression.Over call, long greatest) {
    /**
     * The tightest such limit that a condition implies.
     *
     * @param meaning replaces a column by the SELECT item that it names, if any
     */
    static Optional<RankLimit> in(@Nullable Expression condition, UnaryOperator<Expression> meaning) {
        if (condition instanceof Expression.Logical and && and.operator() == Expression.Logical.Operator.AND) {
            return and.operands().stream()
                    .flatMap(operand -> in(operand, meaning).stream())
                    .min(Comparator.comparingLong(RankLimit::greatest));
        }
        if (condition instanceof Expression.Between between && !between.negated()) {
            return of(meaning.apply(between.value()), between.high(), 0);
        }
        if (condition instanceof Expression.In list
                && !list.negated()
                && list.items().stream().allMatch(Expression.IntegerLiteral.class::isInstance)) {
            return list.items().stream()
                    .flatMap(item -> of(meaning.apply(list.value()), item, 0).stream())
                    .max(Comparator.comparingLong(RankLimit::greatest));
        }
        if (!(condition instanceof Expression.Comparison comparison)) {
            return Optional.empty();
        }
        Expression left = meaning.apply(comparison.left());
        Expression right = meaning.apply(comparison.right());
        return switch (comparison.operator()) {
            case EQUAL -> of(left, right, 0).or(() -> of(right, left, 0));
            case LESS_OR_EQUAL -> of(left, right, 0);
            case LESS -> of(left, right, 1);
            case GREATER_OR_EQUAL -> of(right, left, 0);
            case GREATER -> of(right, left, 1);
            default -> Optional.empty();
        };
    }

    /** The condition stays in force, so a limit below 1 may be raised to it. */
    private static Optional<RankLimit> of(Expression rank, Expression bound, int less) {
        return rank instanceof Expression.Over call
                        && WindowFunctions.numbering(call).isPresent()
                        && bound instanceof Expression.IntegerLiteral number
                ? Optional.of(new RankLimit(call, Math.max(number.value(), 1 + less) - less))
                : Optional.empty();
    }
}
