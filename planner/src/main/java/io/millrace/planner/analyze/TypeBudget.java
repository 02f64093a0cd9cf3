package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;

import io.millrace.planner.type.SqlType;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;

/** Bounds the types of one list of columns together, since a short name can stand for a very large type. */
public final class TypeBudget {
    private static final int MAX_PARTS = 100_000;

    private int parts;

    public void spend(SqlType type, Span span) {
        if (ColumnTypes.anyPart(type, part -> ++parts > MAX_PARTS)) {
            throw SqlException.at(span, LIMIT_EXCEEDED)
                    .because("the columns and the fields inside them number more than %d", MAX_PARTS);
        }
    }
}
