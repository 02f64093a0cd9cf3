package io.millrace.runtime.expr;

import io.millrace.planner.expr.Expr.Comparison.Operator;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.expr.ValueNodes.Column;
import io.millrace.runtime.expr.ValueNodes.Constant;
import io.millrace.runtime.row.Row;
import java.math.BigDecimal;

/** Nodes that compare two values. An operator is the set of outcomes for which it holds, so none needs a branch. */
final class ComparisonNodes {
    private static final int LESS = 1;
    private static final int SAME = 2;
    private static final int GREATER = 4;
    /** NaN against anything, or unequal values that have no order. */
    private static final int UNORDERED = 8;

    private ComparisonNodes() {}

    static Node comparison(Operator operator, Node left, Node right) {
        if (operator == Operator.DISTINCT) {
            return new Distinct(left, right);
        }
        if (left instanceof Constant && !(right instanceof Constant)) {
            return comparison(operator.flipped(), right, left);
        }
        int outcomes = switch (operator) {
            case EQUAL -> SAME;
            case NOT_EQUAL, DISTINCT -> LESS | GREATER | UNORDERED;
            case LESS -> LESS;
            case LESS_OR_EQUAL -> LESS | SAME;
            case GREATER -> GREATER;
            case GREATER_OR_EQUAL -> GREATER | SAME;
        };
        if (!left.heldAsLong) {
            return new OfObjects(outcomes, left, right);
        }
        if (left.type.kind() != Kind.DOUBLE
                && left instanceof Column column
                && right instanceof Constant constant
                && !constant.wasNull) {
            return new ColumnWithConstant(outcomes, column.index, constant.bits);
        }
        return new OfLongs(outcomes, left, right);
    }

    /** From the result of a {@code compare} method that gives -1, 0 or 1. */
    private static int outcome(int sign) {
        return 1 << (sign + 1);
    }

    private static int outcome(long left, long right, boolean doubles) {
        if (!doubles) {
            return outcome(Long.compare(left, right));
        }
        double a = Double.longBitsToDouble(left);
        double b = Double.longBitsToDouble(right);
        int ordered = (a < b ? LESS : 0) | (a == b ? SAME : 0) | (a > b ? GREATER : 0);
        return ordered == 0 ? UNORDERED : ordered;
    }

    private static boolean equal(Object left, Object right) {
        return left instanceof BigDecimal decimal ? decimal.compareTo((BigDecimal) right) == 0 : left.equals(right);
    }

    private static final class ColumnWithConstant extends Node {
        private final int outcomes;
        private final int column;
        private final long constant;

        ColumnWithConstant(int outcomes, int column, long constant) {
            super(SqlType.BOOLEAN);
            this.outcomes = outcomes;
            this.column = column;
            this.constant = constant;
        }

        @Override
        boolean isTrue(Row row) {
            return !row.isNull(column) && (outcomes & outcome(Long.compare(row.getLong(column), constant))) != 0;
        }

        @Override
        long asLong(Row row) {
            return row.isNull(column) ? yieldNull() : yieldBoolean(isTrue(row));
        }
    }

    private static final class OfLongs extends Node {
        private final int outcomes;
        private final Node left;
        private final Node right;
        private final boolean doubles;

        OfLongs(int outcomes, Node left, Node right) {
            super(SqlType.BOOLEAN);
            this.outcomes = outcomes;
            this.left = left;
            this.right = right;
            this.doubles = left.type.kind() == Kind.DOUBLE;
        }

        @Override
        boolean isTrue(Row row) {
            int outcome = outcome(left.readLong(row), right.readLong(row), doubles);
            return (outcomes & outcome) != 0 && !left.wasNull && !right.wasNull;
        }

        @Override
        long asLong(Row row) {
            boolean holds = isTrue(row);
            return left.wasNull || right.wasNull ? yieldNull() : yieldBoolean(holds);
        }
    }

    private static final class OfObjects extends Node {
        private final int outcomes;
        private final Node left;
        private final Node right;
        private final boolean ordered;

        OfObjects(int outcomes, Node left, Node right) {
            super(SqlType.BOOLEAN);
            this.outcomes = outcomes;
            this.left = left;
            this.right = right;
            this.ordered = outcomes != SAME && (outcomes & UNORDERED) == 0;
        }

        @Override
        long asLong(Row row) {
            Object a = left.asObject(row);
            Object b = right.asObject(row);
            if (a == null || b == null) {
                return yieldNull();
            }
            if (ordered) {
                return yieldBoolean((outcomes & outcome(Integer.signum(Ordering.compare(a, b)))) != 0);
            }
            return yieldBoolean(equal(a, b) == (outcomes == SAME));
        }
    }

    private static final class Distinct extends Node {
        private final Node left;
        private final Node right;

        Distinct(Node left, Node right) {
            super(SqlType.BOOLEAN);
            this.left = left;
            this.right = right;
        }

        @Override
        long asLong(Row row) {
            if (left.heldAsLong) {
                long a = left.readLong(row);
                long b = right.readLong(row);
                boolean same = a == b || outcome(a, b, left.type.kind() == Kind.DOUBLE) == SAME;
                return yieldBoolean(left.wasNull != right.wasNull || !same);
            }
            Object a = left.asObject(row);
            Object b = right.asObject(row);
            return yieldBoolean((a == null || b == null) ? (a == null) != (b == null) : !equal(a, b));
        }
    }
}
