package io.millrace.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row of a result. A name means the column with just that name, or else in upper case. */
public final class Row {
    private final List<String> columns;
    private final QueryResult.Row row;

    Row(List<String> columns, QueryResult.Row row) {
        this.columns = columns;
        this.row = row;
    }

    public List<String> columns() {
        return columns;
    }

    /** Whether a push query says that the table no longer has this key. */
    public boolean isDeleted() {
        return row.deleted();
    }

    /**
     * A column as a boxed primitive, {@code String}, {@code BigDecimal}, {@code Instant}, {@code LocalDate}, {@code
     * LocalTime}, {@code byte[]}, {@code List}, {@code Map} or record; null for NULL.
     *
     * @throws IllegalArgumentException if there is no such column, or the class cannot hold its value
     */
    public <T> @Nullable T get(String column, Class<T> type) {
        int position =
                columns.contains(column) ? columns.indexOf(column) : columns.indexOf(column.toUpperCase(Locale.ROOT));
        if (position < 0) {
            throw new IllegalArgumentException("there is no column " + column + " among " + columns);
        }
        return JavaJson.fromJson(row.values().get(position), type);
    }

    /** The whole row as a record, whose components name columns in any case. */
    public <T extends Record> T as(Class<T> type) {
        return Objects.requireNonNull(JavaJson.fromJson(json(), type));
    }

    private JsonNode json() {
        ObjectNode json = Json.object();
        for (int at = 0; at < columns.size(); at++) {
            json.set(columns.get(at), row.values().get(at));
        }
        return json;
    }

    /** As a JSON object. */
    @Override
    public String toString() {
        return json().toString();
    }
}
