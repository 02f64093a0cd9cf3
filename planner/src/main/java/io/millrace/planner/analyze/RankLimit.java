package io.millrace.planner.analyze;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.error.Span;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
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
        Expression left =
                comparison.left() instanceof Expression.Literal ? comparison.left() : meaning.apply(comparison.left());
        Expression right = comparison.right() instanceof Expression.Literal
                ? comparison.right()
                : meaning.apply(comparison.right());
        return switch (comparison.operator()) {
            case EQUAL -> of(left, right, 0).or(() -> of(right, left, 0));
            case LESS_OR_EQUAL -> of(left, right, 0);
            case LESS -> of(left, right, 1);
            case GREATER_OR_EQUAL -> of(right, left, 0);
            case GREATER -> of(right, left, 1);
            default -> Optional.empty();
        };
    }

    /**
     * A subquery with a QUALIFY for the limit that its reader puts on one of its ranks, if there is one.
     *
     * @param relation where the reader names it
     * @param renamed the names that its columns are given, if any
     */
    static Query pushed(Query reader, Relation relation, String alias, Query query, List<Identifier> renamed) {
        Map<String, Expression> items = new HashMap<>();
        for (int at = 0; at < query.select().size(); at++) {
            if (!(query.select().get(at) instanceof SelectItem.Single item)) {
                if (renamed.isEmpty()) {
                    continue;
                }
                break;
            }
            Identifier name = at < renamed.size() ? renamed.get(at) : item.alias();
            if (name != null) {
                items.put(name.name(), item.expression());
            }
        }
        UnaryOperator<Expression> meaning = written -> written instanceof Expression.Column column
                        && (column.source() == null || column.source().name().equals(alias))
                ? items.getOrDefault(column.name().name(), written)
                : new Expression.NullLiteral(written.span());
        RankLimit limit = Stream.concat(Stream.ofNullable(reader.where()), conditionsOn(relation, reader.from()))
                .flatMap(condition -> in(condition, meaning).stream())
                .min(Comparator.comparingLong(RankLimit::greatest))
                .orElse(null);
        if (limit == null || query.limit() != null) {
            return query;
        }
        Span span = limit.call().span();
        Expression bound = new Expression.Comparison(
                Expression.Comparison.Operator.LESS_OR_EQUAL,
                limit.call(),
                new Expression.IntegerLiteral(limit.greatest(), span),
                span);
        return query.withQualify(
                query.qualify() == null
                        ? bound
                        : new Expression.Logical(
                                Expression.Logical.Operator.AND, List.of(query.qualify(), bound), span));
    }

    /** The ON clauses that a row of the relation must meet to be in the result. */
    @SuppressWarnings("ReferenceEquality")
    private static Stream<Expression> conditionsOn(Relation relation, Relation from) {
        if (!(from instanceof Relation.Join join)) {
            return Stream.empty();
        }
        boolean right = join.right() == relation;
        boolean filters = join.kind() == Relation.Join.Kind.INNER
                || join.kind() == (right ? Relation.Join.Kind.LEFT : Relation.Join.Kind.RIGHT);
        return Stream.concat(
                Stream.ofNullable(filters ? join.condition() : null),
                right ? Stream.empty() : conditionsOn(relation, join.left()));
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
