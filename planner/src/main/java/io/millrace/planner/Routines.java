package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.ALREADY_EXISTS;
import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.RESERVED_NAME;
import static io.millrace.sql.error.ErrorCode.WRONG_KIND;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Routine;
import io.millrace.planner.plan.Parts;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.DataType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans CREATE FUNCTION and DROP FUNCTION. */
final class Routines {
    /** Each call is replaced by a body, so a few functions that call each other twice could otherwise be huge. */
    private static final int MAX_OPERATIONS = 2_000;

    private static final int MAX_PARAMETERS = 100;

    private Routines() {}

    static Action create(Statement.CreateFunction statement, Context context) {
        String name = statement.name().name().toUpperCase(Locale.ROOT);
        Span span = statement.name().span();
        boolean exists = context.catalog().routines().containsKey(name);
        if (!exists && Functions.installed().names().contains(name)) {
            throw SqlException.at(span, RESERVED_NAME)
                    .because("%s is the name of a function in Java", name)
                    .hint("Choose another name.");
        } else if (exists && statement.ifNotExists()) {
            return new Action.Warn("Function " + name + " already exists.");
        } else if (exists && !statement.orReplace()) {
            throw SqlException.at(span, ALREADY_EXISTS)
                    .because("function %s already exists", name)
                    .hint("Use CREATE OR REPLACE.");
        } else if (statement.parameters().size() > MAX_PARAMETERS) {
            throw SqlException.at(span, LIMIT_EXCEEDED).because("a function can have %d parameters", MAX_PARAMETERS);
        }
        Map<String, SqlType> parameters = new LinkedHashMap<>();
        for (DataType.Field parameter : statement.parameters()) {
            if (parameters.put(parameter.name().name(), context.type(parameter.type())) != null) {
                throw SqlException.at(parameter.name().span(), DUPLICATE_NAME)
                        .because(
                                "two parameters are called %s", parameter.name().name());
            }
        }
        Expr body = context.expressions()
                .returned(statement.body(), new Parameters(name, parameters), context.type(statement.result()));
        if (Parts.of(body, Expr.class).size() > MAX_OPERATIONS) {
            throw SqlException.at(statement.body().span(), LIMIT_EXCEEDED)
                    .because(
                            "a function can have %d operations, counting those of the functions that it calls",
                            MAX_OPERATIONS);
        }
        List<SqlType.Column> columns = parameters.entrySet().stream()
                .map(entry -> new SqlType.Column(entry.getKey(), entry.getValue()))
                .toList();
        Routine routine = new Routine(name, columns, body, SqlPrinter.print(statement));
        return Commands.of(
                List.of(new CatalogChange.PutRoutine(routine)),
                "function/" + name + "/create",
                "Function created",
                statement);
    }

    static Action drop(Statement.DropFunction statement, Catalog catalog) {
        String name = statement.name().name().toUpperCase(Locale.ROOT);
        String commandId = "function/" + name + "/drop";
        if (catalog.routines().containsKey(name)) {
            return Commands.of(
                    List.of(new CatalogChange.DropRoutine(name)),
                    commandId,
                    "Function " + name + " was dropped.",
                    statement);
        } else if (Functions.installed().names().contains(name)) {
            throw SqlException.at(statement.name().span(), WRONG_KIND)
                    .because("%s is a function in Java, which cannot be dropped", name);
        } else if (!statement.ifExists()) {
            throw catalog.functions().unknown(statement.name());
        }
        return Commands.of(List.of(), commandId, "Function " + name + " does not exist.", statement);
    }

    private record Parameters(String function, Map<String, SqlType> types) implements Scope {
        @Override
        public Expr column(Expression.Column column) {
            String name = column.name().name();
            SqlType type = column.source() == null ? types.get(name) : null;
            if (type == null) {
                throw SqlException.at(column.span(), COLUMN_NOT_FOUND)
                        .because("function %s has no parameter %s", function, name)
                        .suggest(name, types.keySet());
            }
            return new Expr.Variable(Routine.variable(function, name), type);
        }

        @Override
        public Collection<String> columnNames() {
            return types.keySet();
        }

        @Override
        public boolean isEpochMillis(Expression.Column column) {
            return false;
        }

        @Override
        public @Nullable Expr intercept(Expression expression) {
            if (expression instanceof Expression.Call call && call.name().name().equalsIgnoreCase(function)) {
                throw SqlException.at(call.span(), INVALID_QUERY).because("a function cannot call itself");
            } else if (expression instanceof Expression.Parameter) {
                throw SqlException.at(expression.span(), INVALID_QUERY)
                        .because("a function's parameters are read by name");
            }
            return null;
        }
    }
}
