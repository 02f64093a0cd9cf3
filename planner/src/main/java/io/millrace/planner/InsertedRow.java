package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.INVALID_VALUE;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;
import static io.millrace.sql.error.ErrorCode.READ_ONLY;
import static io.millrace.sql.error.ErrorCode.RESERVED_NAME;

import io.millrace.planner.analyze.SystemColumns;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans INSERT INTO ... VALUES. */
final class InsertedRow {
    private InsertedRow() {}

    /** The stream or table, if a statement may write rows to it. */
    static Source target(Identifier name, Context context) {
        Span span = name.span();
        if (!context.settings().isOn(Setting.INSERT_VALUES)) {
            throw SqlException.at(span, READ_ONLY)
                    .because(
                            "this server has turned off INSERT ... VALUES, UPDATE and DELETE with %s",
                            Setting.INSERT_VALUES.key());
        }
        Source target = context.catalog().require(name);
        context.requireWritable(target, span);
        target.requireWritableFormats(span);
        if (target.window() != null) {
            throw SqlException.at(span, NOT_SUPPORTED)
                    .because("rows cannot be written to %s, because it is windowed", target.describe());
        }
        List<PersistentQuery> writers = context.catalog().writers(target.name());
        if (target.isTable() && !writers.isEmpty()) {
            throw SqlException.at(span, READ_ONLY)
                    .because(
                            "query %s computes %s, and would not know of the row",
                            writers.get(0).id(), target.describe())
                    .hint("Write to what the query reads, or TERMINATE it first.");
        }
        return target;
    }

    static Action plan(Statement.InsertValues statement, Context context) {
        Source target = target(statement.target(), context);
        Map<String, Expr> given = values(statement, target, context.expressions());
        List<Column> keys = target.columns(Role.KEY);
        for (Column key : keys) {
            Expr value = given.get(key.name());
            if (target.isTable() && (value == null || (keys.size() == 1 && isNull(value)))) {
                throw SqlException.at(statement.span(), INVALID_KEY)
                        .because(
                                "a row of %s needs a value for its primary key column %s",
                                target.describe(), key.name());
            }
        }
        Expr rowtime = given.get(SystemColumns.ROWTIME);
        return new Action.InsertRow(
                SchemaChoice.writable(target, context.topics().schemas()),
                orNull(keys, given),
                orNull(target.columns(Role.VALUE), given),
                rowtime == null || isNull(rowtime) ? null : rowtime);
    }

    private static Map<String, Expr> values(
            Statement.InsertValues statement, Source target, ExpressionAnalyzer analyzer) {
        List<Identifier> names = statement.columns().isEmpty()
                ? Stream.concat(target.columns(Role.KEY).stream(), target.columns(Role.VALUE).stream())
                        .map(column -> new Identifier(column.name(), statement.span()))
                        .toList()
                : statement.columns();
        if (names.size() != statement.values().size()) {
            throw SqlException.at(statement.span(), INVALID_VALUE)
                    .because(
                            "the number of values is %d, but the number of columns is %d",
                            statement.values().size(), names.size())
                    .hint(
                            "The columns are %s.",
                            names.stream().map(Identifier::name).collect(Collectors.joining(", ")));
        }
        Map<String, SourceColumn> columns = new LinkedHashMap<>();
        target.columns().forEach(column -> columns.put(column.name(), column));
        Map<String, Expr> values = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            Identifier name = names.get(i);
            SqlType type = type(name, columns, target);
            Expression value = statement.values().get(i);
            if (values.put(name.name(), analyzer.value(value, type)) != null) {
                throw SqlException.at(name.span(), DUPLICATE_NAME).because("column %s is listed twice", name.name());
            }
        }
        return values;
    }

    private static SqlType type(Identifier name, Map<String, SourceColumn> columns, Source target) {
        if (name.name().equals(SystemColumns.ROWTIME)) {
            return SqlType.BIGINT;
        }
        if (SystemColumns.contains(name.name())) {
            throw SqlException.at(name.span(), RESERVED_NAME)
                    .because("%s is a system column that cannot be set", name.name());
        }
        SourceColumn column = columns.get(name.name());
        if (column == null) {
            throw SqlException.at(name.span(), COLUMN_NOT_FOUND)
                    .because("%s has no column %s", target.describe(), name.name())
                    .suggest(name.name(), columns.keySet());
        }
        if (column.isHeader()) {
            throw SqlException.at(name.span(), NOT_SUPPORTED)
                    .because("INSERT cannot set header column %s", name.name());
        }
        return column.type();
    }

    private static List<Expr> orNull(List<Column> columns, Map<String, Expr> given) {
        return columns.stream()
                .map(column -> given.getOrDefault(column.name(), Expr.Literal.of(null, column.type())))
                .toList();
    }

    private static boolean isNull(Expr value) {
        return value instanceof Expr.Literal literal && literal.text() == null;
    }
}
