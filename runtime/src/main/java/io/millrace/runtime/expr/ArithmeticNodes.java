package io.millrace.runtime.expr;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Arithmetic.Operator;
import io.millrace.planner.expr.Expr.Cast.Mode;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import io.millrace.sql.Limit;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Nodes for the arithmetic operators, concatenation and casts. */
final class ArithmeticNodes {

    private ArithmeticNodes() {}

    static Node arithmetic(Expr.Arithmetic expr, Node left, Node right) {
        return switch (expr.type().kind()) {
            case INTEGER, BIGINT -> new OnIntegers(expr, left, right);
            case DOUBLE -> new OnDoubles(expr.operator(), left, right);
            default -> new OnObjects(expr, left, right);
        };
    }

    static Node cast(Node value, SqlType type, Mode mode) {
        if (TypeRules.isInteger(value.type) && (type.kind() == Kind.BIGINT || type.kind() == Kind.DOUBLE)) {
            return new Widening(value, type);
        }
        Conversions.Conversion conversion =
                Conversions.find(value.type, type, mode).orElseThrow();
        return new Node.Boxed(type) {
            @Override
            @Nullable
            Object boxed(Row row) {
                return conversion.applyNullable(value.boxed(row));
            }
        };
    }

    private static EvaluationException divisionByZero() {
        return new EvaluationException("division by zero");
    }

    private static final class Widening extends Node {
        private final Node value;
        private final boolean toDouble;

        Widening(Node value, SqlType type) {
            super(type);
            this.value = value;
            this.toDouble = type.kind() == Kind.DOUBLE;
        }

        @Override
        long asLong(Row row) {
            long integer = forward(value, row);
            return toDouble ? Double.doubleToRawLongBits((double) integer) : integer;
        }
    }

    private static final class OnIntegers extends Node {
        private final Operator operator;
        private final Node left;
        private final Node right;
        private final boolean narrow;
        private final boolean wraps;

        OnIntegers(Expr.Arithmetic expr, Node left, Node right) {
            super(expr.type());
            this.operator = expr.operator();
            this.left = left;
            this.right = right;
            this.narrow = type.kind() == Kind.INTEGER;
            this.wraps = expr.wraps();
        }

        @Override
        long asLong(Row row) {
            long a = left.readLong(row);
            long b = right.readLong(row);
            if (left.wasNull || right.wasNull) {
                return yieldNull();
            }
            long result = switch (operator) {
                case ADD -> a + b;
                case SUBTRACT -> a - b;
                case MULTIPLY -> a * b;
                case DIVIDE -> a / divisor(b);
                case MODULO -> a % divisor(b);
            };
            if (!wraps && overflowed(a, b, result)) {
                throw new EvaluationException(a + " " + operator.symbol() + " " + b + " does not fit " + type);
            }
            return yieldLong(narrow ? (int) result : result);
        }

        private static long divisor(long value) {
            if (value == 0) {
                throw divisionByZero();
            }
            return value;
        }

        private boolean overflowed(long a, long b, long result) {
            if (narrow) {
                return result != (int) result;
            }
            return switch (operator) {
                case ADD -> ((a ^ result) & (b ^ result)) < 0;
                case SUBTRACT -> ((a ^ b) & (a ^ result)) < 0;
                case MULTIPLY -> Math.multiplyHigh(a, b) != result >> 63;
                case DIVIDE -> a == Long.MIN_VALUE && b == -1;
                case MODULO -> false;
            };
        }
    }

    private static final class OnDoubles extends Node {
        private final Operator operator;
        private final Node left;
        private final Node right;

        OnDoubles(Operator operator, Node left, Node right) {
            super(SqlType.DOUBLE);
            this.operator = operator;
            this.left = left;
            this.right = right;
        }

        @Override
        long asLong(Row row) {
            double a = Double.longBitsToDouble(left.readLong(row));
            double b = Double.longBitsToDouble(right.readLong(row));
            if (left.wasNull || right.wasNull) {
                return yieldNull();
            }
            return yieldLong(Double.doubleToLongBits(
                    switch (operator) {
                        case ADD -> a + b;
                        case SUBTRACT -> a - b;
                        case MULTIPLY -> a * b;
                        case DIVIDE -> a / b;
                        case MODULO -> a % b;
                    }));
        }
    }

    private static final class OnObjects extends Node {
        private final Operator operator;
        private final Node left;
        private final Node right;

        OnObjects(Expr.Arithmetic expr, Node left, Node right) {
            super(expr.type());
            this.operator = expr.operator();
            this.left = left;
            this.right = right;
        }

        @Override
        @Nullable
        Object asObject(Row row) {
            Object a = left.asObject(row);
            Object b = right.asObject(row);
            if (a == null || b == null) {
                return null;
            }
            if (type instanceof DecimalType decimal) {
                return compute((BigDecimal) a, (BigDecimal) b, decimal.scale());
            }
            return a instanceof Text text ? join(text, (Text) b) : join((ByteBuffer) a, (ByteBuffer) b);
        }

        private BigDecimal compute(BigDecimal a, BigDecimal b, int scale) {
            if (b.signum() == 0 && (operator == Operator.DIVIDE || operator == Operator.MODULO)) {
                throw divisionByZero();
            }
            BigDecimal result = switch (operator) {
                case ADD -> a.add(b);
                case SUBTRACT -> a.subtract(b);
                case MULTIPLY -> a.multiply(b);
                case DIVIDE -> a.divide(b, scale, RoundingMode.HALF_UP);
                case MODULO -> a.remainder(b);
            };
            return result.setScale(scale, RoundingMode.HALF_UP);
        }

        private static Text join(Text a, Text b) {
            byte[] joined = allocate(a.length(), b.length());
            System.arraycopy(a.bytes(), a.offset(), joined, 0, a.length());
            System.arraycopy(b.bytes(), b.offset(), joined, a.length(), b.length());
            return Text.of(joined, 0, joined.length, a.isPlain() && b.isPlain());
        }

        private static ByteBuffer join(ByteBuffer a, ByteBuffer b) {
            byte[] joined = allocate(a.remaining(), b.remaining());
            a.get(a.position(), joined, 0, a.remaining());
            b.get(b.position(), joined, a.remaining(), b.remaining());
            return ByteBuffer.wrap(joined);
        }

        private static byte[] allocate(int first, int second) {
            if ((long) first + second > Limit.GENERATED_LENGTH.get()) {
                throw new EvaluationException(
                        Limit.GENERATED_LENGTH.refusal("the result would be longer than %d bytes"));
            }
            return new byte[first + second];
        }
    }
}
