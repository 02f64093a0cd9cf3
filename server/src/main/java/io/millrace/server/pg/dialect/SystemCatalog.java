package io.millrace.server.pg.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.View;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.typing.Arguments;
import io.millrace.runtime.read.SystemTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The parts of pg_catalog and information_schema that tools read to list tables and columns. Streams and tables are all
 * ordinary tables in the schema public, and a table's key is its primary key.
 */
public final class SystemCatalog {
    public static final String VERSION = "15.0";
    static final String DATABASE = "millrace";

    private static final int CATALOG_OID = 11;
    private static final int PUBLIC_OID = 2200;
    private static final int OWNER_OID = 10;
    private static final int FIRST_USER_OID = 16_384;
    private static final int VIEW_METHOD = 0;
    private static final int STREAM_METHOD = 1;
    private static final int TABLE_METHOD = 2;
    private static final int INDEX_METHOD = 403;

    /**
     * @param method its access method
     * @param key the places of its columns, from 1
     */
    private record Relation(int oid, String name, int method, List<Column> columns, List<Integer> key) {
        boolean isView() {
            return method == VIEW_METHOD;
        }

        int indexOid() {
            return oid + 1;
        }

        String indexName() {
            return name + "_pkey";
        }

        String keyText() {
            return key.stream().map(place -> columns.get(place - 1).name()).collect(Collectors.joining(", ", "(", ")"));
        }
    }

    private record Attribute(Relation relation, int place, String name, SqlType type) {
        boolean isKey() {
            return relation.key().contains(place);
        }
    }

    private SystemCatalog() {}

    /** It follows from the name, so that it stays the same between a tool's queries and on every node. */
    static int oid(String name) {
        CRC32 hash = new CRC32();
        hash.update(name.getBytes(UTF_8));
        return FIRST_USER_OID + (int) (hash.getValue() % (Integer.MAX_VALUE - 2 * FIRST_USER_OID) & ~1);
    }

    private static Stream<Relation> relations(Catalog catalog) {
        Set<Integer> taken = new HashSet<>();
        List<Relation> relations = new ArrayList<>();
        for (Source source : catalog.sources()) {
            String name = Names.across(source.name());
            List<Column> columns = new ArrayList<>();
            List<Integer> key = new ArrayList<>();
            for (SourceColumn column : source.columns()) {
                columns.add(new Column(Names.across(column.name()), column.type()));
                if (column.role() == SourceColumn.Role.KEY) {
                    key.add(columns.size());
                }
            }
            for (String bound : source.window() == null ? List.<String>of() : List.of("windowstart", "windowend")) {
                columns.add(new Column(bound, SqlType.BIGINT));
                key.add(columns.size());
            }
            relations.add(new Relation(
                    freeOid(name, taken),
                    name,
                    source.isTable() ? TABLE_METHOD : STREAM_METHOD,
                    columns,
                    source.isTable() ? key : List.of()));
        }
        for (View view : catalog.views()) {
            String name = Names.across(view.name());
            List<Column> columns = view.columns().stream()
                    .map(column -> new Column(Names.across(column.name()), column.type()))
                    .toList();
            relations.add(new Relation(freeOid(name, taken), name, VIEW_METHOD, columns, List.of()));
        }
        return relations.stream();
    }

    private static int freeOid(String name, Set<Integer> taken) {
        int oid = oid(name);
        while (!taken.add(oid)) {
            oid += 2;
        }
        return oid;
    }

    private static Stream<Relation> keyed(Catalog catalog) {
        return relations(catalog).filter(relation -> !relation.key().isEmpty());
    }

    private static Stream<Attribute> attributes(Catalog catalog) {
        return relations(catalog)
                .flatMap(relation -> IntStream.range(0, relation.columns().size())
                        .mapToObj(at -> new Attribute(
                                relation,
                                at + 1,
                                relation.columns().get(at).name(),
                                relation.columns().get(at).type())));
    }

    /** The tables, given Postgres's settings as a new session has them. */
    public static List<SystemTable> tables(Map<String, String> settings) {
        return Stream.of(server(settings), pgCatalog(), informationSchema())
                .flatMap(List::stream)
                .toList();
    }

