package io.millrace.planner.expr;

import static java.util.stream.Collectors.joining;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.sql.SqlPrinter;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Writes expressions for people to read in EXPLAIN. Every operation is in parentheses but the outermost. */
public final class ExprPrinter implements ExprVisitor<String> {
    private final List<String> columnNames;

    private ExprPrinter(List<String> columnNames) {
        this.columnNames = columnNames;
    }

    public static String print(Expr expr, List<String> columnNames) {
        return expr.accept(new ExprPrinter(columnNames));
    }

    private String operand(Expr expr) {
        boolean selfContained = expr.children().isEmpty()
                || expr instanceof Expr.Call
                || expr instanceof Expr.Cast
                || expr instanceof Expr.NotNull
                || expr instanceof Expr.Try
                || expr instanceof Expr.Let
                || expr instanceof Expr.Field
                || expr instanceof Expr.Subscript
                || expr instanceof Expr.Construct;
        return selfContained ? expr.accept(this) : "(" + expr.accept(this) + ")";
    }

    private String list(List<Expr> exprs) {
        return list(exprs.size(), position -> exprs.get(position).accept(this));
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(", "));
    }

    @Override
    public String columnRef(Expr.ColumnRef node) {
        return columnNames.get(node.index());
    }

    @Override
    public String literal(Expr.Literal node) {
        String text = node.text();
        if (text == null) {
            return "NULL";
        }
        return switch (node.type().kind()) {
            case STRING -> SqlPrinter.string(text);
            case BYTES, DATE, TIME, TIMESTAMP -> node.type() + " " + SqlPrinter.string(text);
            default -> text;
        };
    }

    @Override
    public String parameter(Expr.Parameter node) {
        return "$" + (node.index() + 1);
    }

    @Override
    public String variable(Expr.Variable node) {
        return node.name();
    }

    @Override
    public String let(Expr.Let node) {
        return "LET(" + node.name() + " := " + list(node.children()) + ")";
    }

    @Override
    public String lambda(Expr.Lambda node) {
        String parameters = node.parameters().stream().map(SqlType.Column::name).collect(joining(", ", "(", ")"));
        return parameters + " => " + node.body().accept(this);
    }

    @Override
    public String arithmetic(Expr.Arithmetic node) {
        return operand(node.left()) + " " + node.operator().symbol() + " " + operand(node.right());
    }

    @Override
    public String comparison(Expr.Comparison node) {
        return operand(node.left()) + " " + node.operator().symbol() + " " + operand(node.right());
    }

    @Override
    public String in(Expr.In node) {
        return operand(node.value()) + " IN (" + list(node.items()) + ")";
    }

    @Override
    public String like(Expr.Like node) {
        Character escape = node.escape();
        return operand(node.value()) + " LIKE " + operand(node.pattern())
                + (escape == null ? "" : " ESCAPE " + SqlPrinter.string(escape.toString()));
    }

    @Override
    public String and(Expr.And node) {
        return node.operands().stream().map(this::operand).collect(joining(" AND "));
    }

    @Override
    public String or(Expr.Or node) {
        return node.operands().stream().map(this::operand).collect(joining(" OR "));
    }

    @Override
    public String not(Expr.Not node) {
        return "NOT " + operand(node.operand());
    }

    @Override
    public String isNull(Expr.IsNull node) {
        return operand(node.operand()) + " IS NULL";
    }

    @Override
    public String isTrue(Expr.IsTrue node) {
        return operand(node.operand()) + " IS TRUE";
    }

    @Override
    public String caseOf(Expr.Case node) {
        StringBuilder out = new StringBuilder("CASE");
        for (int branch = 0; branch < node.conditions().size(); branch++) {
            out.append(" WHEN ").append(node.conditions().get(branch).accept(this));
            out.append(" THEN ").append(node.results().get(branch).accept(this));
        }
        return out + " ELSE " + node.otherwise().accept(this) + " END";
    }

    @Override
    public String cast(Expr.Cast node) {
        return "CAST(" + node.value().accept(this) + " AS " + node.type() + ")";
    }

    @Override
    public String notNull(Expr.NotNull node) {
        return "NOT_NULL(" + node.operand().accept(this) + ")";
    }

    @Override
    public String attempt(Expr.Try node) {
        return "TRY(" + node.operand().accept(this) + ")";
    }

    @Override
    public String field(Expr.Field node) {
        return operand(node.struct()) + "->"
                + ((StructType) node.struct().type()).names().get(node.position());
    }

    @Override
    public String subscript(Expr.Subscript node) {
        return operand(node.base()) + "[" + node.index().accept(this) + "]";
    }

    @Override
    public String construct(Expr.Construct node) {
        List<Expr> parts = node.parts();
        if (node.type() instanceof StructType struct) {
            List<String> names = struct.names();
            return "STRUCT("
                    + list(
                            parts.size(),
                            at -> names.get(at) + " := " + parts.get(at).accept(this)) + ")";
        }
        if (node.type().kind() == SqlType.Kind.MAP) {
            IntFunction<String> entry = at -> operand(parts.get(2 * at)) + " := " + operand(parts.get(2 * at + 1));
            return "MAP(" + list(parts.size() / 2, entry) + ")";
        }
        return "ARRAY[" + list(parts) + "]";
    }

    @Override
    public String call(Expr.Call node) {
        return node.name() + "(" + list(node.arguments()) + ")";
    }
}
