package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.INVALID_TYPE;
import static io.millrace.sql.error.ErrorCode.RESERVED_NAME;

import io.millrace.planner.analyze.ColumnTypes;
import io.millrace.planner.analyze.SystemColumns;
import io.millrace.planner.analyze.TypeBudget;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.ColumnDefinition;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks the columns that a statement declares. */
final class ColumnList {
    private static final SqlType HEADERS_TYPE = new SqlType.ArrayType(
            new SqlType.StructType(List.of(new Column("KEY", SqlType.STRING), new Column("VALUE", SqlType.BYTES))));

    private ColumnList() {}

    /** The existing columns, then the defined ones. */
    static List<SourceColumn> extend(
            List<SourceColumn> existing, List<ColumnDefinition> definitions, SourceKind kind, Context context) {
        Map<String, SourceColumn> columns = new LinkedHashMap<>();
        existing.forEach(column -> columns.put(column.name(), column));
        List<SourceColumn> headers =
                new ArrayList<>(existing.stream().filter(SourceColumn::isHeader).toList());
        TypeBudget types = new TypeBudget();
        for (ColumnDefinition definition : definitions) {
            SourceColumn column = column(definition, kind, context.type(definition.type()));
            types.spend(column.type(), definition.span());
            if (columns.putIfAbsent(column.name(), column) != null) {
                throw SqlException.at(definition.name().span(), DUPLICATE_NAME)
                        .because("there is already a column %s", column.name());
            }
            if (column.isHeader()) {
                requireOwnHeader(column, headers, definition.span());
                headers.add(column);
            }
        }
        return List.copyOf(columns.values());
    }

    /** The declared columns, between those that schemas gave. */
    static List<SourceColumn> withInferred(
            List<Column> keys, List<SourceColumn> declared, List<Column> values, Span span) {
        List<SourceColumn> columns =
                new ArrayList<>(keys.stream().map(SourceColumn::key).toList());
        columns.addAll(declared);
        values.stream().map(SourceColumn::value).forEach(columns::add);
        keys.forEach(key -> ColumnTypes.requireKeyType(key.type(), span));
        TypeBudget types = new TypeBudget();
        Set<String> names = new HashSet<>();
        for (SourceColumn column : columns) {
            types.spend(column.type(), span);
            if (SystemColumns.contains(column.name()) || !names.add(column.name())) {
                throw SqlException.at(span, DUPLICATE_NAME)
                        .because("the schema has a field %s, which is also the name of another column", column.name())
                        .hint("Give the key column another name, or declare the value columns.");
            }
        }
        return List.copyOf(columns);
    }

    private static SourceColumn column(ColumnDefinition definition, SourceKind kind, SqlType type) {
        String name = definition.name().name();
        if (SystemColumns.contains(name)) {
            throw SqlException.at(definition.name().span(), RESERVED_NAME)
                    .because("%s is the name of a system column, so it cannot be declared", name);
        }
        Role role = switch (definition.role()) {
            case VALUE -> Role.VALUE;
            case KEY, PRIMARY_KEY -> key(definition, kind, type);
            case HEADERS -> header(definition, Role.HEADERS, HEADERS_TYPE, type);
            case HEADER -> header(definition, Role.HEADER, SqlType.BYTES, type);
        };
        return new SourceColumn(name, type, role, definition.headerName());
    }

    private static Role key(ColumnDefinition definition, SourceKind kind, SqlType type) {
        boolean table = kind == SourceKind.TABLE;
        if (table != (definition.role() == ColumnDefinition.Role.PRIMARY_KEY)) {
            throw SqlException.at(definition.span(), INVALID_KEY)
                    .because("a %s has no %s columns", Context.word(kind), table ? "KEY" : "PRIMARY KEY")
                    .hint("Write %s.", table ? "PRIMARY KEY" : "KEY");
        }
        ColumnTypes.requireKeyType(type, definition.type().span());
        return Role.KEY;
    }

    private static Role header(ColumnDefinition definition, Role role, SqlType required, SqlType type) {
        if (!type.equals(required)) {
            throw SqlException.at(definition.type().span(), INVALID_TYPE)
                    .because("a %s column must be %s, not %s", role, required, type);
        }
        return role;
    }

    private static void requireOwnHeader(SourceColumn column, List<SourceColumn> earlier, Span span) {
        for (SourceColumn other : earlier) {
            if (column.header() == null
                    || other.header() == null
                    || column.header().equals(other.header())) {
                throw SqlException.at(span, DUPLICATE_NAME)
                        .because("columns %s and %s read the same header", other.name(), column.name())
                        .hint("Declare one HEADERS column, or HEADER columns for different headers.");
            }
        }
    }
}
