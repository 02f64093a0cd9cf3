package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.PlanNode;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plans {@code CHANGES(table)} in a FROM clause. */
final class TableChanges {
    private TableChanges() {}

    /** {@code from} must read a table from its beginning, or its first change to each row would pass for an insert. */
    static Input plan(Relation.Function call, FromClause from) {
        if (!call.name().name().equals("CHANGES")) {
            throw SqlException.at(call.name().span(), ErrorCode.FUNCTION_NOT_FOUND)
                    .because("FROM has no function %s", call.name().name())
                    .hint("Its only function is CHANGES(table).");
        }
        if (call.arguments().size() != 1
                || !(call.arguments().get(0) instanceof Expression.Column name)
                || name.source() != null) {
            throw SqlException.at(call.span(), ErrorCode.INVALID_ARGUMENTS)
                    .because("CHANGES takes the name of a table");
        }
        Input table = from.named(new Relation.Named(name.name(), null, call.alias(), call.span()));
        Binding rows = table.first();
        if (!table.isTable()) {
            throw SqlException.at(name.span(), ErrorCode.WRONG_KIND)
                    .because("CHANGES needs a table, and %s is a stream already", rows.name());
        }
        if (rows.columns().containsKey(Changes.TYPE_COLUMN)) {
            throw SqlException.at(name.span(), ErrorCode.DUPLICATE_NAME)
                    .because("%s has a column %s of its own", rows.description(), Changes.TYPE_COLUMN)
                    .hint("Rename it in a view.");
        }
        PlanNode changes = new Changes(table.node());
        int width = table.node().traits().schema().size();
        Map<String, Expr.ColumnRef> columns = new LinkedHashMap<>(rows.columns());
        // Those of a deleted row would tell of the record that last wrote it.
        columns.keySet().removeAll(List.of(SystemColumns.ROWPARTITION, SystemColumns.ROWOFFSET));
        columns.put(Changes.TYPE_COLUMN, Columns.at(changes.traits(), width));
        columns.put(SystemColumns.ROWTIME, Columns.at(changes.traits(), width + 1));
        Set<String> starred = new HashSet<>(rows.starred());
        starred.add(Changes.TYPE_COLUMN);
        Binding binding =
                new Binding(rows.alias(), rows.name(), rows.description(), false, columns, starred, rows.keyNames());
        return new Input(
                changes,
                new Rows(table.rows().analyzer(), new RowScope(List.of(binding))),
                table.key(),
                table.window(),
                table.windowBounds(),
                List.of(),
                false);
    }
}
