package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_JOIN;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.SqlException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A join condition, with its sides told apart: one over an earlier source, one over the source being joined. */
record Equality(Expression earlier, Expression joined) {
    static Equality of(Expression condition, RowScope scope, Binding joined) {
        if (!(condition instanceof Expression.Comparison equality
                && equality.operator() == Expression.Comparison.Operator.EQUAL)) {
            throw SqlException.at(condition.span(), NOT_SUPPORTED)
                    .because("Millrace joins only on a single equality")
                    .hint("Move other conditions to WHERE.");
        }
        boolean leftIsJoined = side(equality.left(), scope).equals(joined.alias());
        if (leftIsJoined == side(equality.right(), scope).equals(joined.alias())) {
            throw SqlException.at(condition.span(), INVALID_JOIN)
                    .because("one side of this condition must use %s, and the other an earlier source", joined.alias());
        }
        return leftIsJoined
                ? new Equality(equality.right(), equality.left())
                : new Equality(equality.left(), equality.right());
    }

    private static String side(Expression side, RowScope scope) {
        Set<String> aliases = new HashSet<>();
        collect(side, Set.of(), scope, aliases);
        if (aliases.size() != 1) {
            throw SqlException.at(side.span(), INVALID_JOIN)
                    .because("each side of a join condition must use the columns of exactly one source");
        }
        return aliases.iterator().next();
    }

    private static void collect(Expression expression, Set<String> parameters, RowScope scope, Set<String> aliases) {
        if (expression instanceof Expression.Column column
                && (column.source() != null
                        || !parameters.contains(column.name().name()))) {
            aliases.add(scope.owner(column).alias());
        }
        Set<String> inner = parameters;
        if (expression instanceof Expression.Lambda lambda) {
            inner = Stream.concat(
                            parameters.stream(), lambda.parameters().stream().map(Identifier::name))
                    .collect(Collectors.toSet());
        }
        for (Expression child : expression.children()) {
            collect(child, inner, scope, aliases);
        }
    }
}
