package io.millrace.planner;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.sql.SqlParser;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Property;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns what the catalog holds back into statements, in a form in which two can be compared. */
final class Definitions {
    private Definitions() {}

    static Statement parse(String stored) {
        return SqlParser.parseWithoutVariables(stored + ";").get(0).statement();
    }

    /** The text, without OR REPLACE and IF NOT EXISTS. */
    static String plain(Statement statement) {
        return SqlPrinter.print(withFlags(statement, false, false));
    }

    /** Any statement that lacks these flags stays as it is. */
    static Statement withFlags(Statement statement, boolean orReplace, boolean ifNotExists) {
        if (statement instanceof Statement.CreateSource s) {
            return new Statement.CreateSource(
                    s.kind(), s.name(), s.columns(), s.properties(), orReplace, ifNotExists, s.readOnly(), s.span());
        } else if (statement instanceof Statement.CreateAsSelect s) {
            return new Statement.CreateAsSelect(
                    s.kind(), s.name(), s.properties(), s.query(), orReplace, ifNotExists, s.span());
        } else if (statement instanceof Statement.CreateView s) {
            return new Statement.CreateView(s.name(), s.columns(), s.query(), orReplace, ifNotExists, s.span());
        } else if (statement instanceof Statement.CreateFunction s) {
            return new Statement.CreateFunction(
                    s.name(), s.parameters(), s.result(), s.body(), orReplace, ifNotExists, s.span());
        }
        return statement;
    }

    /** Declares the source over its topic as it is now: with added and inferred columns, and even if a query made it. */
    static Statement declaration(Source source) {
        Statement original = parse(source.sql());
        Map<String, Property> properties = new TreeMap<>();
        List<Property> written = original instanceof Statement.CreateSource declared
                ? declared.properties()
                : ((Statement.CreateAsSelect) original).properties();
        written.forEach(property -> properties.put(property.name().name(), property));
        if (source.origin() == Source.Origin.DERIVED) {
            // These were about the query, and the rest of the format may have come from its source.
            Stream.of(
                            Name.START_FROM,
                            Name.IDLE_TIMEOUT,
                            Name.GRACE_PERIOD,
                            Name.TTL,
                            Name.ON_ERROR,
                            Name.DEAD_LETTER_TOPIC)
                    .forEach(name -> properties.remove(name.name()));
            putOptions(properties, Side.KEY, source.keyFormat());
            putOptions(properties, Side.VALUE, source.valueFormat());
            KeyWindow window = source.window();
            if (window != null) {
                put(properties, Name.WINDOW_TYPE, window.kind().name());
            }
            if (window != null && window.sizeMillis() > 0) {
                put(properties, Name.WINDOW_SIZE, window.sizeMillis() + " MILLISECONDS");
            }
        }
        if (Format.valueOf(source.valueFormat().name()).wraps()
                && !source.valueFormat().wrapped()) {
            put(properties, Name.WRAP_SINGLE_VALUE, "false");
        }
        List<ColumnDefinition> columns = source.columns().stream()
                .filter(column -> Stream.of(Side.values())
                        .noneMatch(side -> column.role() == side.role && properties.containsKey(side.schemaId.name())))
                .map(column -> definition(column, source))
                .toList();
        return new Statement.CreateSource(
                source.kind(),
                new Identifier(source.name(), Span.NONE),
                columns,
                List.copyOf(properties.values()),
                false,
                false,
                source.isReadOnly(),
                Span.NONE);
    }

    static Property property(Name name, String value) {
        return new Property(
                new Identifier(name.name(), Span.NONE), new Expression.StringLiteral(value, Span.NONE), Span.NONE);
    }

    private static void put(Map<String, Property> properties, Name name, String value) {
        properties.putIfAbsent(name.name(), property(name, value));
    }

    private static void putOptions(Map<String, Property> properties, Side side, FormatSpec format) {
        format.options().forEach((option, value) -> {
            switch (option) {
                case Encoding.DELIMITER ->
                    put(properties, side.delimiter, value.replace(" ", "SPACE").replace("\t", "TAB"));
                case SchemaChoice.NULLS -> put(properties, side.nulls, value);
                case FormatSpec.FULL_NAME -> put(properties, side.fullName, value);
                default -> {}
            }
        });
    }

    private static ColumnDefinition definition(SourceColumn column, Source source) {
        ColumnDefinition.Role role = column.role() == SourceColumn.Role.KEY && source.isTable()
                ? ColumnDefinition.Role.PRIMARY_KEY
                : ColumnDefinition.Role.valueOf(column.role().name());
        return new ColumnDefinition(
                new Identifier(column.name(), Span.NONE),
                SqlParser.parseType(column.type().toString()),
                role,
                column.header(),
                Span.NONE);
    }
}
