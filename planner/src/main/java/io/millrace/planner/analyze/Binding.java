package io.millrace.planner.analyze;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A stream, table or subquery as one SELECT sees it.
 *
 * @param alias the name that qualifies its columns
 * @param name what it is called where it has no alias
 * @param description as a message names it
 * @param columns where each column lies in the joined row, in order
 * @param stored whether it is a stream or table of the catalog
 * @param starred the columns that {@code *} always stands for
 */
record Binding(
        String alias,
        String name,
        String description,
        boolean stored,
        Map<String, ColumnRef> columns,
        Set<String> starred,
        List<String> keyNames) {

    static Binding of(String alias, Source source, PlanNode leaf) {
        Map<String, ColumnRef> columns = new LinkedHashMap<>();
        int position = 0;
        for (Column column : leaf.traits().schema()) {
            // SELECT * ... PARTITION BY ROWTIME makes a key column of that name, which hides the pseudo column.
            columns.putIfAbsent(column.name(), new ColumnRef(position++, column.type()));
        }
        List<String> keys =
                source.columns(SourceColumn.Role.KEY).stream().map(Column::name).toList();
        Set<String> starred = columns.keySet().stream()
                .filter(name -> !SystemColumns.contains(name) || keys.contains(name))
                .collect(Collectors.toSet());
        return new Binding(alias, source.name(), source.describe(), true, columns, starred, keys);
    }

    /** The same columns, further along in a joined row. */
    Binding shifted(int offset) {
        Map<String, ColumnRef> moved = new LinkedHashMap<>();
        columns.forEach((column, place) -> moved.put(column, new ColumnRef(place.index() + offset, place.type())));
        return new Binding(alias, name, description, stored, moved, starred, keyNames);
    }

    /** The column as a user could have written it at the span. */
    Expression.Column reference(String column, Span span) {
        return new Expression.Column(new Identifier(alias, span), new Identifier(column, span), span);
    }
}
