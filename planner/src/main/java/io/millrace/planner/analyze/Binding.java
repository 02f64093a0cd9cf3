package io.millrace.planner.analyze;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A stream or table as one query sees it.
 *
 * @param alias the name that qualifies its columns
 * @param columns where each column lies in the joined row, in the order of its scan
 */
record Binding(String alias, Source source, Map<String, ColumnRef> columns) {
    static Binding of(Relation.Named relation, Source source, PlanNode leaf, int offset) {
        Map<String, ColumnRef> columns = new LinkedHashMap<>();
        int position = offset;
        for (Column column : leaf.traits().schema()) {
            // SELECT * ... PARTITION BY ROWTIME makes a key column of that name, which hides the pseudo column.
            columns.putIfAbsent(column.name(), new ColumnRef(position++, column.type()));
        }
        Identifier alias = relation.alias() == null ? relation.name() : relation.alias();
        return new Binding(alias.name(), source, columns);
    }

    List<String> keyNames() {
        return source.columns(Role.KEY).stream().map(Column::name).toList();
    }

    /** The column as a user could have written it at the span. */
    Expression.Column reference(String name, Span span) {
        return new Expression.Column(new Identifier(alias, span), new Identifier(name, span), span);
    }
}
