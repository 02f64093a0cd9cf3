package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_TYPE;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.TYPE_NOT_FOUND;

import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.DataType;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Turns types as written into SQL types. */
public final class TypeResolver {
    /** Bounds the work that one decimal operation can cost. */
    static final int MAX_DECIMAL_PRECISION = 1_000;

    private static final Map<String, SqlType> BUILT_IN = Map.ofEntries(
            Map.entry("BOOLEAN", SqlType.BOOLEAN),
            Map.entry("INT", SqlType.INTEGER),
            Map.entry("INTEGER", SqlType.INTEGER),
            Map.entry("BIGINT", SqlType.BIGINT),
            Map.entry("DOUBLE", SqlType.DOUBLE),
            Map.entry("STRING", SqlType.STRING),
            Map.entry("VARCHAR", SqlType.STRING),
            Map.entry("BYTES", SqlType.BYTES),
            Map.entry("DATE", SqlType.DATE),
            Map.entry("TIME", SqlType.TIME),
            Map.entry("TIMESTAMP", SqlType.TIMESTAMP));

    /** What other databases call them. */
    private static final Map<String, SqlType> FOREIGN = Map.of(
            "TEXT", SqlType.STRING,
            "CHAR", SqlType.STRING,
            "FLOAT", SqlType.DOUBLE,
            "REAL", SqlType.DOUBLE,
            "LONG", SqlType.BIGINT,
            "SMALLINT", SqlType.INTEGER,
            "TINYINT", SqlType.INTEGER,
            "BOOL", SqlType.BOOLEAN,
            "DATETIME", SqlType.TIMESTAMP,
            "BLOB", SqlType.BYTES);

    private final Map<String, SqlType> customTypes;

    /** Takes the types made by CREATE TYPE, by name. */
    public TypeResolver(Map<String, SqlType> customTypes) {
        this.customTypes = customTypes;
    }

    /** Whether the name is taken by a type of the language. */
    public static boolean isBuiltIn(String name) {
        return BUILT_IN.containsKey(name.toUpperCase(Locale.ROOT));
    }

    public SqlType resolve(DataType type) {
        return TypeLimits.check(type.accept(new Resolution()), type.span());
    }

    private final class Resolution implements DataType.Visitor<SqlType> {
        @Override
        public SqlType named(DataType.Named node) {
            String name = node.name().name();
            SqlType type = BUILT_IN.getOrDefault(name.toUpperCase(Locale.ROOT), customTypes.get(name));
            if (type == null) {
                Set<String> known = new TreeSet<>(BUILT_IN.keySet());
                known.addAll(customTypes.keySet());
                SqlException error =
                        SqlException.at(node.span(), TYPE_NOT_FOUND).because("there is no type %s", name);
                SqlType meant = FOREIGN.get(name);
                throw meant == null ? error.suggest(name, known) : error.hint("Use %s.", meant);
            }
            return type;
        }

        @Override
        public SqlType decimal(DataType.Decimal node) {
            if (node.precision() < 1 || node.scale() < 0 || node.scale() > node.precision()) {
                throw SqlException.at(node.span(), INVALID_TYPE)
                        .because("DECIMAL(%d, %d) is not a valid type", node.precision(), node.scale())
                        .hint("The precision must be at least 1, and the scale between 0 and the precision.");
            }
            if (node.precision() > MAX_DECIMAL_PRECISION) {
                throw SqlException.at(node.span(), LIMIT_EXCEEDED)
                        .because("a DECIMAL may have at most %d digits", MAX_DECIMAL_PRECISION);
            }
            return new SqlType.DecimalType(node.precision(), node.scale());
        }

        @Override
        public SqlType arrayOf(DataType.ArrayOf node) {
            return new SqlType.ArrayType(node.element().accept(this));
        }

        @Override
        public SqlType mapOf(DataType.MapOf node) {
            return new SqlType.MapType(node.key().accept(this), node.value().accept(this));
        }

        @Override
        public SqlType structOf(DataType.StructOf node) {
            Set<String> names = new HashSet<>();
            List<SqlType.Column> fields = new ArrayList<>();
            for (DataType.Field field : node.fields()) {
                if (!names.add(field.name().name())) {
                    throw SqlException.at(field.name().span(), DUPLICATE_NAME)
                            .because(
                                    "the struct has two fields named %s",
                                    field.name().name());
                }
                fields.add(new SqlType.Column(field.name().name(), field.type().accept(this)));
            }
            return new SqlType.StructType(fields);
        }
    }
}
