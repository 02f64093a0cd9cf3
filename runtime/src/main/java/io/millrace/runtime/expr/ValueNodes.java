package io.millrace.runtime.expr;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Nodes that fetch a value or choose between values, of any type. */
final class ValueNodes {
    private ValueNodes() {}

    static final class Column extends Node {
        final int index;

        Column(int index, SqlType type) {
            super(type);
            this.index = index;
        }

        @Override
        long asLong(Row row) {
            return row.isNull(index) ? yieldNull() : yieldLong(row.getLong(index));
        }

        @Override
        @Nullable
        Object asObject(Row row) {
            return row.isNull(index) ? null : row.getObject(index);
        }

        @Override
        void store(Row input, Row output, int column) {
            output.copy(column, input, index);
        }
    }

    static final class Constant extends Node {
        final @Nullable Object value;
        final long bits;
        private final @Nullable Object held;

        Constant(@Nullable Object value, SqlType type) {
            super(type);
            this.value = value;
            bits = value != null && heldAsLong ? Row.unbox(value, type) : 0;
            held = value instanceof String string ? encoded(string) : value;
            wasNull = value == null;
        }

        /** Encoded now, since rows may carry it to other threads while this one still uses it. */
        private static Text encoded(String string) {
            byte[] utf8 = string.getBytes(UTF_8);
            return Text.of(utf8, 0, utf8.length, false);
        }

        @Override
        long asLong(Row row) {
            return bits;
        }

        @Override
        @Nullable
        Object asObject(Row row) {
            return held;
        }

        @Override
        @Nullable
        Object boxed(Row row) {
            return value;
        }
    }

    /** Holds a value that a {@link Let} or a lambda sets, or a parameter's. */
    static final class Variable extends Node {
        final Row cell;
        private final int index;

        Variable(SqlType type) {
            this(type, new Row(1), 0);
        }

        Variable(SqlType type, Row cell, int index) {
            super(type);
            this.cell = cell;
            this.index = index;
        }

        @Override
        long asLong(Row row) {
            return cell.isNull(index) ? yieldNull() : yieldLong(cell.getLong(index));
        }

        @Override
        @Nullable
        Object asObject(Row row) {
            return cell.isNull(index) ? null : cell.getObject(index);
        }
    }

    /** Has the value of whichever node it picks. */
    abstract static class Choice extends Node {
        Choice(SqlType type) {
            super(type);
        }

        abstract Node pick(Row row);

        @Override
        final long asLong(Row row) {
            return forward(pick(row), row);
        }

        @Override
        final @Nullable Object asObject(Row row) {
            return pick(row).asObject(row);
        }
    }

    static final class Let extends Choice {
        private final Variable variable;
        private final Node value;
        private final Node body;

        Let(Variable variable, Node value, Node body) {
            super(body.type);
            this.variable = variable;
            this.value = value;
            this.body = body;
        }

        @Override
        Node pick(Row row) {
            value.store(row, variable.cell, 0);
            return body;
        }
    }

    static final class Case extends Choice {
        private final Node[] conditions;
        private final Node[] results;
        private final Node otherwise;

        Case(Node[] conditions, Node[] results, Node otherwise) {
            super(otherwise.type);
            this.conditions = conditions;
            this.results = results;
            this.otherwise = otherwise;
        }

        @Override
        Node pick(Row row) {
            for (int branch = 0; branch < conditions.length; branch++) {
                if (conditions[branch].isTrue(row)) {
                    return results[branch];
                }
            }
            return otherwise;
        }
    }

    static final class NotNull extends Node {
        private final Node operand;

        NotNull(Node operand) {
            super(operand.type);
            this.operand = operand;
        }

        @Override
        long asLong(Row row) {
            long value = forward(operand, row);
            if (wasNull) {
                throw refusal();
            }
            return value;
        }

        @Override
        Object asObject(Row row) {
            Object value = operand.asObject(row);
            if (value == null) {
                throw refusal();
            }
            return value;
        }

        private static EvaluationException refusal() {
            return new EvaluationException("arithmetic in a lambda met NULL");
        }
    }

    static final class Try extends Node {
        private final Node operand;
        private final Consumer<RuntimeException> onFailure;

        Try(Node operand, Consumer<RuntimeException> onFailure) {
            super(operand.type);
            this.operand = operand;
            this.onFailure = onFailure;
        }

        @Override
        long asLong(Row row) {
            try {
                return forward(operand, row);
            } catch (RuntimeException failure) {
                onFailure.accept(failure);
                return yieldNull();
            }
        }

        @Override
        @Nullable
        Object asObject(Row row) {
            try {
                return operand.asObject(row);
            } catch (RuntimeException failure) {
                onFailure.accept(failure);
                return null;
            }
        }
    }
}
