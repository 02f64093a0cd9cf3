package io.millrace.planner.catalog;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a stream or table, and the part of a record that holds it.
 *
 * @param header the header's name, exactly when the role is {@link Role#HEADER}
 */
public record SourceColumn(
        String name, SqlType type, Role role, @Nullable String header) {
    public enum Role {
        KEY,
        VALUE,
        /** Every header of the record. */
        HEADERS,
        /** The last header of one name. */
        HEADER
    }

    public static SourceColumn key(Column column) {
        return new SourceColumn(column.name(), column.type(), Role.KEY, null);
    }

    public static SourceColumn value(Column column) {
        return new SourceColumn(column.name(), column.type(), Role.VALUE, null);
    }

    public static List<Column> withRole(List<SourceColumn> columns, Role role) {
        return columns.stream()
                .filter(column -> column.role() == role)
                .map(SourceColumn::column)
                .toList();
    }

    public boolean isHeader() {
        return role == Role.HEADERS || role == Role.HEADER;
    }

    public Column column() {
        return new Column(name, type);
    }
}
