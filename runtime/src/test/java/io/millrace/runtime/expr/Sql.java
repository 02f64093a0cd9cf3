package io.millrace.runtime.expr;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.ValueText;
import io.millrace.planner.function.Functions;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.ResolvedAggregate;
import io.millrace.planner.typing.Scope;
import io.millrace.planner.typing.Semantics;
import io.millrace.planner.typing.TypeResolver;
import io.millrace.runtime.row.Row;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Analyses and evaluates SQL text over one row of named columns. */
final class Sql implements Scope {
    final List<String> failures = new ArrayList<>();
    final ExpressionAnalyzer analyzer;

    private final List<Column> columns = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();
    private final ExpressionCompiler compiler = new ExpressionCompiler(failure -> failures.add(failure.getMessage()));

    Sql(Semantics semantics) {
        analyzer = new ExpressionAnalyzer(Functions.installed(), new TypeResolver(Map.of()), semantics);
    }

    static SqlType type(String text) {
        return new TypeResolver(Map.of()).resolve(SqlParser.parseType(text));
    }

    Sql with(String name, String type, Object value) {
        columns.add(new Column(name, type(type)));
        values.add(value);
        return this;
    }

    Expr analyze(String text) {
        return analyzer.analyze(SqlParser.parseExpression(text), this);
    }

    Expr condition(String text) {
        return analyzer.condition(SqlParser.parseExpression(text), this);
    }

    ResolvedAggregate aggregate(String text) {
        return analyzer.aggregate((Expression.Call) SqlParser.parseExpression(text), this);
    }

    Object value(String text) {
        return value(analyze(text));
    }

    Object value(Expr expr) {
        Row output = new Row(1);
        compiler.evaluator(expr).evaluate(row(), output, 0);
        return output.get(0, expr.type());
    }

    /** The value as CAST writes it. */
    String text(String text) {
        Object value = value(text);
        return value == null ? "NULL" : ValueText.format(value);
    }

    boolean holds(String text) {
        return compiler.condition(condition(text)).test(row());
    }

    private Row row() {
        Row row = new Row(columns.size());
        for (int at = 0; at < columns.size(); at++) {
            row.set(at, columns.get(at).type(), values.get(at));
        }
        return row;
    }

    @Override
    public Expr column(Expression.Column column) {
        int index = columnNames().indexOf(column.name().name());
        return index < 0
                ? EMPTY.column(column)
                : new Expr.ColumnRef(index, columns.get(index).type());
    }

    @Override
    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    @Override
    public boolean isEpochMillis(Expression.Column column) {
        return column.name().name().equals("ROWTIME");
    }
}
