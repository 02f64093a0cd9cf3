package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.util.PSQLException;

/** The Postgres port, through pgJDBC. */
@Timeout(300)
class JdbcTest {
    private static final int ROWS = 20_000;

    private static Connection connect(String options) throws SQLException {
        return DriverManager.getConnection("jdbc:" + Node.shared().pgUrl() + "?user=anyone&" + options);
    }

    /** The columns with these labels, or all. */
    static List<String> rows(ResultSet result, String... labels) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (result) {
            while (result.next()) {
                StringJoiner row = new StringJoiner(" ");
                for (int at = 0;
                        at < (labels.length == 0 ? result.getMetaData().getColumnCount() : labels.length);
                        at++) {
                    row.add(labels.length == 0 ? result.getString(at + 1) : result.getString(labels[at]));
                }
                rows.add(row.toString());
            }
        }
        return rows;
    }

    @BeforeAll
    static void declare() throws SQLException {
        try (Connection connection = connect("")) {
            connection.createStatement().execute("""
                    CREATE TABLE jdbc_all (id int8 PRIMARY KEY, b bool, i int, d double precision, n numeric(20, 5), s varchar(9),
                      y bytea, dt date, t time, ts timestamp with time zone, a int[], m MAP<STRING, INT>)
                      WITH (kafka_topic='jdbc_all', partitions=2, value_format='JSON');
                    CREATE TABLE jdbc_many (id int PRIMARY KEY, seen timestamptz, pad text) WITH (kafka_topic='jdbc_many', partitions=2, value_format='JSON')""");
            Node.shared()
                    .api()
                    .insert(
                            "jdbc_many",
                            IntStream.range(0, ROWS)
                                    .mapToObj(id -> Api.json(Map.of(
                                            "id",
                                            id,
                                            "seen",
                                            Instant.ofEpochSecond(id).toString(),
                                            "pad",
                                            "x".repeat(20))))
                                    .toList());
            assertThat(rows(connection.createStatement().executeQuery("SELECT count(*) FROM jdbc_many")))
                    .containsExactly("" + ROWS);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"binaryTransfer=false", "prepareThreshold=-1"})
    void carriesEveryTypeBothWays(String options) throws SQLException {
        long id = options.length();
        List<Object> values = List.of(
                id,
                true,
                -7,
                1.5e-20,
                new BigDecimal("-100020003.00400"),
                "é'\\",
                new byte[] {0, -1},
                Date.valueOf("1999-12-31"),
                Time.valueOf("23:59:01"),
                Timestamp.from(Instant.parse("1969-07-20T20:17:40.250Z")));
        try (Connection connection = connect(options);
                PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO jdbc_all VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, MAP('k' := ?))");
                PreparedStatement select = connection.prepareStatement(
                        "SELECT * FROM jdbc_all WHERE id = ? AND b = ? AND i = ? AND d = ? AND n = ? AND s = ? AND y = ? AND dt = ? AND t = ? AND ts = ?")) {
            for (int at = 0; at < values.size(); at++) {
                insert.setObject(at + 1, values.get(at));
                select.setObject(at + 1, values.get(at));
            }
            insert.setArray(11, connection.createArrayOf("int4", new Integer[] {1, null}));
            insert.setInt(12, 5);
            insert.addBatch();
            insert.setLong(1, -id);
            for (int at = 2; at <= 11; at++) {
                insert.setNull(at, Types.NULL);
            }
            insert.addBatch();
            assertThat(insert.executeBatch()).containsExactly(1, 1);

            for (int run = 0; run < 7; run++) { // The driver names the statement at the fifth.
                ResultSet row = select.executeQuery();
                assertThat(row.next()).isTrue();
                for (int at = 0; at < values.size(); at++) {
                    assertThat(row.getObject(at + 1)).isEqualTo(values.get(at));
                }
                assertThat(row.getObject("ts", OffsetDateTime.class)).isEqualTo("1969-07-20T20:17:40.250Z");
                assertThat((Object[]) row.getArray("a").getArray()).containsExactly(1, null);
                assertThat(row.getString("m")).isEqualTo("{\"k\":5}");
            }
            assertThat(rows(connection
                            .createStatement()
                            .executeQuery("SELECT i, ts, a FROM jdbc_all WHERE id = " + -id)))
                    .containsExactly("null null null");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '"', textBlock = """
            substr('hello', 0, 2), substr('hello', -1, 3), substr('hello', 2, 2), substr('hello', -2) => h h el hello
            substr('hello', -9, 2) = '', substr('hello', NULL::int), substr('hello', 0, NULL::int) => t null null
            strpos('ab', 'b'), strpos('ab', 'c'), strpos(NULL::text, 'a'), length(btrim(E' \\ta ')) => 2 0 null 2
            array_to_string(ARRAY['a', NULL, 'b'], ','), array_to_string(ARRAY[1, 2], '') => a,b 12
            string_to_array('', ','), string_to_array('ab', ''), string_to_array('a,b', ',') => {} {ab} {a,b}
            1 <> ALL(ARRAY[2]), NULL::int <> ALL(ARRAY[2]), 1 <> ALL(ARRAY[2, NULL]), 1 <> ALL(NULL::int[]) => t null null null
            1 = ANY(ARRAY[1, NULL]), NULL::int = ANY(ARRAY[1, NULL]), 1::int8 = ANY(ARRAY[2]) => t null f
            2 BETWEEN '1' AND '10', '2' < 10, '2' < '10', '2' = 'All' => t t f f
            'a' LIKE 'a' one, 'a' ~ 'b' two, 'a' ILIKE 'A' || '%' three, 'a' LIKE CASE WHEN true THEN 'a' END four => t f t t
            """)
    void answersAsPostgresDoes(String items, String expected) throws SQLException {
        try (Connection connection = connect("")) {
            assertThat(rows(connection.createStatement().executeQuery("SELECT " + items)))
                    .containsExactly(expected);
        }
    }

    @Test
    void typesTheParametersOfWhatItRewrites() throws SQLException {
        try (Connection connection = connect("stringtype=unspecified");
                PreparedStatement select = connection.prepareStatement(
                        "SELECT ? = ANY(ARRAY['a']), substr(?, ?, ?), strpos('ab', ?), cardinality(string_to_array(?, ?))")) {
            List<Object> values = List.of("a", "hello", 0, 3, "b", "a,b", ",");
            for (int at = 0; at < values.size(); at++) {
                select.setObject(at + 1, values.get(at));
            }
            assertThat(select.getMetaData().getColumnCount()).isEqualTo(4);
            assertThat(rows(select.executeQuery())).containsExactly("t he 2 2");
        }
    }

    @Test
    void describesTablesAndStatements() throws SQLException {
        try (Connection connection = connect("")) {
            DatabaseMetaData catalog = connection.getMetaData();

            assertThat(rows(
                            catalog.getTables(null, "public", "jdbc\\_%", new String[] {"TABLE"}),
                            "TABLE_NAME",
                            "TABLE_TYPE"))
                    .contains("jdbc_all TABLE", "jdbc_many TABLE");
            assertThat(rows(
                            catalog.getColumns(null, null, "jdbc_many", "%"),
                            "ORDINAL_POSITION",
                            "COLUMN_NAME",
                            "TYPE_NAME",
                            "IS_NULLABLE"))
                    .containsExactly("1 id int4 NO", "2 seen timestamptz YES", "3 pad text YES");
            assertThat(rows(catalog.getColumns(null, null, "jdbc_all", "n"), "COLUMN_SIZE", "DECIMAL_DIGITS"))
                    .containsExactly("20 5");
            assertThat(rows(catalog.getPrimaryKeys(null, null, "jdbc_many"), "COLUMN_NAME", "KEY_SEQ"))
                    .containsExactly("id 1");
            assertThat(rows(catalog.getImportedKeys(null, null, "jdbc_many"))).isEmpty();
            assertThat(rows(catalog.getSchemas(), "TABLE_SCHEM")).contains("public");
            assertThat(rows(catalog.getCatalogs())).containsExactly(connection.getCatalog());
            assertThat(connection.getTransactionIsolation()).isEqualTo(catalog.getDefaultTransactionIsolation());
            assertThat(connection.isValid(0)).isTrue();

            PreparedStatement unrun =
                    connection.prepareStatement("SELECT n AS \"Amount\", upper(s) FROM jdbc_all WHERE ts > ? LIMIT ?");
            assertThat(List.of(
                            unrun.getMetaData().getColumnLabel(1),
                            unrun.getMetaData().getColumnLabel(2)))
                    .containsExactly("Amount", "upper");
            assertThat(unrun.getMetaData().getScale(1)).isEqualTo(5);
            assertThat(unrun.getParameterMetaData().getParameterTypeName(1)).isEqualTo("timestamptz");
            assertThat(unrun.getParameterMetaData().getParameterTypeName(2)).isEqualTo("int8");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT floor(extract(epoch from seen)/300)*300 AS time, count(*) FROM jdbc_many WHERE seen BETWEEN '1970-01-01T00:04:59Z' AND '1970-01-01T00:05:01.5Z' GROUP BY 1 ORDER BY 1 | [0 1, 300 2]
            SELECT extract(epoch from seen)::int8, to_timestamp(id), date_trunc('minute', seen) FROM jdbc_many WHERE id = '61' | [61 1970-01-01 00:01:01+00 1970-01-01 00:01:00+00]
            SELECT count(*) FROM jdbc_many WHERE seen > now() - '1 hour'::interval | [0]
            SELECT id FROM jdbc_many WHERE id = ANY('{3,1}') AND pad ILIKE 'X%' AND (pad ~ '^y') IS NOT TRUE ORDER BY id FETCH FIRST 5 ROWS ONLY | [1, 3]
            SELECT 1e15::float8, 0.1::float8, 2::float8, E'a\\x41', $$'$$, 1, 1 | [1e+15 0.1 2 aA ' 1 1]
            SELECT current_setting('server_version_num')::int/100, current_user | [1500 anyone]
            SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = 'public' AND table_name = 'jdbc_many' ORDER BY ordinal_position LIMIT 2 | [id integer, seen timestamp with time zone]
            SELECT extversion FROM pg_extension WHERE extname = 'timescaledb' | []
            """)
    void followsPostgresHabits(String sql, String expected) throws SQLException {
        try (Connection connection = connect("")) {
            assertThat(rows(connection.createStatement().executeQuery(sql))).hasToString(expected);
        }
    }

    @Test
    void fetchesInPartsBetweenOtherQueries() throws SQLException {
        try (Connection connection = connect("defaultRowFetchSize=7")) {
            connection.setAutoCommit(false);
            ResultSet all = connection.createStatement().executeQuery("SELECT id, pad FROM jdbc_many");
            ResultSet endless = connection.createStatement().executeQuery("SELECT id FROM jdbc_many EMIT CHANGES");

            assertThat(endless.next()).isTrue();
            assertThat(rows(all, "id")).hasSize(ROWS).doesNotHaveDuplicates();

            connection.commit();
            assertThat(Node.shared().api().ksql("SHOW QUERIES;").toString()).doesNotContain("jdbc_many EMIT");
        }
    }

    @Test
    void stopsAQueryOnRequestAtItsTimeoutAndWhenTheClientLeaves() throws SQLException {
        String endless = "SELECT id FROM jdbc_many WHERE id < 0 EMIT CHANGES";
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            CompletableFuture<Void> cancelled =
                    CompletableFuture.runAsync(() -> assertFails(statement, endless, "57014"));
            awaitRunning(endless, true);
            statement.cancel();
            cancelled.join();

            statement.execute("SET statement_timeout = '20ms'");
            assertFails(statement, endless, "57014");
            statement.execute("RESET statement_timeout");

            CompletableFuture<Void> left = CompletableFuture.runAsync(() -> assertFails(statement, endless, "08006"));
            awaitRunning(endless, true);
            connection.abort(Runnable::run);
            left.join();
        }
        awaitRunning(endless, false);
    }

    private static void awaitRunning(String sql, boolean running) {
        Eventually.holds(() -> assertThat(
                        Node.shared().api().ksql("SHOW QUERIES;").toString().contains(sql))
                .isEqualTo(running));
    }

    static void assertFails(Statement statement, String sql, String sqlState) {
        assertThatThrownBy(() -> statement.execute(sql))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        error -> assertThat(error.getSQLState())
                                .as(error.getMessage())
                                .isEqualTo(sqlState));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT '😀'::text, nothing FROM jdbc_many | 42703 | 19
            SELECT * FROM pg_catalog.pg_nothing       | 42P01 | 26
            SELECT 1 +                                | 42601 | 10
            SELECT nothing(1)                         | 42883 | 8
            SHOW nothing                              | 42704 | 0
            SET millrace.nothing = 1                  | 22023 | 0
            PRINT jdbc_many                           | 0A000 | 0
            """)
    void namesAndPlacesErrorsAndGoesOn(String sql, String sqlState, int position) throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> statement.execute(sql)).isInstanceOfSatisfying(PSQLException.class, error -> {
                assertThat(error.getSQLState()).as(error.getMessage()).isEqualTo(sqlState);
                assertThat(Objects.requireNonNull(error.getServerErrorMessage()).getPosition())
                        .isEqualTo(position);
            });
            assertThat(rows(statement.executeQuery("SELECT 1"))).containsExactly("1");
        }
    }

    @Test
    void countsTheRowsThatAStatementChanges() throws SQLException {
        try (Connection connection = connect("");
                PreparedStatement update = connection.prepareStatement("UPDATE jdbc_all SET s = ? WHERE id > ?")) {
            connection.createStatement().execute("INSERT INTO jdbc_all (id) VALUES (2001), (2002)");
            update.setString(1, "new");
            update.setLong(2, 2_000);

            assertThat(update.executeUpdate()).isEqualTo(2);
            assertThat(connection.createStatement().executeUpdate("DELETE FROM jdbc_all WHERE s = 'old'"))
                    .isZero();
        }
    }

    @Test
    void ownsUpThatARollbackUndoesNothing() throws SQLException {
        try (Connection connection = connect("")) {
            connection.setAutoCommit(false);
            connection.createStatement().execute("INSERT INTO jdbc_all (id) VALUES (1000)");
            connection.rollback();

            assertThat(connection.getWarnings().getMessage()).contains("nothing was undone");
        }
    }

    @Test
    void hasTheDriverPrepareAgainWhenATablesColumnsChange() throws SQLException {
        String create =
                "CREATE TABLE jdbc_moved (id int PRIMARY KEY, v %s) WITH (kafka_topic='jdbc_moved', partitions=1, value_format='JSON')";
        try (Connection connection = connect("prepareThreshold=1");
                PreparedStatement select = connection.prepareStatement("SELECT v FROM jdbc_moved")) {
            connection.createStatement().execute(create.formatted("int") + "; INSERT INTO jdbc_moved VALUES (1, 2)");
            assertThat(List.of(rows(select.executeQuery()), rows(select.executeQuery())))
                    .containsOnly(List.of("2"));

            Node.shared().api().ksql("DROP TABLE jdbc_moved;" + create.formatted("DOUBLE") + ";");

            ResultSet after = select.executeQuery();
            assertThat(after.next()).isTrue();
            assertThat(after.getObject(1)).isEqualTo(2.0);
        }
    }
}
