package io.millrace.sql;

import static io.millrace.sql.SqlPrinter.join;
import static io.millrace.sql.SqlPrinter.name;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Frame;
import java.util.List;
import java.util.StringJoiner;

/** Prints expressions, with parentheses only where the tree would otherwise read back differently. */
final class ExpressionPrinter implements Expression.Visitor<String> {
    static final ExpressionPrinter INSTANCE = new ExpressionPrinter();

    /** How tightly an expression holds together. */
    enum Precedence {
        OR(1),
        AND(2),
        NOT(3),
        PREDICATE(4),
        CONCAT(5),
        SUM(6),
        PRODUCT(7),
        SIGN(8),
        PRIMARY(9);

        private final int strength;

        Precedence(int strength) {
            this.strength = strength;
        }
    }

    private ExpressionPrinter() {}

    /** Prints for a place that needs at least the given precedence. */
    String atLeast(Precedence needed, Expression node) {
        return parenthesizedIf(precedence(node).strength < needed.strength, node);
    }

    private String above(Precedence outer, Expression node) {
        return parenthesizedIf(precedence(node).strength <= outer.strength, node);
    }

    private String parenthesizedIf(boolean needed, Expression node) {
        return needed ? "(" + node.accept(this) + ")" : node.accept(this);
    }

    private static Precedence precedence(Expression node) {
        if (node instanceof Expression.Logical logical) {
            return logical.operator() == Expression.Logical.Operator.OR ? Precedence.OR : Precedence.AND;
        }
        if (node instanceof Expression.Not) {
            return Precedence.NOT;
        }
        if (node instanceof Expression.Comparison
                || node instanceof Expression.Between
                || node instanceof Expression.In
                || (node instanceof Expression.Subquery subquery && subquery.value() != null)
                || node instanceof Expression.Like
                || node instanceof Expression.IsNull) {
            return Precedence.PREDICATE;
        }
        if (node instanceof Expression.Concat) {
            return Precedence.CONCAT;
        }
        if (node instanceof Expression.Arithmetic arithmetic) {
            return switch (arithmetic.operator()) {
                case ADD, SUBTRACT -> Precedence.SUM;
                case MULTIPLY, DIVIDE, MODULO -> Precedence.PRODUCT;
            };
        }
        // A number ranks as signed: a minus before it would merge with it, and a suffix would split its minus off.
        boolean signed = node instanceof Expression.Sign
                || node instanceof Expression.IntegerLiteral
                || node instanceof Expression.DecimalLiteral
                || node instanceof Expression.DoubleLiteral;
        return signed ? Precedence.SIGN : Precedence.PRIMARY;
    }

    private String operand(Expression node) {
        return above(Precedence.PREDICATE, node);
    }

    private String list(List<Expression> nodes) {
        return join(nodes, node -> node.accept(this));
    }

    private static String negation(boolean negated) {
        return negated ? " NOT" : "";
    }

    @Override
    public String parameter(Expression.Parameter node) {
        return "$" + node.number();
    }

    @Override
    public String nullLiteral(Expression.NullLiteral node) {
        return "NULL";
    }

    @Override
    public String booleanLiteral(Expression.BooleanLiteral node) {
        return node.value() ? "TRUE" : "FALSE";
    }

    @Override
    public String integerLiteral(Expression.IntegerLiteral node) {
        return Long.toString(node.value());
    }

    @Override
    public String decimalLiteral(Expression.DecimalLiteral node) {
        String digits = node.value().toPlainString();
        if (node.value().scale() <= 0) {
            return digits + ".";
        }
        // The zero that toPlainString adds before the point must not take the number over the limit.
        return digits.length() > Limit.MAX_NUMBER_LENGTH ? digits.replaceFirst("^(-?)0", "$1") : digits;
    }

    @Override
    public String doubleLiteral(Expression.DoubleLiteral node) {
        String digits = Double.toString(node.value());
        return digits.contains("E") ? digits : digits + "E0";
    }

    @Override
    public String stringLiteral(Expression.StringLiteral node) {
        return SqlPrinter.string(node.value());
    }

    @Override
    public String column(Expression.Column node) {
        return (node.source() == null ? "" : name(node.source()) + ".") + name(node.name());
    }

    @Override
    public String field(Expression.Field node) {
        return atLeast(Precedence.PRIMARY, node.struct()) + "->" + name(node.name());
    }

    @Override
    public String subscript(Expression.Subscript node) {
        String base = atLeast(Precedence.PRIMARY, node.base());
        return (base.equals("ARRAY") ? "`ARRAY`" : base) + "[" + node.index().accept(this) + "]";
    }

    @Override
    public String sign(Expression.Sign node) {
        return (node.negative() ? "-" : "+") + above(Precedence.SIGN, node.operand());
    }

    @Override
    public String arithmetic(Expression.Arithmetic node) {
        Precedence own = precedence(node);
        return atLeast(own, node.left()) + " " + node.operator().symbol() + " " + above(own, node.right());
    }

