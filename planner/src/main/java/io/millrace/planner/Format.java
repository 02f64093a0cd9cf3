package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INVALID_FORMAT;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;

import io.millrace.planner.analyze.ColumnTypes;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** The formats that the runtime reads and writes, and what each can hold. */
enum Format {
    JSON,
    KAFKA,
    DELIMITED,
    NONE;

    private static final Set<String> SCHEMA_FORMATS = Set.of("AVRO", "JSON_SR", "PROTOBUF", "PROTOBUF_NOSR");
    private static final String USE_JSON = "Choose another, such as %s_FORMAT='JSON'.";

    static Format named(String name, Span span) {
        String upper = name.strip().toUpperCase(Locale.ROOT);
        List<String> names = Arrays.stream(values()).map(Format::name).toList();
        if (names.contains(upper)) {
            return valueOf(upper);
        }
        SqlException error = SCHEMA_FORMATS.contains(upper)
                ? SqlException.at(span, NOT_SUPPORTED).because("Millrace does not have the %s format", upper)
                : SqlException.at(span, INVALID_FORMAT).because("there is no format %s", name);
        error = error.hint("The formats are %s.", String.join(", ", names));
        throw SCHEMA_FORMATS.contains(upper) ? error : error.suggest(upper, names);
    }

    /** The side is {@code KEY} or {@code VALUE}. */
    void requireHolds(List<Column> columns, String side, Span span) {
        String part = side.toLowerCase(Locale.ROOT);
        if ((this == NONE && !columns.isEmpty()) || (this == KAFKA && columns.size() > 1)) {
            throw SqlException.at(span, INVALID_FORMAT)
                    .because(
                            "the %s format holds %s, but the %s has %s",
                            this,
                            this == NONE ? "no columns" : "one column",
                            part,
                            columns.stream().map(Column::name).collect(Collectors.joining(", ")))
                    .hint(USE_JSON, side);
        }
        for (Column column : columns) {
            if (!holds(column.type())) {
                throw SqlException.at(span, INVALID_FORMAT)
                        .because(
                                "the %s format cannot hold %s column %s, which is %s",
                                this, part, column.name(), column.type())
                        .hint(this == JSON ? "In JSON, the keys of a map must be STRING." : USE_JSON, side);
            }
        }
    }

    boolean holds(List<Column> columns) {
        return (this != KAFKA || columns.size() <= 1)
                && columns.stream().map(Column::type).allMatch(this::holds);
    }

    private boolean holds(SqlType type) {
        return switch (this) {
            case JSON ->
                !ColumnTypes.anyPart(
                        type,
                        part -> part instanceof SqlType.MapType map
                                && !map.key().equals(SqlType.STRING));
            case KAFKA ->
                switch (type.kind()) {
                    case INTEGER, BIGINT, DOUBLE, STRING, BYTES -> true;
                    default -> false;
                };
            case DELIMITED ->
                switch (type.kind()) {
                    case ARRAY, MAP, STRUCT -> false;
                    default -> true;
                };
            case NONE -> false;
        };
    }
}
