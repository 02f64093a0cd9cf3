package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.Action;
import io.millrace.planner.Script;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.ExprPrinter;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.type.SqlType;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableLookupTest {
    private final Script script = Script.shop();

    @BeforeEach
    void declareWindowedTables() {
        script.run("""
                CREATE TABLE tens (a STRING PRIMARY KEY, b BIGINT PRIMARY KEY, n INT) WITH (kafka_topic='tens',
                  partitions=1, format='JSON', window_type='TUMBLING', window_size='10 MILLISECONDS');
                CREATE TABLE spells (a STRING PRIMARY KEY, n INT)
                  WITH (kafka_topic='spells', partitions=1, format='JSON', window_type='SESSION');
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            2 = b AND n > 0 AND a = 'x' | [[x, 2]]
            a IN ('x', 'y', 'x') AND (b = 1 OR b = 2) | [[x, 1], [x, 2], [y, 1], [y, 2]]
            (a = 'x' AND b = 1) OR (b = 2 AND a = 'y') | [[x, 1], [y, 2]]
            a = 'x' | [[x]]
            a = 'x' AND b = n | [[x]]
            (a = 'x' AND b = 1) OR a = 'y' | [[x], [y]]
            a = 'x' AND b = 1 AND a = 'y' | [[x, 1]]
            b = 1 | scan
            (a = 'x' AND b = 1) OR n = 1 | scan
            NOT (a = 'x' AND b = 1) | scan
            a = 'x' AND b NOT IN (1) | [[x]]
            """)
    void equalityOnLeadingKeyColumnsGivesTheKeysToRead(String where, String expected) {
        List<List<Expr>> keys = read("tens", where).keys();

        assertThat(
                        keys == null
                                ? "scan"
                                : keys.stream()
                                        .map(key -> key.stream()
                                                .map(part -> ((Expr.Literal) part).value())
                                                .toList())
                                        .toList()
                                        .toString())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            tens | 20 < WINDOWSTART AND WINDOWSTART < 50 | WINDOWSTART >= 20, WINDOWSTART <= 50
            tens | WINDOWEND >= 20 | WINDOWSTART >= (20 - 10)
            tens | WINDOWSTART >= '1970-01-01T00:00:01' | WINDOWSTART >= 1000
            tens | WINDOWSTART = 20 OR n = 1 | ""
            tens | WINDOWSTART <> 20 | ""
            tens | a LIKE 'x%' AND b > 1 AND n > 2 | A LIKE 'x%'
            tens | a IN ('x', 'y') AND b > 1 | B >= 1
            spells | WINDOWEND >= 20 | ""
            spells | WINDOWEND = 20 | WINDOWSTART <= 20
            """)
    void boundsNarrowTheWindowAndTheFirstOpenKeyColumn(String table, String where, String expected) {
        TableRead read = read(table, where);
        List<String> names =
                read.traits().schema().stream().map(SqlType.Column::name).toList();

        assertThat(read.bounds().stream()
                        .map(bound -> ExprPrinter.print(bound, names))
                        .collect(Collectors.joining(", ")))
                .isEqualTo(expected);
    }

    @Test
    void scansCanBeForbidden() {
        script.run("SET 'ksql.query.pull.table.scan.enabled'='false';");

        assertThat(read("shops", "shop = 'x'").keys()).hasSize(1);
        assertThat(read("shops", "'x' < shop AND staff = 1").keys()).isNull();
        assertThat(script.error("SELECT * FROM shops WHERE shop <> 'x';").code())
                .isEqualTo(INVALID_QUERY);
        assertThat(script.error("SELECT * FROM shops WHERE shop = 'x' AND shop IN ('x', 'y');"))
                .hasMessageContaining("scans are turned off");
        assertThat(script.error("SELECT * FROM shops WHERE city = 'x';")).hasMessageContaining("scans are turned off");
    }

    @Test
    void theResultSaysWhichColumnsAreItsKey() {
        Action.RunQuery query = script.query("SELECT n, WINDOWEND, a AS name, ROWTIME FROM spells LIMIT 3;");

        assertThat(query.keyColumns()).containsExactly(2, 1);
        assertThat(query.plan().kind()).isEqualTo(TransientPlan.Kind.TABLE_PULL);
        assertThat(query.plan().limit()).isEqualTo(3);
    }

    private TableRead read(String table, String where) {
        return (TableRead) new Stage(script.query("SELECT * FROM " + table + " WHERE " + where + ";")
                        .plan()
                        .root())
                .leaves()
                .get(0);
    }
}
