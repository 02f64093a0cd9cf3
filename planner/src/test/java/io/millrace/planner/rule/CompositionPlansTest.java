package io.millrace.planner.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.Script;
import io.millrace.sql.error.ErrorCode;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompositionPlansTest {
    private final Script script = Script.shop();

    @Test
    void aTableIsFilteredAndNarrowedBeforeItIsStoredAndSent() {
        assertThat(
                        script.explain(
                                "CREATE TABLE t AS SELECT a.shop AS one, b.shop AS two FROM shops a JOIN shops b ON a.city = b.city WHERE a.staff > 9;"))
                .containsSubsequence(
                        "Repartition by [CITY]",
                        "Store rows by [SHOP]",
                        "Project [SHOP, CITY]",
                        "Filter STAFF > 9",
                        "Scan SHOPS [SHOP, CITY, STAFF]",
                        "Stage 1")
                .containsOnlyOnce("Filter");
    }

    @Test
    void aFilterReachesEachScanOfAUnionInAView() {
        script.run("CREATE VIEW seen AS SELECT shop, item AS what FROM orders UNION ALL SELECT shop, who FROM visits;");
        assertThat(script.explain("CREATE STREAM s AS SELECT what FROM seen WHERE shop = 'a';"))
                .containsSubsequence(
                        "Union",
                        "Filter SHOP = 'a'",
                        "Scan ORDERS [SHOP, ITEM]",
                        "Filter SHOP = 'a'",
                        "Scan VISITS [SHOP, WHO]")
                .doesNotContain("Repartition");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        0 | STREAM | SELECT o.qty, p.title FROM orders o JOIN pages p ON o.item = p.path
        0 | TABLE  | SELECT s.city, n FROM shops s JOIN (SELECT shop, COUNT(*) AS n FROM visits GROUP BY shop) v ON s.shop = v.shop
        1 | TABLE  | SELECT city FROM shops s WHERE EXISTS (SELECT * FROM orders o WHERE o.shop = s.shop)
        1 | TABLE  | SELECT item, MAX(n) AS most FROM (SELECT o.item, COUNT(*) AS n FROM orders o JOIN items i ON o.item = i.name GROUP BY o.item, qty) GROUP BY item
        """)
    void rowsMoveOnlyWhereTheyMust(int repartitions, String kind, String select) {
        script.run(
                "SET 'auto.offset.reset'='earliest'; CREATE GLOBAL TABLE pages (path STRING PRIMARY KEY, title STRING) WITH (kafka_topic='pages', partitions=2, value_format='JSON');");
        assertThat(script.explain("CREATE " + kind + " r AS " + select + ";").lines())
                .filteredOn(line -> line.contains("Repartition"))
                .hasSize(repartitions);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        every row of both streams | STREAM | SELECT qty, who FROM orders o JOIN visits v ON o.shop = v.shop
        every row of the stream   | TABLE  | SELECT qty, who FROM orders o LEFT JOIN visits v ON o.shop = v.shop
        each group                | TABLE  | SELECT item, COUNT(*) AS n FROM orders GROUP BY item
        each partition            | TABLE  | SELECT * FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY item ORDER BY qty) <= 3
        each of its windows       | TABLE  | SELECT MAX(n) AS most FROM (SELECT COUNT(*) AS n FROM orders WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY item)
        """)
    void explainNamesStateThatGrowsUntilATtlBoundsIt(String growth, String kind, String select) {
        assertThat(script.growth("CREATE " + kind + " r AS " + select + ";")).contains(growth, "TTL");
        assertThat(script.growth("CREATE " + kind + " r WITH (ttl='1 DAY') AS " + select + ";"))
                .isEmpty();
    }

    @Test
    void aRangeOfEventTimeBoundsAJoinAndOneOfAnotherColumnDoesNot() {
        String join =
                "CREATE STREAM r AS SELECT qty, who FROM orders o, visits v WHERE o.shop = v.shop AND v.ROWTIME BETWEEN o.%s - 5000 AND o.ROWTIME + INTERVAL 1 HOUR;";
        assertThat(script.explain(join.formatted("ROWTIME"))).contains("within (5 seconds before, 1 hour after");
        assertThat(script.growth(join.formatted("ROWTIME"))).isEmpty();
        assertThat(script.growth(join.formatted("qty"))).contains("every row of both streams");
    }

    @Test
    void commonTablesThatDoubleAtEachStepAreRefusedAtOnce() {
        String tables = IntStream.range(1, 40)
                .mapToObj(
                        step -> ", t%d AS (SELECT * FROM t%d UNION ALL SELECT * FROM t%2$d)".formatted(step, step - 1))
                .collect(Collectors.joining());
        assertThat(script.error("WITH t0 AS (SELECT qty FROM orders)" + tables + " SELECT * FROM t39 EMIT CHANGES;")
                        .code())
                .isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }
}