    private static List<SystemTable> server(Map<String, String> settings) {
        return List.of(
                table(
                        "pg_database",
                        "oid INT, datname STRING",
                        catalog -> Stream.of(row(1, DATABASE)),
                        "datdba",
                        OWNER_OID,
                        "encoding",
                        6,
                        "datcollate",
                        "C",
                        "datctype",
                        "C",
                        "datlocprovider",
                        "c",
                        "daticulocale",
                        null,
                        "datacl",
                        null,
                        "datistemplate",
                        false,
                        "datallowconn",
                        true),
                table(
                        "pg_namespace",
                        "oid INT, nspname STRING",
                        catalog -> Stream.of(
                                row(CATALOG_OID, "pg_catalog"),
                                row(PUBLIC_OID, "public"),
                                row(13_000, "information_schema")),
                        "nspowner",
                        OWNER_OID,
                        "nspacl",
                        null),
                table(
                        "pg_am",
                        "oid INT, amname STRING",
                        catalog -> Stream.of(
                                row(STREAM_METHOD, "stream"), row(TABLE_METHOD, "table"), row(INDEX_METHOD, "btree"))),
                table(
                        "pg_roles",
                        "oid INT, rolname STRING",
                        catalog -> Stream.of(row(OWNER_OID, DATABASE)),
                        "rolsuper",
                        false),
                table(
                        "pg_settings",
                        "name STRING, setting STRING",
                        catalog ->
                                settings.entrySet().stream().map(setting -> row(setting.getKey(), setting.getValue()))),
                table(
                        "pg_type",
                        "oid INT, typname STRING, typlen INT, typelem INT, typarray INT",
                        catalog -> Arrays.stream(PgType.values())
                                .flatMap(type -> Stream.of(
                                        row(type.oid(), type.label(), type.size(), 0, type.arrayOid()),
                                        row(type.arrayOid(), "_" + type.label(), -1, type.oid(), 0))),
                        "typnamespace",
                        CATALOG_OID,
                        "typtype",
                        "b",
                        "typdelim",
                        ",",
                        "typnotnull",
                        false,
                        "typtypmod",
                        -1,
                        "typbasetype",
                        0,
                        "typrelid",
                        0,
                        "typcollation",
                        0));
    }

    private static List<SystemTable> pgCatalog() {
        return List.of(
                table(
                        "pg_class",
                        "oid INT, relname STRING, relkind STRING, relam INT, relhasindex BOOLEAN",
                        catalog -> Stream.concat(
                                relations(catalog)
                                        .map(it -> row(
                                                it.oid(),
                                                it.name(),
                                                it.isView() ? "v" : "r",
                                                it.method(),
                                                !it.key().isEmpty())),
                                keyed(catalog).map(it -> row(it.indexOid(), it.indexName(), "i", INDEX_METHOD, false))),
                        "relnamespace",
                        PUBLIC_OID,
                        "relowner",
                        OWNER_OID,
                        "relpersistence",
                        "p",
                        "relreplident",
                        "d",
                        "relchecks",
                        0,
                        "reltablespace",
                        0,
                        "reloftype",
                        0,
                        "reltoastrelid",
                        0,
                        "relpages",
                        0,
                        "reltuples",
                        -1,
                        "relhasrules",
                        false,
                        "relhastriggers",
                        false,
                        "relhassubclass",
                        false,
                        "relrowsecurity",
                        false,
                        "relforcerowsecurity",
                        false,
                        "relispartition",
                        false,
                        "reloptions",
                        null,
                        "relacl",
                        null),
                table(
                        "pg_attribute",
                        "attrelid INT, attnum INT, attname STRING, atttypid INT, atttypmod INT, attlen INT, attnotnull BOOLEAN",
                        catalog -> attributes(catalog)
                                .map(it -> row(
                                        it.relation().oid(),
                                        it.place(),
                                        it.name(),
                                        PgType.oidOf(it.type()),
                                        PgType.modifierOf(it.type()),
                                        PgType.of(it.type()).size(),
                                        it.isKey())),
                        "attisdropped",
                        false,
                        "atthasdef",
                        false,
                        "attidentity",
                        "",
                        "attgenerated",
                        "",
                        "attstorage",
                        "p",
                        "attcompression",
                        "",
                        "attstattarget",
                        -1,
                        "attcollation",
                        0),
                table(
                        "pg_index",
                        "indexrelid INT, indrelid INT, indkey ARRAY<INT>, indnkeyatts INT, indexdef STRING",
                        catalog -> keyed(catalog)
                                .map(it -> row(
                                        it.indexOid(),
                                        it.oid(),
                                        it.key(),
                                        it.key().size(),
                                        "CREATE UNIQUE INDEX " + it.indexName() + " ON " + it.name() + " USING btree "
                                                + it.keyText())),
                        "indisprimary",
                        true,
                        "indisunique",
                        true,
                        "indisvalid",
                        true,
                        "indisclustered",
                        false,
                        "indisreplident",
                        false,
                        "indpred",
                        null),
                table(
                        "pg_constraint",
                        "oid INT, conname STRING, conrelid INT, conindid INT, conkey ARRAY<INT>, condef STRING",
                        catalog -> keyed(catalog)
                                .map(it -> row(
                                        it.indexOid(),
                                        it.indexName(),
                                        it.oid(),
                                        it.indexOid(),
                                        it.key(),
                                        "PRIMARY KEY " + it.keyText())),
                        "contype",
                        "p",
                        "connamespace",
                        PUBLIC_OID,
                        "confrelid",
                        0,
                        "condeferrable",
                        false,
                        "condeferred",
                        false),
                table(
                        "pg_tables",
                        "tablename STRING",
                        catalog -> relations(catalog).filter(it -> !it.isView()).map(it -> row(it.name())),
                        "schemaname",
                        "public",
                        "tableowner",
                        DATABASE),
                table("pg_attrdef", "adrelid INT, adnum INT, adbin STRING", catalog -> Stream.empty()),
                table(
                        "pg_description",
                        "objoid INT, classoid INT, objsubid INT, description STRING",
                        catalog -> Stream.empty()));
    }

