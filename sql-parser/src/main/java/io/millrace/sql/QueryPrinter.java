package io.millrace.sql;

import static io.millrace.sql.SqlPrinter.name;

import io.millrace.sql.ExpressionPrinter.Precedence;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Interval;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.SortKey;
import io.millrace.sql.ast.Window;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Prints a SELECT. */
final class QueryPrinter implements SelectItem.Visitor<String>, Relation.Visitor<String> {
    static final QueryPrinter INSTANCE = new QueryPrinter();

    private QueryPrinter() {}

    String query(Query query) {
        return (query.with().isEmpty() ? "" : "WITH " + SqlPrinter.join(query.with(), this::commonTable) + " ")
                + (query.from() instanceof Relation.SetOperation set ? setOperation(set) : select(query))
                + orderBy(query.orderBy())
                + clause(" EMIT ", query.emit(), Query.Emit::name)
                + clause(" LIMIT ", query.limit(), limit -> Integer.toString(limit.rows()))
                + (query.offset() == 0 ? "" : " OFFSET " + query.offset());
    }

    /** Whether it has clauses that an operand of a UNION can have only in parentheses. */
    static boolean isEnclosed(Query query) {
        return !query.with().isEmpty()
                || !query.orderBy().isEmpty()
                || query.emit() != null
                || query.limit() != null
                || query.offset() > 0;
    }

    private String commonTable(Query.CommonTable table) {
        return name(table.name()) + names(table.columns()) + " AS (" + query(table.query()) + ")";
    }

    private String select(Query query) {
        return (query.distinct() ? "SELECT DISTINCT " : "SELECT ")
                + SqlPrinter.join(query.select(), item -> item.accept(this))
                + (query.from() instanceof Relation.Nothing ? "" : " FROM ")
                + query.from().accept(this)
                + clause(" WINDOW ", query.window(), QueryPrinter::window)
                + clause(" WHERE ", query.where(), SqlPrinter::print)
                + keys(" GROUP BY ", query.groupBy())
                + keys(" PARTITION BY ", query.partitionBy())
                + clause(" HAVING ", query.having(), SqlPrinter::print)
                + clause(" QUALIFY ", query.qualify(), SqlPrinter::print);
    }

    static String orderBy(List<SortKey> keys) {
        return keys.isEmpty()
                ? ""
                : " ORDER BY "
                        + SqlPrinter.join(
                                keys,
                                key -> SqlPrinter.print(key.expression())
                                        + (key.descending() ? " DESC" : "")
                                        + clause(" NULLS ", key.nulls(), SortKey.Nulls::name));
    }

    static String names(List<Identifier> names) {
        return names.isEmpty() ? "" : " (" + SqlPrinter.join(names, SqlPrinter::name) + ")";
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
        return name(node.name())
                + clause(
                        " FOR SYSTEM_TIME AS OF ",
                        node.asOf(),
                        time -> ExpressionPrinter.INSTANCE.atLeast(Precedence.SIGN, time))
                + clause(" AS ", node.alias(), SqlPrinter::name);
    }

    @Override
    public String derived(Relation.Derived node) {
        return "(" + query(node.query()) + ")" + clause(" AS ", node.alias(), SqlPrinter::name) + names(node.columns());
    }

    @Override
    public String function(Relation.Function node) {
        StringJoiner arguments = new StringJoiner(", ", "(", ")");
        if (node.table() != null) {
            arguments.add("TABLE " + node.table().accept(this) + " PARTITION BY" + names(node.partitionBy()));
        }
        node.arguments().forEach(argument -> arguments.add(SqlPrinter.print(argument)));
        return name(node.name()) + arguments + clause(" AS ", node.alias(), SqlPrinter::name);
    }

    @Override
    public String setOperation(Relation.SetOperation node) {
        StringJoiner text = new StringJoiner(" " + node.kind() + (node.all() ? " ALL " : " "));
        for (Query operand : node.operands()) {
            text.add(
                    isEnclosed(operand) || operand.from() instanceof Relation.SetOperation
                            ? "(" + query(operand) + ")"
                            : query(operand));
        }
        return text.toString();
    }

    @Override
    public String nothing(Relation.Nothing node) {
        return "";
    }

    @Override
    public String join(Relation.Join node) {
        String condition = clause(" ON ", node.condition(), SqlPrinter::print)
                + (node.using().isEmpty() ? "" : " USING" + names(node.using()));
        return node.left().accept(this) + " " + (condition.isEmpty() ? "CROSS" : node.kind()) + " JOIN "
                + node.right().accept(this) + clause(" WITHIN ", node.within(), QueryPrinter::within) + condition;
    }

    private static String within(Relation.Within within) {
        String before = interval(within.before());
        String after = interval(within.after());
        return (before.equals(after) ? before : "(" + before + ", " + after + ")")
                + clause(" GRACE PERIOD ", within.grace(), QueryPrinter::interval);
    }

    private static String window(Window window) {
        return window.kind()
                + (window.kind() == Window.Kind.SESSION ? " (" : " (SIZE ")
                + interval(window.size())
                + clause(", ADVANCE BY ", window.advance(), QueryPrinter::interval)
                + clause(", RETENTION ", window.retention(), QueryPrinter::interval)
                + clause(", GRACE PERIOD ", window.grace(), QueryPrinter::interval)
                + (window.processingTime() ? ") BY PROCESSING TIME" : ")");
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
