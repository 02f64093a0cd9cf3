package io.millrace.planner.analyze;

import io.millrace.planner.type.SqlType;
import io.millrace.sql.Limit;
import io.millrace.sql.error.Span;

/** Bounds the types of one list of columns together, since a short name can stand for a very large type. */
public final class TypeBudget {

    private int parts;

    public void spend(SqlType type, Span span) {
        if (ColumnTypes.anyPart(type, part -> ++parts > Limit.FIELDS.get())) {
            throw Limit.FIELDS.exceeded(span, "the columns and the fields inside them number more than %d");
        }
    }
}
