package io.millrace.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.sql.Limit;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorsTest {
    private final Script script = Script.shop();

    /** Each case gives the code, the text that the error points at, and the statement. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SOURCE_NOT_FOUND | ordrs | SELECT * FROM ordrs
            SOURCE_NOT_FOUND | orders | SELECT orders.id FROM orders o
            COLUMN_NOT_FOUND | total | SELECT qty AS total FROM orders WHERE total > 1
            COLUMN_NOT_FOUND | WINDOWSTART | SELECT WINDOWSTART FROM orders
            COLUMN_NOT_FOUND | ROWOFFSET | SELECT ROWOFFSET FROM shops
            AMBIGUOUS_NAME | shop | SELECT shop FROM orders o JOIN shops s ON o.shop = s.shop EMIT CHANGES
            DUPLICATE_NAME | qty AS id | SELECT id, qty AS id FROM orders
            DUPLICATE_NAME | orders.id | SELECT COUNT(*) FROM orders GROUP BY id, orders.id EMIT CHANGES
            RESERVED_NAME | qty AS ROWTIME | SELECT qty AS ROWTIME FROM orders
            RESERVED_NAME | ROWTIME | CREATE STREAM s AS SELECT id, ROWTIME FROM orders
            TYPE_MISMATCH | NULL | SELECT NULL FROM orders
            TYPE_MISMATCH | qty | SELECT qty->* FROM orders
            TYPE_MISMATCH | qty = name | SELECT id FROM orders JOIN items ON qty = name EMIT CHANGES
            INVALID_KEY | MAP('a' := qty) | SELECT id FROM orders PARTITION BY MAP('a' := qty) EMIT CHANGES
            INVALID_KEY | NULL | SELECT id FROM orders PARTITION BY id, NULL EMIT CHANGES
            INVALID_QUERY | id | CREATE STREAM s AS SELECT id FROM orders
            INVALID_QUERY | city | SELECT shop FROM shops PARTITION BY city EMIT CHANGES
            INVALID_AGGREGATE | item | SELECT item, COUNT(*) FROM orders GROUP BY shop EMIT CHANGES
            INVALID_AGGREGATE | SUM(COUNT(*)) | SELECT SUM(COUNT(*)) FROM orders GROUP BY shop EMIT CHANGES
            INVALID_AGGREGATE | MAX(qty) | SELECT COUNT(*) FROM orders GROUP BY MAX(qty) EMIT CHANGES
            INVALID_WINDOW | 2 HOURS | SELECT COUNT(*) FROM orders WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 2 HOURS) GROUP BY id EMIT CHANGES
            INVALID_WINDOW | 0 SECONDS | SELECT COUNT(*) FROM orders WINDOW SESSION (0 SECONDS) GROUP BY id EMIT CHANGES
            INVALID_WINDOW | 1 DAY | SELECT COUNT(*) FROM orders WINDOW SESSION (1 HOUR, RETENTION 1 DAY, GRACE PERIOD 24 HOURS) GROUP BY id EMIT CHANGES
            LIMIT_EXCEEDED | 1 MILLISECOND | SELECT COUNT(*) FROM orders WINDOW HOPPING (SIZE 1 DAY, ADVANCE BY 1 MILLISECOND) GROUP BY id EMIT CHANGES
            INVALID_JOIN | name = 'a' | SELECT id FROM orders JOIN items ON name = 'a' EMIT CHANGES
            INVALID_JOIN | item = note | SELECT id FROM orders JOIN items ON item = note EMIT CHANGES
            INVALID_VALUE | NULL | SELECT * FROM items WHERE name IN ('a', NULL)
            NOT_SUPPORTED | LATEST_BY_OFFSET(staff) | SELECT LATEST_BY_OFFSET(staff) FROM shops GROUP BY city EMIT CHANGES
            SCHEMA_NOT_FOUND | 'avro' | CREATE STREAM s WITH (kafka_topic='orders', value_format='avro')
            WRONG_KIND | t | CREATE TABLE t AS SELECT * FROM orders
            WRONG_KIND | orders | DROP TABLE orders
            ALREADY_EXISTS | shops | CREATE STREAM shops AS SELECT * FROM orders
            QUERY_NOT_FOUND | nope | TERMINATE nope
            TOPIC_NOT_FOUND | 'Orders' | CREATE STREAM s (v INT) WITH (kafka_topic='Orders', value_format='JSON')
            TOPIC_CONFLICT | 5 | CREATE STREAM s (v INT) WITH (kafka_topic='orders', partitions=5, value_format='JSON')
            INVALID_NAME | 'a b' | CREATE STREAM s WITH (kafka_topic='a b') AS SELECT * FROM orders
            INVALID_KEY | t | CREATE TABLE t (v INT) WITH (kafka_topic='shops', value_format='JSON')
            INVALID_TYPE | INT | CREATE STREAM s (h INT HEADER('a')) WITH (kafka_topic='orders', value_format='JSON')
            INVALID_FORMAT | 'KAFKA' | CREATE STREAM s WITH (value_format='KAFKA') AS SELECT * FROM orders
            INVALID_FORMAT | t | CREATE TABLE t AS SELECT shop, item, COUNT(*) FROM orders GROUP BY shop, item
            INVALID_PROPERTY | 0 | CREATE STREAM s WITH (partitions=0) AS SELECT * FROM orders
            INVALID_PROPERTY | 5 | CREATE TABLE t WITH (retention_ms=5) AS SELECT * FROM shops
            INVALID_PROPERTY | 'note' | CREATE STREAM s WITH (timestamp='note') AS SELECT * FROM orders
            INVALID_PROPERTY | '{' | CREATE STREAM s WITH (timestamp='note', timestamp_format='{') AS SELECT * FROM orders
            INVALID_PROPERTY | window_type | CREATE STREAM s WITH (window_type='SESSION') AS SELECT * FROM orders
            RESERVED_NAME | ROWOFFSET | INSERT INTO orders (ROWOFFSET) VALUES (1)
            INVALID_KEY | INSERT INTO shops (city) VALUES ('a') | INSERT INTO shops (city) VALUES ('a')
            INVALID_SETTING | SET 'speed'='high' | SET 'speed'='high'
            INVALID_SETTING | ALTER SYSTEM 'a'='b' | ALTER SYSTEM 'a'='b'
            INVALID_QUERY | RUN SCRIPT 'a.sql' | RUN SCRIPT 'a.sql'
            """)
    void anErrorHasACodeAndAPlace(ErrorCode code, String place, String sql) {
        SqlException error = script.error(sql + ";");

        assertThat(error.code()).as(error.getMessage()).isEqualTo(code);
        assertThat(sql.substring(error.span().start(), error.span().end())).isEqualTo(place);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ITEM | SELECT itme FROM orders
            ORDERS | DESCRIBE ordrs
            ORDERS | SELECT ordrs.id FROM orders
            PARTITIONS | CREATE STREAM s WITH (partition=1) AS SELECT * FROM orders
            JSON | CREATE STREAM s WITH (format='jsno') AS SELECT * FROM orders
            NOTE | INSERT INTO orders (notes) VALUES ('a')
            COUNT | DESCRIBE FUNCTION cuont
            """)
    void aMisspeltNameGetsASuggestion(String meant, String sql) {
        assertThat(script.error(sql + ";").hint()).isEqualTo("Did you mean " + meant + "?");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(%s + qty)",
                "CASE WHEN qty > 0 THEN %s END",
                "COALESCE(%s, qty)",
                "LEN(CAST(%s AS STRING))",
                "ARRAY[%s][1]",
                "CAST(%s AS INT)"
            })
    void theDeepestExpressionThatParsesCanBePlannedStoredAndDrawn(String level) {
        String deepest = "qty";
        for (int depth = 0; depth < Limit.NESTING.get() && parses(level.formatted(level.formatted(deepest))); depth++) {
            deepest = level.formatted(deepest);
        }
        String query = "CREATE TABLE t AS SELECT %s AS k, COUNT(*) AS n FROM orders GROUP BY %s;";

        script.run(query.formatted(deepest, deepest));

        assertThat(script.explain("CTAS_T_1;")).contains("Merge [COUNT]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            single quotes | SELECT * FROM orders WHERE shop = "mill"
            Repeat its expression | SELECT shop, COUNT(*) AS n FROM orders GROUP BY shop HAVING n > 1 EMIT CHANGES
            Repeat its expression | SELECT qty + 1 AS more FROM orders WHERE more > 1
            Repeat its expression | SELECT qty + 1 AS more, COUNT(*) FROM orders GROUP BY more EMIT CHANGES
            Did you mean QTY | SELECT qtty AS qtty FROM orders
            Use STRING | CREATE TYPE words AS TEXT
            """)
    void habitsFromOtherDatabasesGetAHint(String hint, String sql) {
        assertThat(script.error(sql + ";").hint()).contains(hint);
    }

    @Test
    void aShortStatementCannotStandForAHugeSchemaOrPlan() {
        script.run("CREATE TYPE t0 AS STRUCT<a INT, b INT>;");
        for (int level = 1; level <= 10; level++) {
            script.run("CREATE TYPE t%d AS STRUCT<a t%d, b t%d>;".formatted(level, level - 1, level - 1));
        }
        String declare = "CREATE STREAM big (%s) WITH (kafka_topic='orders', value_format='JSON');";

        assertThat(script.error(declare.formatted(columns("c%d t10")))).hasMessageContaining("more than 100000");
        script.run(declare.formatted("c t10"));
        assertThat(script.error("SELECT " + columns("c AS c%d") + " FROM big;"))
                .hasMessageContaining("more than 100000");
        assertThat(script.error("CREATE STREAM s AS SELECT " + columns("c IS NULL AS c%d") + " FROM big;"))
                .hasMessageContaining("more than 3 MiB");
    }

    static Stream<Arguments> beyondAFixedLimit() {
        return Stream.of(
                arguments(
                        "can read 64 streams",
                        repeated(65, "SELECT qty AS q%d FROM orders", " UNION ALL ") + " EMIT CHANGES"),
                arguments(
                        "nested 48 deep",
                        "WITH t0 AS (SELECT qty FROM orders)"
                                + IntStream.range(0, 49)
                                        .mapToObj(n -> ", t%d AS (SELECT * FROM t%d)".formatted(n + 1, n))
                                        .collect(Collectors.joining())
                                + " SELECT * FROM t49 EMIT CHANGES"),
                arguments("nest at most 100 deep", "CREATE TYPE t AS INT" + " ARRAY".repeat(100)),
                arguments(
                        "GROUP BY takes at most 100",
                        "SELECT COUNT(*) FROM orders GROUP BY " + repeated(101, "qty + %d", ", ") + " EMIT CHANGES"),
                arguments(
                        "ORDER BY takes at most 100",
                        "SELECT shop FROM shops ORDER BY " + repeated(101, "staff + %d", ", ")),
                arguments(
                        "at most 16 ways",
                        "SELECT " + repeated(17, "SUM(staff) OVER (ORDER BY staff + %d)", ", ") + " FROM shops"),
                arguments(
                        "120 steps that keep state",
                        "CREATE TABLE t AS SELECT s.shop, s.city FROM shops s "
                                + repeated(
                                        63,
                                        "JOIN (SELECT shop, COUNT(*) AS n FROM visits GROUP BY shop) s%d ON s.shop = s%<d.shop",
                                        " ")),
                arguments(
                        "100 parameters",
                        "CREATE FUNCTION f(" + repeated(101, "p%d INT", ", ") + ") RETURNS INT RETURN 1"),
                arguments("at most 1000 digits", "CREATE TYPE t AS DECIMAL(1001, 0)"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void beyondAFixedLimit(String limit, String sql) {
        SqlException error = script.error(sql + ";");

        assertThat(error).hasMessageContaining(limit);
        assertThat(error.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }

    private static String columns(String pattern) {
        return repeated(1000, pattern, ", ");
    }

    private static String repeated(int count, String pattern, String separator) {
        return IntStream.range(0, count).mapToObj(pattern::formatted).collect(Collectors.joining(separator));
    }

    private static boolean parses(String expression) {
        return catchThrowableOfType(SqlException.class, () -> SqlParser.parseExpression(expression)) == null;
    }
}
