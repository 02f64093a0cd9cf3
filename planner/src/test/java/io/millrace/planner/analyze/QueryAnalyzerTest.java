package io.millrace.planner.analyze;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.Script;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.type.SqlType.Column;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryAnalyzerTest {
    private static final long HOUR = 3_600_000;

    private final Script script = Script.shop();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            STREAM | SELECT qty, id AS nr FROM orders | NR KEY, QTY
            STREAM | SELECT qty + 1, id, qty + 2 AS two, AS_VALUE(id) FROM orders | ID KEY, KSQL_COL_0, TWO, KSQL_COL_1
            STREAM | SELECT shop, place->city, place->who, place->* FROM visits | SHOP KEY, CITY, WHO_1, CITY_1, WHO_2
            STREAM | SELECT * FROM orders PARTITION BY item | ITEM KEY, SHOP, QTY, NOTE, ID
            STREAM | SELECT * FROM visits PARTITION BY place->city | CITY KEY, WHO, PLACE, SHOP
            STREAM | SELECT *, who + '!' AS k FROM visits PARTITION BY who + '!' | K KEY, WHO, PLACE, SHOP
            STREAM | SELECT * FROM visits PARTITION BY NULL | WHO, PLACE, SHOP
            STREAM | SELECT s.shop, o.shop, o.qty, o.ROWTIME FROM orders o JOIN shops s ON s.shop = o.shop | O_SHOP KEY, S_SHOP, QTY, O_ROWTIME
            STREAM | SELECT qty, items.* FROM orders JOIN items ON item = name | ITEMS_NAME KEY, QTY, ITEMS_PRICE
            STREAM | SELECT item, name, city FROM orders o JOIN shops s ON o.shop = s.shop JOIN items ON item = name | ITEM KEY, NAME, CITY
            TABLE | SELECT COUNT(*), item, o.shop AS s FROM orders o GROUP BY shop, o.item | S KEY, ITEM KEY, KSQL_COL_0
            TABLE | SELECT qty % 2 AS odd, (qty % 2) + MAX(qty) AS v FROM orders GROUP BY qty % 2 | ODD KEY, V
            TABLE | SELECT shop, WINDOWEND AS e, COUNT(*) AS n FROM orders WINDOW SESSION (1 HOUR) GROUP BY shop | SHOP KEY, E, N
            """)
    void aResultHasTheseColumns(String kind, String query, String columns) {
        String format = query.endsWith("NULL") ? "" : " WITH (key_format='JSON')";
        script.run("CREATE " + kind + " result" + format + " AS " + query + ";");

        assertThat(script.source("RESULT").columns().stream()
                        .map(column -> column.name() + (column.role() == Role.KEY ? " KEY" : ""))
                        .collect(Collectors.joining(", ")))
                .isEqualTo(columns);
    }

    @Test
    void generatedNamesSkipThoseOfTheSource() {
        script.run("CREATE STREAM s AS SELECT id, qty + 1 FROM orders;");

        assertThat(script.query("SELECT *, id + 1 FROM s;").columns())
                .extracting(Column::name)
                .containsExactly("ID", "KSQL_COL_0", "KSQL_COL_1");
    }

    @Test
    void aKeyNamedAfterAPseudoColumnHidesIt() {
        script.run("CREATE STREAM s AS SELECT * FROM visits PARTITION BY ROWOFFSET;");

        Scan scan = (Scan) new Stage(script.query("SELECT * FROM s;").plan().root())
                .leaves()
                .get(0);

        assertThat(scan.traits().schema())
                .extracting(Column::name)
                .containsExactly("ROWOFFSET", "WHO", "PLACE", "SHOP");
        assertThat(scan.reads().get(0).part()).isEqualTo(Scan.Part.KEY);
    }

    @Test
    void anAggregateThatIsUsedTwiceIsComputedOnce() {
        assertThat(
                        script.explain(
                                "SELECT SUM(qty), SUM(o.qty) * 2 FROM orders o GROUP BY shop HAVING SUM(qty) > 1 EMIT CHANGES;"))
                .contains("Aggregate [SUM(QTY)] by [SHOP]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TUMBLING (SIZE 1 HOUR) | CHANGES | 23 | 24
            TUMBLING (SIZE 2 DAYS) | CHANGES | 0 | 48
            TUMBLING (SIZE 1 HOUR) | FINAL | 0 | 1
            SESSION (2 HOURS, GRACE PERIOD 1 HOUR) | CHANGES | 1 | 3
            TUMBLING (SIZE 1 HOUR, RETENTION 3 HOURS) | CHANGES | 2 | 3
            TUMBLING (SIZE 1 HOUR, RETENTION 7 DAYS) | CHANGES | 23 | 168
            """)
    void windowsGetDefaultGraceAndRetention(String window, String emit, long graceHours, long retentionHours) {
        WindowSpec spec = script.query(
                        "SELECT COUNT(*) FROM orders WINDOW " + window + " GROUP BY shop EMIT " + emit + ";")
                .plan()
                .root()
                .walk()
                .flatMap(node -> node instanceof Aggregate aggregate ? Stream.of(aggregate.window()) : Stream.empty())
                .findFirst()
                .orElseThrow();

        assertThat(spec.graceMillis()).isEqualTo(graceHours * HOUR);
        assertThat(spec.retentionMillis()).isEqualTo(retentionHours * HOUR);
    }

    @ParameterizedTest
    @CsvSource({"earliest, beginning, beginning", "latest, end, end"})
    void theOffsetResetAppliesToAllButALookedUpTable(String reset, String stream, String table) {
        script.run("SET 'auto.offset.reset'='" + reset + "';");

        assertThat(script.explain("SELECT qty FROM orders JOIN items ON item = name EMIT CHANGES;"))
                .contains("QTY] from the " + stream, "[NAME] from the beginning");
        assertThat(script.explain("SELECT name FROM items EMIT CHANGES;")).contains("from the " + table);
        assertThat(script.explain("SELECT qty FROM orders;")).contains("from the beginning");
    }

    @Test
    void aLaterJoinOnTheKeyOfAMissingRowDependsOnTheSemantics() {
        String query =
                "SELECT price FROM orders o LEFT JOIN shops s ON note = s.shop JOIN items ON s.shop = name EMIT CHANGES;";

        assertThat(script.explain(query)).contains("Join on [NOTE] = [NAME]");
        script.run("SET 'millrace.sql.semantics'='standard';");
        assertThat(script.explain(query)).contains("Join on [SHOP] = [NAME]");
    }
}
