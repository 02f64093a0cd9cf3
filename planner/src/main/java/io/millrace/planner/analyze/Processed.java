package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.ProcessorCall;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.ProcessorCalls;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plans a processor in a FROM clause. */
final class Processed {
    private Processed() {}

    static Input of(Relation.Function node, Input input, ExpressionAnalyzer analyzer) {
        String name = node.name().name();
        if (input.isTable()) {
            throw SqlException.at(node.span(), ErrorCode.WRONG_KIND)
                    .because(
                            "a processor takes a stream, but %s is a table",
                            input.first().description())
                    .hint("Give it the table's changes: TABLE CHANGES(name).");
        }
        Binding rows = input.first();
        Map<String, Expr> columns = new LinkedHashMap<>(rows.columns());
        columns.keySet().retainAll(rows.starred());
        ProcessorCalls.Resolved resolved = analyzer.processor(node.name(), columns, node.arguments(), node.span());
        List<Expression> written = node.partitionBy().stream()
                .<Expression>map(column -> new Expression.Column(null, column, column.span()))
                .toList();
        List<Integer> key = input.rows().key(written, "PARTITION BY").stream()
                .map(part -> ((Expr.ColumnRef) part.value()).index())
                .toList();
        List<String> names = new ArrayList<>(
                node.partitionBy().stream().map(Identifier::name).toList());
        for (String emitted : ((SqlType.StructType) resolved.call().type()).names()) {
            if (names.contains(emitted) || SystemColumns.contains(emitted)) {
                throw SqlException.at(node.span(), ErrorCode.DUPLICATE_NAME)
                        .because("%s emits a column %s, which is the name of a key or system column", name, emitted);
            }
            names.add(emitted);
        }
        String alias = node.alias() == null ? name : node.alias().name();
        return new Subquery(new ProcessorCall(input.node(), key, resolved.row(), resolved.call()), names, null)
                .as(alias, name, "the result of " + name, analyzer, node.span());
    }
}
