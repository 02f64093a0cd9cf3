package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;

import io.millrace.planner.type.SqlType;
import io.millrace.sql.Limit;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;

/** Bounds types, which named types and constructors could otherwise double at every step. */
final class TypeLimits {
    private static final int MAX_DEPTH = 100;

    private final Span span;
    private int parts;

    private TypeLimits(Span span) {
        this.span = span;
    }

    static SqlType check(SqlType type, Span span) {
        new TypeLimits(span).visit(type, 1);
        return type;
    }

    private void visit(SqlType type, int depth) {
        if (depth > MAX_DEPTH) {
            throw SqlException.at(span, LIMIT_EXCEEDED).because("a type may nest at most %d deep", MAX_DEPTH);
        } else if (++parts > Limit.FIELDS.get()) {
            throw Limit.FIELDS.exceeded(span, "the type has more than %d parts");
        }
        if (type instanceof SqlType.ArrayType array) {
            visit(array.element(), depth + 1);
        } else if (type instanceof SqlType.MapType map) {
            visit(map.key(), depth + 1);
            visit(map.value(), depth + 1);
        } else if (type instanceof SqlType.StructType struct) {
            struct.fields().forEach(field -> visit(field.type(), depth + 1));
        }
    }
}
