package io.millrace.planner;

import static java.util.Objects.requireNonNullElseGet;

import io.millrace.planner.analyze.AnalyzedQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.rule.Optimizer;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans DELETE and UPDATE as a pull query for the records that they write. */
final class ChangedRows {
    private ChangedRows() {}

    static Action delete(Statement.Delete statement, Context context) {
        Source table = table(statement.target(), context);
        return plan(table, statement.target(), statement.where(), table.columns(Role.KEY), Map.of(), context);
    }

    static Action update(Statement.Update statement, Context context) {
        Source table = table(statement.target(), context);
        if (table.columns().stream().anyMatch(SourceColumn::isHeader)) {
            throw SqlException.at(statement.target().span(), ErrorCode.NOT_SUPPORTED)
                    .because("UPDATE would lose the header columns of %s", table.describe());
        }
        List<String> values =
                table.columns(Role.VALUE).stream().map(Column::name).toList();
        Map<String, Expression> assigned = new HashMap<>();
        for (Statement.Update.Assignment assignment : statement.assignments()) {
            Identifier name = assignment.column();
            if (table.columns(Role.KEY).stream().anyMatch(key -> key.name().equals(name.name()))) {
                throw SqlException.at(name.span(), ErrorCode.INVALID_KEY)
                        .because("UPDATE cannot change the primary key")
                        .hint("INSERT the new row, and DELETE the old one.");
            }
            if (!values.contains(name.name())) {
                throw SqlException.at(name.span(), ErrorCode.COLUMN_NOT_FOUND)
                        .because("%s has no column %s", table.describe(), name.name())
                        .suggest(name.name(), values);
            }
            if (assigned.put(name.name(), assignment.value()) != null) {
                throw SqlException.at(name.span(), ErrorCode.DUPLICATE_NAME)
                        .because("column %s is set twice", name.name());
            }
        }
        List<Column> columns = Stream.concat(table.columns(Role.KEY).stream(), table.columns(Role.VALUE).stream())
                .toList();
        return plan(table, statement.target(), statement.where(), columns, assigned, context);
    }

    private static Source table(Identifier name, Context context) {
        Source target = InsertedRow.target(name, context);
        if (!target.isTable()) {
            throw SqlException.at(name.span(), ErrorCode.WRONG_KIND)
                    .because("%s is a stream, whose rows never change", target.name());
        }
        return target;
    }

    private static Action plan(
            Source table,
            Identifier name,
            @Nullable Expression where,
            List<Column> columns,
            Map<String, Expression> assigned,
            Context context) {
        Span span = name.span();
        List<SelectItem> select = new ArrayList<>();
        Map<Column, Expr> constants = new HashMap<>();
        for (Column column : columns) {
            Identifier alias = new Identifier(column.name(), span);
            Expression value = assigned.get(column.name());
            // As in INSERT, the column gives a constant such as NULL its type.
            if (value != null && !readsRow(value)) {
                constants.put(column, context.expressions().value(value, column.type()));
            }
            select.add(new SelectItem.Single(
                    value == null || constants.containsKey(column) ? new Expression.Column(null, alias, span) : value,
                    alias,
                    span));
        }
        AnalyzedQuery query = context.queries()
                .pull(Query.of(select, new Relation.Named(name, null, null, span), where, span), Map.of());
        Project root = query.root();
        if (!root.walk()
                .allMatch(node -> node instanceof Project || node instanceof Filter || node instanceof TableRead)) {
            throw SqlException.at(span, ErrorCode.NOT_SUPPORTED)
                    .because("SET and WHERE can use only the row itself: no subquery, aggregate or table function");
        }
        List<Expr> values = IntStream.range(0, columns.size())
                .mapToObj(at -> requireNonNullElseGet(
                        constants.get(columns.get(at)),
                        () -> context.expressions()
                                .coerce(
                                        root.expressions().get(at),
                                        columns.get(at).type(),
                                        ((SelectItem.Single) select.get(at))
                                                .expression()
                                                .span())))
                .toList();
        Project written = new Project(
                root.input(),
                Stream.concat(values.stream(), Stream.of(fails(values))).toList(),
                Stream.concat(root.names().stream(), Stream.of("$FAILS")).toList(),
                root.key());
        PlanNode rows = Optimizer.pull(written, context.queries()::narrow);
        TransientPlan plan =
                new TransientPlan(TransientPlan.Kind.TABLE_PULL, rows, Long.MAX_VALUE, true, Strictness.LENIENT);
        return new Action.ChangeRows(
                SchemaChoice.writable(table, context.topics().schemas()),
                new Action.RunQuery(plan, written.traits().schema(), root.key(), List.of(table), table.name()),
                assigned.isEmpty());
    }

    /** A query gives NULL for a value that fails, which must not replace what the row has. */
    private static Expr fails(List<Expr> values) {
        List<Expr> failures = values.stream()
                .filter(Expr::canFail)
                .<Expr>map(value -> new Expr.IsNull(new Expr.Try(new Expr.IsNull(value))))
                .toList();
        return failures.isEmpty() ? Expr.Literal.FALSE : failures.size() == 1 ? failures.get(0) : new Expr.Or(failures);
    }

    private static boolean readsRow(Expression value) {
        return value instanceof Expression.Column || value.children().stream().anyMatch(ChangedRows::readsRow);
    }
}
