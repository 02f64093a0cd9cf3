package io.millrace.runtime.expr;

import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import org.jspecify.annotations.Nullable;

/** Nodes of three-valued logic, and the tests that feed it. */
final class LogicNodes {
    private LogicNodes() {}

    /** AND or OR. */
    static final class Junction extends Node {
        private final Node[] operands;
        /** The value of an operand that settles the result: false for AND, true for OR. */
        private final boolean decisive;

        Junction(Node[] operands, boolean decisive) {
            super(SqlType.BOOLEAN);
            this.operands = operands;
            this.decisive = decisive;
        }

        @Override
        boolean isTrue(Row row) {
            for (Node operand : operands) {
                if (operand.isTrue(row) == decisive) {
                    return decisive;
                }
            }
            return !decisive;
        }

        @Override
        long asLong(Row row) {
            boolean unknown = false;
            for (Node operand : operands) {
                boolean value = operand.asLong(row) != 0;
                if (operand.wasNull) {
                    unknown = true;
                } else if (value == decisive) {
                    return yieldBoolean(decisive);
                }
            }
            return unknown ? yieldNull() : yieldBoolean(!decisive);
        }
    }

    static Node not(Node operand) {
        return new Node(SqlType.BOOLEAN) {
            @Override
            long asLong(Row row) {
                long value = operand.asLong(row);
                return operand.wasNull ? yieldNull() : yieldBoolean(value == 0);
            }
        };
    }

    static Node isNull(Node operand) {
        return new Node(SqlType.BOOLEAN) {
            @Override
            long asLong(Row row) {
                return yieldBoolean(operand.isNull(row));
            }
        };
    }

    static Node isTrue(Node operand) {
        return new Node(SqlType.BOOLEAN) {
            @Override
            long asLong(Row row) {
                return yieldBoolean(operand.isTrue(row));
            }
        };
    }

    static Node like(Node value, Node pattern, @Nullable Character escape) {
        LastParsed<LikePattern> patterns = new LastParsed<>(text -> new LikePattern(text, escape));
        return new Node(SqlType.BOOLEAN) {
            @Override
            long asLong(Row row) {
                return value.asObject(row) instanceof Text text && pattern.asObject(row) instanceof Text wanted
                        ? yieldBoolean(patterns.parse(wanted).matches(text))
                        : yieldNull();
            }
        };
    }
}
