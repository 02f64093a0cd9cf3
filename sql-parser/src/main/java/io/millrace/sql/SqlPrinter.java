package io.millrace.sql;

import io.millrace.sql.ast.DataType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Statement;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Turns syntax trees into SQL on one line. Parsing the text gives the same tree again, apart from spans. */
public final class SqlPrinter {
    /** A leading digit is legal, but could read as a number: {@code 2E3}, or {@code T.2ND}. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Z_][A-Z0-9_@]*");

    private SqlPrinter() {}

    /** The statement, with its semicolon. */
    public static String print(Statement statement) {
        return statement.accept(StatementPrinter.INSTANCE) + ";";
    }

    public static String print(Query query) {
        return QueryPrinter.INSTANCE.query(query);
    }

    public static String print(Expression expression) {
        return expression.accept(ExpressionPrinter.INSTANCE);
    }

    public static String print(DataType type) {
        return type.accept(new TypePrinter());
    }

    /** Whether two expressions are the same apart from their spans. */
    public static boolean same(Expression left, Expression right) {
        return print(left).equals(print(right));
    }

    /** The name, in backquotes if it would not read back the same without. */
    public static String identifier(String name) {
        return isPlain(name) ? name : backquoted(name);
    }

    /** The name in backquotes, whether or not it needs them. */
    public static String backquoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** The text as a string literal. */
    public static String string(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    static boolean isPlain(String name) {
        return PLAIN_NAME.matcher(name).matches() && !Keywords.isReserved(name);
    }

    static String name(Identifier identifier) {
        return identifier(identifier.name());
    }

    /** A loop, because a stream would cost ten stack frames for each level of a tree. */
    static <T> String join(List<T> items, Function<T, String> printer) {
        StringJoiner text = new StringJoiner(", ");
        for (T item : items) {
            text.add(printer.apply(item));
        }
        return text.toString();
    }

    private static final class TypePrinter implements DataType.Visitor<String> {
        @Override
        public String named(DataType.Named node) {
            return name(node.name());
        }

        @Override
        public String decimal(DataType.Decimal node) {
            return "DECIMAL(" + node.precision() + ", " + node.scale() + ")";
        }

        @Override
        public String arrayOf(DataType.ArrayOf node) {
            return "ARRAY<" + node.element().accept(this) + ">";
        }

        @Override
        public String mapOf(DataType.MapOf node) {
            return "MAP<" + node.key().accept(this) + ", " + node.value().accept(this) + ">";
        }

        @Override
        public String structOf(DataType.StructOf node) {
            return "STRUCT<"
                    + join(
                            node.fields(),
                            field -> name(field.name()) + " " + field.type().accept(this)) + ">";
        }
    }
}
