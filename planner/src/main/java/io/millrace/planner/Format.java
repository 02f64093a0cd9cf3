package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INVALID_FORMAT;

import io.millrace.planner.analyze.ColumnTypes;
import io.millrace.planner.schema.Language;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The formats that the runtime reads and writes, and what each can hold. */
enum Format {
    JSON(null),
    AVRO(Language.AVRO),
    PROTOBUF(Language.PROTOBUF),
    PROTOBUF_NOSR(Language.PROTOBUF),
    JSON_SR(Language.JSON),
    DEBEZIUM_JSON(null),
    DEBEZIUM_AVRO(Language.AVRO),
    KAFKA(null),
    DELIMITED(null),
    NONE(null);

    private static final String USE_JSON = "Choose another, such as %s_FORMAT='JSON'.";

    /** Of its schemas, if it has any. */
    final @Nullable Language language;

    Format(@Nullable Language language) {
        this.language = language;
    }

    boolean hasRegistry() {
        return language != null && this != PROTOBUF_NOSR;
    }

    /** Whether it can put columns inside a record. */
    boolean wraps() {
        return plain() == JSON || language != null;
    }

    /** Whether it can write a lone column outside a record. */
    boolean unwraps() {
        return language != Language.PROTOBUF && !isCaptured();
    }

    boolean isCaptured() {
        return plain() != this;
    }

    /** What Millrace writes in its place. */
    Format plain() {
        return switch (this) {
            case DEBEZIUM_JSON -> JSON;
            case DEBEZIUM_AVRO -> AVRO;
            default -> this;
        };
    }

    static Format named(String name, Span span) {
        String upper = name.strip().toUpperCase(Locale.ROOT);
        List<String> names = Arrays.stream(values()).map(Format::name).toList();
        if (names.contains(upper)) {
            return valueOf(upper);
        }
        throw SqlException.at(span, INVALID_FORMAT)
                .because("there is no format %s", name)
                .hint("The formats are %s.", String.join(", ", names))
                .suggest(upper, names);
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
                        .hint(wraps() ? "The keys of a map must be STRING." : USE_JSON, side);
            }
        }
    }

    boolean holds(List<Column> columns) {
        return (this != KAFKA || columns.size() <= 1)
                && columns.stream().map(Column::type).allMatch(this::holds);
    }

    private boolean holds(SqlType type) {
        return switch (this) {
            case JSON, DEBEZIUM_JSON, DEBEZIUM_AVRO, AVRO, PROTOBUF, PROTOBUF_NOSR, JSON_SR ->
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
