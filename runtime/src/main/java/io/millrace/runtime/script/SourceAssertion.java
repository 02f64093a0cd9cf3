package io.millrace.runtime.script;

import static io.millrace.sql.error.ErrorCode.ASSERTION_FAILED;
import static io.millrace.sql.error.ErrorCode.INVALID_PROPERTY;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.typing.TypeResolver;
import io.millrace.sql.Identifiers;
import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.Property;
import io.millrace.sql.ast.Statement.AssertSource;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks ASSERT STREAM and ASSERT TABLE against the catalog. */
public final class SourceAssertion {
    private static final String NONE = "none";
    private static final List<String> COMPARED = List.of(
            "KAFKA_TOPIC",
            "PARTITIONS",
            "FORMAT",
            "KEY_FORMAT",
            "VALUE_FORMAT",
            "KEY_DELIMITER",
            "VALUE_DELIMITER",
            "WRAP_SINGLE_VALUE",
            "TIMESTAMP",
            "TIMESTAMP_FORMAT");

    private SourceAssertion() {}

    /** Columns and a WITH clause are each compared only if given. */
    static void check(AssertSource expected, Catalog catalog) {
        Source actual = catalog.require(expected.name());
        same("kind", expected.kind(), actual.kind());
        if (!expected.columns().isEmpty()) {
            checkColumns(expected.columns(), actual, catalog);
        }
        for (Property property : expected.properties()) {
            String name = property.name().name().toUpperCase(Locale.ROOT);
            if (!COMPARED.contains(name)) {
                throw SqlException.at(property.span(), INVALID_PROPERTY)
                        .because("an assertion cannot compare %s", name)
                        .hint("It compares %s.", String.join(", ", COMPARED));
            }
        }
        if (!expected.properties().isEmpty()) {
            checkProperties(new PropertyList(expected.properties()), actual);
        }
    }

    /** Throws {@link SqlException} unless names, types, order and roles agree. KEY and PRIMARY KEY are one role. */
    public static void checkColumns(List<ColumnDefinition> expected, Source actual, Catalog catalog) {
        TypeResolver types = new TypeResolver(catalog.types());
        List<SourceColumn> columns = expected.stream()
                .map(column -> new SourceColumn(
                        column.name().name(), types.resolve(column.type()), role(column), column.headerName()))
                .toList();
        same("columns", describe(columns), describe(actual.columns()));
    }

    private static Role role(ColumnDefinition column) {
        return switch (column.role()) {
            case VALUE -> Role.VALUE;
            case KEY, PRIMARY_KEY -> Role.KEY;
            case HEADERS -> Role.HEADERS;
            case HEADER -> Role.HEADER;
        };
    }

    private static String describe(List<SourceColumn> columns) {
        return columns.stream()
                .map(column -> column.column()
                        + (column.role() == Role.VALUE ? "" : " " + column.role())
                        + (column.header() == null ? "" : "('" + column.header() + "')"))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private static void checkProperties(PropertyList with, Source actual) {
        with.text("KAFKA_TOPIC").ifPresent(topic -> same("topic", topic, actual.topic()));
        with.text("PARTITIONS").ifPresent(count -> same("partitions", count, String.valueOf(actual.partitions())));
        checkFormat(with, "KEY", actual.keyFormat());
        checkFormat(with, "VALUE", actual.valueFormat());
        same(
                "WRAP_SINGLE_VALUE",
                with.text("WRAP_SINGLE_VALUE")
                        .map(Boolean::valueOf)
                        .orElse(!Set.of("KAFKA", "DELIMITED", "NONE")
                                .contains(actual.valueFormat().name())),
                actual.valueFormat().wrapped());
        Optional<Source.EventTime> time = Optional.ofNullable(actual.time());
        same(
                "TIMESTAMP",
                with.text("TIMESTAMP").map(Identifiers::fold).orElse(NONE),
                time.map(Source.EventTime::column).orElse(NONE));
        same(
                "TIMESTAMP_FORMAT",
                with.text("TIMESTAMP_FORMAT").orElse(NONE),
                time.map(Source.EventTime::pattern).orElse(NONE));
    }

    private static void checkFormat(PropertyList with, String side, FormatSpec actual) {
        with.text(side + "_FORMAT")
                .or(() -> with.text("FORMAT"))
                .ifPresent(name -> same(side + "_FORMAT", name.toUpperCase(Locale.ROOT), actual.name()));
        String delimiter = actual.options().getOrDefault("delimiter", ",");
        same(
                side + "_DELIMITER",
                with.text(side + "_DELIMITER").orElse(","),
                delimiter.replace("\t", "TAB").replace(" ", "SPACE"));
    }

    private static void same(String what, Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw SqlException.of(ASSERTION_FAILED).because("expected %s %s but found %s", what, expected, actual);
        }
    }
}
