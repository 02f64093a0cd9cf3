package io.millrace.sql;

import static io.millrace.sql.SqlPrinter.name;

import io.millrace.sql.ExpressionPrinter.Precedence;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Interval;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.Window;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Prints a SELECT. */
final class QueryPrinter implements SelectItem.Visitor<String>, Relation.Visitor<String> {
    static final QueryPrinter INSTANCE = new QueryPrinter();

    private QueryPrinter() {}

    String query(Query query) {
        return "SELECT " + SqlPrinter.join(query.select(), item -> item.accept(this))
                + " FROM " + query.from().accept(this)
                + clause(" WINDOW ", query.window(), QueryPrinter::window)
                + clause(" WHERE ", query.where(), SqlPrinter::print)
                + keys(" GROUP BY ", query.groupBy())
                + keys(" PARTITION BY ", query.partitionBy())
                + clause(" HAVING ", query.having(), SqlPrinter::print)
                + clause(" EMIT ", query.emit(), Query.Emit::name)
                + clause(" LIMIT ", query.limit(), limit -> Integer.toString(limit.rows()));
    }

    @Override
    public String single(SelectItem.Single node) {
        return SqlPrinter.print(node.expression()) + clause(" AS ", node.alias(), SqlPrinter::name);
    }

    @Override
    public String allColumns(SelectItem.AllColumns node) {
        return node.source() == null ? "*" : name(node.source()) + ".*";
    }

    @Override
    public String allFields(SelectItem.AllFields node) {
        return ExpressionPrinter.INSTANCE.atLeast(Precedence.PRIMARY, node.struct()) + "->*";
    }

    @Override
    public String named(Relation.Named node) {
        return name(node.name()) + clause(" AS ", node.alias(), SqlPrinter::name);
    }

    @Override
    public String join(Relation.Join node) {
        return node.left().accept(this) + " " + node.kind() + " JOIN "
                + node.right().accept(this) + clause(" WITHIN ", node.within(), QueryPrinter::within) + " ON "
                + SqlPrinter.print(node.condition());
    }

    private static String within(Relation.Within within) {
        String before = interval(within.before());
        String after = interval(within.after());
        return (before.equals(after) ? before : "(" + before + ", " + after + ")")
                + clause(" GRACE PERIOD ", within.grace(), QueryPrinter::interval);
    }

    private static String window(Window window) {
        return window.kind() + (window.kind() == Window.Kind.SESSION ? " (" : " (SIZE ") + interval(window.size())
                + clause(", ADVANCE BY ", window.advance(), QueryPrinter::interval)
                + clause(", RETENTION ", window.retention(), QueryPrinter::interval)
                + clause(", GRACE PERIOD ", window.grace(), QueryPrinter::interval) + ")";
    }

    private static String keys(String keyword, List<Expression> keys) {
        return keys.isEmpty()
                ? ""
                : keyword + SqlPrinter.join(keys, key -> ExpressionPrinter.INSTANCE.atLeast(Precedence.NOT, key));
    }

    static String interval(Interval interval) {
        String plural = interval.unit().name();
        return interval.amount() + " " + (interval.amount() == 1 ? plural.substring(0, plural.length() - 1) : plural);
    }

    /** The prefix and the part, or nothing if the part is absent. */
    static <T> String clause(String prefix, @Nullable T part, Function<T, String> printer) {
        return part == null ? "" : prefix + printer.apply(part);
    }
}
