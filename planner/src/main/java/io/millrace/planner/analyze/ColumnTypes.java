package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.type.SqlType;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.function.Predicate;

/** The types that columns may have. */
public final class ColumnTypes {
    private ColumnTypes() {}

    /** Whether the type, or any type inside it, passes the test. */
    public static boolean anyPart(SqlType type, Predicate<SqlType> test) {
        if (test.test(type)) {
            return true;
        }
        if (type instanceof SqlType.ArrayType array) {
            return anyPart(array.element(), test);
        }
        if (type instanceof SqlType.MapType map) {
            return anyPart(map.key(), test) || anyPart(map.value(), test);
        }
        return type instanceof SqlType.StructType struct
                && struct.fields().stream().anyMatch(field -> anyPart(field.type(), test));
    }

    public static void requireKeyType(SqlType type, Span span) {
        requireKnown(type, span);
        if (anyPart(type, part -> part.kind() == SqlType.Kind.MAP)) {
            throw SqlException.at(span, INVALID_KEY)
                    .because("a key cannot hold a MAP, and this one is %s", type)
                    .hint("Equal maps can be written in different orders, so they would be different keys.");
        }
    }

    static void requireKnown(SqlType type, Span span) {
        if (anyPart(type, part -> part.kind() == SqlType.Kind.NULL)) {
            throw SqlException.at(span, TYPE_MISMATCH)
                    .because("the type of NULL cannot be inferred here")
                    .hint("Give it one, as in CAST(NULL AS STRING).");
        }
    }
}
