package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What two rows must meet to be joined.
 *
 * @param rest over the left columns and then the right ones
 */
record JoinCondition(List<Equality> equalities, List<Expr> rest) {
    /** Each side is over its own input. Their types have a common one. */
    record Equality(Expr left, Expr right) {
        Expr over(int leftWidth) {
            return new Expr.Comparison(Expr.Comparison.Operator.EQUAL, left, Columns.shifted(right, leftWidth));
        }
    }

    /** Picks out the equalities between the two sides. */
    static JoinCondition of(List<Expr> conditions, int leftWidth) {
        List<Equality> equalities = new ArrayList<>();
        List<Expr> rest = new ArrayList<>();
        for (Expr condition :
                conditions.stream().flatMap(JoinCondition::conjuncts).toList()) {
            Optional<Equality> equality = condition instanceof Expr.Comparison compared
                            && compared.operator() == Expr.Comparison.Operator.EQUAL
                            && compared.isDeterministic()
                    ? equality(compared.left(), compared.right(), leftWidth)
                            .or(() -> equality(compared.right(), compared.left(), leftWidth))
                    : Optional.empty();
            equality.ifPresentOrElse(equalities::add, () -> rest.add(condition));
        }
        return new JoinCondition(equalities, rest);
    }

    private static Stream<Expr> conjuncts(Expr condition) {
        return condition instanceof Expr.And and
                ? and.operands().stream().flatMap(JoinCondition::conjuncts)
                : Stream.of(condition);
    }

    private static Optional<Equality> equality(Expr left, Expr right, int leftWidth) {
        return !left.columns().isEmpty()
                        && left.columns().length() <= leftWidth
                        && right.columns().nextSetBit(0) >= leftWidth
                ? Optional.of(new Equality(left, Columns.shifted(right, -leftWidth)))
                : Optional.empty();
    }

    /** For inputs that have changed places. */
    JoinCondition flipped(int leftWidth, int rightWidth) {
        return new JoinCondition(
                equalities.stream()
                        .map(each -> new Equality(/* left= */ each.right(), /* right= */ each.left()))
                        .toList(),
                rest.stream()
                        .map(each -> each.substitute(column ->
                                Columns.shifted(column, column.index() < leftWidth ? rightWidth : -leftWidth)))
                        .toList());
    }

    /** With just the equalities that give the right table's key, in its order, if there is one for each column. */
    Optional<JoinCondition> onKeyOf(Traits right, int leftWidth) {
        List<Equality> chosen = new ArrayList<>();
        for (int column : right.key()) {
            equalities.stream()
                    .filter(each -> each.right().equals(Columns.at(right, column)))
                    .findFirst()
                    .ifPresent(chosen::add);
        }
        // A table of one row is best found by whatever equalities there are, or every left row would depend on it.
        boolean covers =
                right.table() && chosen.size() == right.key().size() && (!chosen.isEmpty() || equalities.isEmpty());
        return covers ? Optional.of(keeping(chosen, leftWidth)) : Optional.empty();
    }

    /** Without the equalities that repeat a side of an earlier one, since a key takes each column once. */
    JoinCondition withDistinctSides(int leftWidth) {
        List<Equality> chosen = new ArrayList<>();
        for (Equality each : equalities) {
            if (chosen.stream()
                    .noneMatch(other ->
                            other.left().equals(each.left()) || other.right().equals(each.right()))) {
                chosen.add(each);
            }
        }
        return keeping(chosen, leftWidth);
    }

    private JoinCondition keeping(List<Equality> chosen, int leftWidth) {
        return new JoinCondition(
                chosen,
                Stream.concat(
                                equalities.stream()
                                        .filter(each -> !chosen.contains(each))
                                        .map(each -> each.over(leftWidth)),
                                rest.stream())
                        .toList());
    }
}
