package io.millrace.bench.micro;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Literal;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The usual interpreter, over arrays of boxed values, with just the operations that the benchmark's query needs. */
interface BoxedTree {
    @Nullable
    Object evaluate(@Nullable Object[] row);

    static BoxedTree of(Expr expr) {
        if (expr instanceof Expr.ColumnRef column) {
            int index = column.index();
            return row -> row[index];
        }
        if (expr instanceof Literal literal) {
            Object value = literal.value();
            return row -> value;
        }
        BoxedTree[] operands = expr.children().stream().map(BoxedTree::of).toArray(BoxedTree[]::new);
        BoxedTree first = operands[0];
        if (expr instanceof Expr.And) {
            return row -> and(operands, row);
        } else if (expr instanceof Expr.Cast) {
            return row -> first.evaluate(row) instanceof Long value ? (Object) value.doubleValue() : null;
        } else if (expr instanceof Expr.Call) {
            return row -> first.evaluate(row) instanceof Long value ? (Object) Math.abs(value) : null;
        }
        BoxedTree second = operands[1];
        BinaryOperator<Object> operation = operation(expr);
        return row -> {
            Object left = first.evaluate(row);
            Object right = second.evaluate(row);
            return left == null || right == null ? null : operation.apply(left, right);
        };
    }

    private static @Nullable Boolean and(BoxedTree[] operands, @Nullable Object[] row) {
        Boolean result = true;
        for (BoxedTree operand : operands) {
            Boolean value = (Boolean) operand.evaluate(row);
            if (value == null) {
                result = null;
            } else if (!value) {
                return false;
            }
        }
        return result;
    }

    private static BinaryOperator<Object> operation(Expr expr) {
        String symbol = expr instanceof Expr.Comparison test
                ? test.operator().symbol()
                : ((Expr.Arithmetic) expr).operator().symbol();
        return switch (symbol) {
            case ">" -> (a, b) -> (Long) a > (Long) b;
            case "<>" -> (a, b) -> !a.equals(b);
            case "+" -> (a, b) -> (Long) a + (Long) b;
            case "-" -> (a, b) -> (Long) a - (Long) b;
            case "%" -> (a, b) -> (Long) a % (Long) b;
            case "*" -> (a, b) -> (Double) a * (Double) b;
            default -> throw new IllegalArgumentException(symbol);
        };
    }
}
