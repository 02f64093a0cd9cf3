package io.millrace.planner.type;

import io.millrace.sql.SqlPrinter;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A SQL type. Every type is nullable. {@code toString} gives the text that the HTTP API uses.
 *
 * <p>Outside a row, and inside containers, values are boxed as {@link Kind} lists.
 */
public sealed interface SqlType {
    SqlType NULL = new Simple(Kind.NULL);
    SqlType BOOLEAN = new Simple(Kind.BOOLEAN);
    SqlType INTEGER = new Simple(Kind.INTEGER);
    SqlType BIGINT = new Simple(Kind.BIGINT);
    SqlType DOUBLE = new Simple(Kind.DOUBLE);
    SqlType STRING = new Simple(Kind.STRING);
    SqlType BYTES = new Simple(Kind.BYTES);
    SqlType DATE = new Simple(Kind.DATE);
    SqlType TIME = new Simple(Kind.TIME);
    SqlType TIMESTAMP = new Simple(Kind.TIMESTAMP);

    Kind kind();

    enum Kind {
        /** The type of a bare NULL, until its context settles a real one. */
        NULL,
        /** {@code Boolean}. */
        BOOLEAN,
        /** {@code Integer}. */
        INTEGER,
        /** {@code Long}. */
        BIGINT,
        /** {@code Double}. */
        DOUBLE,
        /** {@code BigDecimal} with the type's scale. */
        DECIMAL,
        /** {@code String}. */
        STRING,
        /** {@code ByteBuffer}, from position to limit; neither is ever moved. */
        BYTES,
        /** {@code LocalDate}. */
        DATE,
        /** {@code LocalTime}, in whole milliseconds. */
        TIME,
        /** {@code Instant}, in whole milliseconds. */
        TIMESTAMP,
        /** {@code List}, which may hold nulls. */
        ARRAY,
        /** {@code Map}, which may hold nulls. */
        MAP,
        /** {@link io.millrace.extension.Struct}. */
        STRUCT
    }

    /** A type without parameters. Compare with {@code equals}: a stored plan brings its own instances. */
    record Simple(Kind kind) implements SqlType {
        @Override
        public String toString() {
            return kind.name();
        }
    }

    record DecimalType(int precision, int scale) implements SqlType {
        @Override
        public Kind kind() {
            return Kind.DECIMAL;
        }

        @Override
        public String toString() {
            return "DECIMAL(" + precision + ", " + scale + ")";
        }
    }

    record ArrayType(SqlType element) implements SqlType {
        @Override
        public Kind kind() {
            return Kind.ARRAY;
        }

        @Override
        public String toString() {
            return "ARRAY<" + element + ">";
        }
    }

    record MapType(SqlType key, SqlType value) implements SqlType {
        @Override
        public Kind kind() {
            return Kind.MAP;
        }

        @Override
        public String toString() {
            return "MAP<" + key + ", " + value + ">";
        }
    }

    record StructType(List<Column> fields) implements SqlType {
        public StructType {
            fields = List.copyOf(fields);
        }

        /** In a list that {@code Struct} shares instead of copying. */
        public List<String> names() {
            return List.copyOf(fields.stream().map(Column::name).toList());
        }

        @Override
        public Kind kind() {
            return Kind.STRUCT;
        }

        @Override
        public String toString() {
            return fields.stream().map(Column::toString).collect(Collectors.joining(", ", "STRUCT<", ">"));
        }
    }

    /** A named, typed position: a column of a row or a field of a struct. */
    record Column(String name, SqlType type) {
        public static List<SqlType> types(List<Column> columns) {
            return columns.stream().map(Column::type).toList();
        }

        @Override
        public String toString() {
            return SqlPrinter.backquoted(name) + " " + type;
        }
    }
}