    @Override
    public String concat(Expression.Concat node) {
        return atLeast(Precedence.CONCAT, node.left()) + " || " + above(Precedence.CONCAT, node.right());
    }

    @Override
    public String comparison(Expression.Comparison node) {
        return operand(node.left()) + " " + node.operator().symbol() + " " + operand(node.right());
    }

    @Override
    public String between(Expression.Between node) {
        return operand(node.value()) + negation(node.negated()) + " BETWEEN " + operand(node.low()) + " AND "
                + operand(node.high());
    }

    @Override
    public String in(Expression.In node) {
        return operand(node.value()) + negation(node.negated()) + " IN (" + list(node.items()) + ")";
    }

    @Override
    public String like(Expression.Like node) {
        String escape = node.escape() == null
                ? ""
                : " ESCAPE " + SqlPrinter.string(node.escape().toString());
        return operand(node.value()) + negation(node.negated()) + " LIKE " + operand(node.pattern()) + escape;
    }

    @Override
    public String isNull(Expression.IsNull node) {
        return operand(node.value()) + " IS" + negation(node.negated()) + " NULL";
    }

    @Override
    public String not(Expression.Not node) {
        return "NOT " + atLeast(Precedence.NOT, node.operand());
    }

    @Override
    public String logical(Expression.Logical node) {
        StringJoiner text = new StringJoiner(" " + node.operator() + " ");
        for (Expression operand : node.operands()) {
            text.add(above(precedence(node), operand));
        }
        return text.toString();
    }

    @Override
    public String caseOf(Expression.Case node) {
        StringJoiner text = new StringJoiner(" ").add("CASE");
        if (node.operand() != null) {
            text.add(node.operand().accept(this));
        }
        for (Expression.Case.When when : node.branches()) {
            text.add("WHEN")
                    .add(when.condition().accept(this))
                    .add("THEN")
                    .add(when.result().accept(this));
        }
        if (node.otherwise() != null) {
            text.add("ELSE").add(node.otherwise().accept(this));
        }
        return text.add("END").toString();
    }

    @Override
    public String cast(Expression.Cast node) {
        return "CAST(" + node.value().accept(this) + " AS " + SqlPrinter.print(node.type()) + ")";
    }

    @Override
    public String call(Expression.Call node) {
        String name = name(node.name());
        boolean likeConstructor = name.equals("MAP") || name.equals("STRUCT");
        return (likeConstructor ? "`" + name + "`" : name) + (node.distinct() ? "(DISTINCT " : "(")
                + (node.star() ? "*" : list(node.arguments())) + ")"
                + (node.filter() == null
                        ? ""
                        : " FILTER (WHERE " + node.filter().accept(this) + ")");
    }

    @Override
    public String over(Expression.Over node) {
        String window = (node.partitionBy().isEmpty() ? "" : "PARTITION BY " + list(node.partitionBy()))
                + QueryPrinter.orderBy(node.orderBy())
                + QueryPrinter.clause(
                        " ",
                        node.frame(),
                        frame -> frame.unit() + " BETWEEN " + bound(frame.start()) + " AND " + bound(frame.end()));
        return call(node.call()) + " OVER (" + window.strip() + ")";
    }

    private String bound(Frame.Bound bound) {
        return bound.side() == Frame.Side.CURRENT_ROW
                ? "CURRENT ROW"
                : (bound.offset() == null ? "UNBOUNDED" : bound.offset().accept(this)) + " " + bound.side();
    }

    @Override
    public String subquery(Expression.Subquery node) {
        return (node.value() == null ? "" : operand(node.value()) + " ")
                + (node.kind() == Expression.Subquery.Kind.SCALAR ? "" : node.kind() + " ") + "("
                + SqlPrinter.print(node.query()) + ")";
    }

    @Override
    public String intervalLiteral(Expression.IntervalLiteral node) {
        return IntervalBuilder.print(node);
    }

    @Override
    public String lambda(Expression.Lambda node) {
        String parameters = join(node.parameters(), SqlPrinter::name);
        return (node.parameters().size() == 1 ? parameters : "(" + parameters + ")") + " => "
                + node.body().accept(this);
    }

    @Override
    public String intervalUnit(Expression.IntervalUnit node) {
        return node.unit().name();
    }

    @Override
    public String arrayConstructor(Expression.ArrayConstructor node) {
        return "ARRAY[" + list(node.elements()) + "]";
    }

    @Override
    public String mapConstructor(Expression.MapConstructor node) {
        return "MAP("
                + join(
                        node.entries(),
                        entry -> entry.key().accept(this) + " := "
                                + entry.value().accept(this)) + ")";
    }

    @Override
    public String structConstructor(Expression.StructConstructor node) {
        return "STRUCT("
                + join(
                        node.fields(),
                        field -> name(field.name()) + " := " + field.value().accept(this)) + ")";
    }

    @Override
    public String atTimeZone(Expression.AtTimeZone node) {
        return atLeast(Precedence.PRIMARY, node.value()) + " AT TIME ZONE " + SqlPrinter.string(node.zone());
    }
}