    private static List<SystemTable> informationSchema() {
        return List.of(
                table(
                        "information_schema-schemata",
                        "schema_name STRING",
                        catalog -> Stream.of(row("public"), row("pg_catalog"), row("information_schema")),
                        "catalog_name",
                        DATABASE),
                table(
                        "information_schema-tables",
                        "table_name STRING, table_type STRING",
                        catalog -> relations(catalog).map(it -> row(it.name(), it.isView() ? "VIEW" : "BASE TABLE")),
                        "table_catalog",
                        DATABASE,
                        "table_schema",
                        "public"),
                table(
                        "information_schema-columns",
                        "table_name STRING, column_name STRING, ordinal_position INT, is_nullable STRING, data_type STRING, udt_name STRING, numeric_precision INT, numeric_scale INT",
                        catalog -> attributes(catalog).map(SystemCatalog::describe),
                        "table_catalog",
                        DATABASE,
                        "table_schema",
                        "public",
                        "column_default",
                        null,
                        "character_maximum_length",
                        null),
                table(
                        "information_schema-table_constraints",
                        "constraint_name STRING, table_name STRING",
                        catalog -> keyed(catalog).map(it -> row(it.indexName(), it.name())),
                        "constraint_type",
                        "PRIMARY KEY",
                        "constraint_schema",
                        "public",
                        "table_catalog",
                        DATABASE,
                        "table_schema",
                        "public"),
                table(
                        "information_schema-key_column_usage",
                        "constraint_name STRING, table_name STRING, column_name STRING, ordinal_position INT",
                        catalog -> attributes(catalog)
                                .filter(Attribute::isKey)
                                .map(it -> row(
                                        it.relation().indexName(),
                                        it.relation().name(),
                                        it.name(),
                                        it.relation().key().indexOf(it.place()) + 1)),
                        "constraint_schema",
                        "public",
                        "table_catalog",
                        DATABASE,
                        "table_schema",
                        "public"));
    }

    private static List<@Nullable Object> describe(Attribute column) {
        boolean array = PgType.isArray(column.type());
        PgType type = PgType.of(array ? ((SqlType.ArrayType) column.type()).element() : column.type());
        SqlType.DecimalType decimal = column.type() instanceof SqlType.DecimalType sized ? sized : null;
        return row(
                column.relation().name(),
                column.name(),
                column.place(),
                column.isKey() ? "NO" : "YES",
                array ? "ARRAY" : type.title(),
                (array ? "_" : "") + type.label(),
                decimal == null ? null : decimal.precision(),
                decimal == null ? null : decimal.scale());
    }

    private static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    /** @param constants in turn, the name and the value of each further column, which is the same in every row */
    private static SystemTable table(
            String name,
            String varying,
            Function<Catalog, Stream<List<@Nullable Object>>> rows,
            @Nullable Object... constants) {
        List<Column> columns = new ArrayList<>();
        for (String column : varying.split(", ", -1)) {
            String[] parts = column.split(" ", -1);
            columns.add(new Column(
                    Names.upper(parts[0]),
                    switch (parts[1]) {
                        case "INT" -> SqlType.INTEGER;
                        case "BOOLEAN" -> SqlType.BOOLEAN;
                        case "ARRAY<INT>" -> new SqlType.ArrayType(SqlType.INTEGER);
                        default -> SqlType.STRING;
                    }));
        }
        List<@Nullable Object> same = new ArrayList<>();
        for (int at = 0; at < constants.length; at += 2) {
            Object value = constants[at + 1];
            columns.add(new Column(
                    Names.upper(String.valueOf(constants[at])),
                    value == null ? SqlType.STRING : Arguments.typeOf(value)));
            same.add(value);
        }
        return new SystemTable(
                Names.upper(name),
                List.copyOf(columns),
                catalog -> rows.apply(catalog)
                        .map(row ->
                                row(Stream.concat(row.stream(), same.stream()).toArray()))
                        .toList());
    }
}
