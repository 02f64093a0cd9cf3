package io.millrace.planner.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.Action;
import io.millrace.planner.Script;
import io.millrace.planner.plan.Partitioning;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rule where it fires and where it must not, seen in the plans that EXPLAIN draws. */
class RulesTest {
    private static final String COUNT_BY_SHOP = "CREATE TABLE t AS SELECT shop, COUNT(*) AS n FROM %s GROUP BY shop;";

    private final Script script = Script.shop();

    @Test
    void anAggregateOnAnotherKeyIsSplitAroundARepartition() {
        assertThat(script.explain("CREATE TABLE t AS SELECT shop, SUM(qty) AS total FROM orders GROUP BY shop;"))
                .isEqualTo("""
                        Stage 0: 4 tasks
                          Repartition by [SHOP] into 4 partitions
                            Partially aggregate [SUM(QTY)] by [SHOP]
                              Scan ORDERS [SHOP, QTY] from the end
                        Stage 1: 4 tasks
                          Write to topic T with key [SHOP]
                            Project [SHOP, SUM AS TOTAL]
                              Merge [SUM] by [SHOP]
                                Receive [SHOP, SUM] from stage 0
                        """);
    }

    @Test
    void groupsThatIncludeTheKeyStayWhereTheyAre() {
        assertThat(script.explain("CREATE TABLE t WITH (key_format='JSON') AS"
                        + " SELECT who, shop, COUNT(*) FROM visits GROUP BY who, shop;"))
                .doesNotContain("Repartition")
                .doesNotContain("checking");
    }

    @Test
    void groupsOfPartOfTheKeyDoNot() {
        script.run(
                "CREATE STREAM s (shop STRING KEY, till INT KEY, v INT) WITH (kafka_topic='s', partitions=3, format='JSON');");

        assertThat(script.explain(COUNT_BY_SHOP.formatted("s"))).contains("Repartition by [SHOP] into 3 partitions");
    }

    @Test
    void recordsWithoutAKeyAreGatheredWhenTheyFormAGroup() {
        assertThat(script.explain(COUNT_BY_SHOP.formatted("visits"))).doesNotContain("Repartition");

        script.run("SET 'millrace.sql.semantics'='standard';");

        assertThat(script.explain(COUNT_BY_SHOP.formatted("visits"))).contains("Repartition");
        assertThat(script.explain(COUNT_BY_SHOP.formatted("shops"))).doesNotContain("Repartition");
    }

    @Test
    void onePartitionHoldsEveryGroupAndEveryMatch() {
        script.run("""
                CREATE STREAM s (shop STRING) WITH (kafka_topic='s', partitions=1, value_format='JSON');
                CREATE TABLE one (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='one', partitions=1, value_format='JSON');
                """);

        assertThat(script.explain("CREATE TABLE t AS SELECT v, COUNT(*) FROM s JOIN one ON shop = k GROUP BY v;"))
                .doesNotContain("Repartition")
                .doesNotContain("checking");
    }

    @Test
    void aPushQueryIsNeverRepartitioned() {
        assertThat(script.explain("SELECT COUNT(*) FROM orders JOIN items ON item = name GROUP BY shop EMIT CHANGES;"))
                .doesNotContain("Repartition");
    }

    @Test
    void aSessionIsNotAggregatedPartially() {
        assertThat(script.explain(COUNT_BY_SHOP.formatted("orders WINDOW SESSION (1 HOUR)")))
                .contains("Repartition")
                .doesNotContain("Partially");
        assertThat(script.explain(COUNT_BY_SHOP.formatted("orders WINDOW HOPPING (SIZE 2 HOURS, ADVANCE BY 1 HOUR)")))
                .contains("Partially", "Receive [SHOP, WINDOWSTART, WINDOWEND, COUNT]");
    }

    @Test
    void aQueryThatMustEmitEveryUpdateIsNotAggregatedPartially() {
        script.run("SET 'cache.max.bytes.buffering'='0';");

        assertThat(script.explain(COUNT_BY_SHOP.formatted("orders")))
                .contains("Repartition")
                .doesNotContain("Partially");
    }

    @Test
    void aTableIsStoredAndSentWithItsKeyBeforeItIsRegrouped() {
        assertThat(script.explain(
                        "CREATE TABLE t AS SELECT city, COUNT(*) AS n FROM shops WHERE staff > 2 GROUP BY city;"))
                .startsWith("""
                        Stage 0: 4 tasks
                          Repartition by [CITY] into 4 partitions
                            Project [SHOP, CITY]
                              Filter STAFF > 2
                                Store rows by [SHOP]
                                  Scan SHOPS [SHOP, CITY, STAFF] from the beginning
                        """);
    }

    @Test
    void aTableIsStoredOnlyWhereSomethingNeedsItsOldRows() {
        assertThat(script.explain("SELECT city FROM shops EMIT CHANGES;")).doesNotContain("Store");
        assertThat(script.explain("SELECT city FROM shops WHERE staff > 2 EMIT CHANGES;"))
                .contains("Store");
        assertThat(script.explain("SELECT city FROM shops WHERE staff > 2;")).doesNotContain("Store");
        assertThat(script.explain("CREATE TABLE t AS SELECT shop, city FROM shops;"))
                .contains("Store");
        assertThat(script.explain(
                        "CREATE TABLE t AS SELECT shop, COUNT(*) FROM visits GROUP BY shop HAVING COUNT(*) > 1;"))
                .doesNotContain("Store");
    }

    @Test
    void aStreamIsFilteredAndNarrowedBeforeItIsSentToItsTable() {
        assertThat(script.explain("CREATE STREAM s AS SELECT item, price FROM orders JOIN items ON item = name"
                        + " WHERE qty > 1 AND price > 2.00;"))
                .isEqualTo("""
                        Stage 0: 4 tasks
                          Repartition by [ITEM] into 2 partitions
                            Project [ITEM]
                              Filter QTY > 1
                                Scan ORDERS [ITEM, QTY] from the end
                        Stage 1: 2 tasks
                          Write to topic S with key [ITEM]
                            Project [ITEM, PRICE]
                              Join on [ITEM] = [NAME]
                                Receive [ITEM] from stage 0
                                Filter PRICE > 2.00
                                  Scan ITEMS [NAME, PRICE] from the beginning, checking where keys lie
                        """);
    }

    @Test
    void aFilterPassesAComputedJoinKey() {
        assertThat(script.explain(
                        "SELECT price FROM orders LEFT JOIN items ON item + note = name WHERE qty > 1 EMIT CHANGES;"))
                .containsSubsequence("Left join", "Project", "Filter QTY > 1", "Scan ORDERS");
    }

    @Test
    void aFilterThatCanFailStaysAboveTheJoin() {
        assertThat(script.explain(
                        "SELECT price FROM orders JOIN items ON item = name WHERE 10 / qty > 1 EMIT CHANGES;"))
                .containsSubsequence("Filter", "Join");
    }

    @Test
    void aStreamKeyedLikeItsTableStaysAndBothAreChecked() {
        assertThat(script.explain(
                        "CREATE STREAM s AS SELECT v.shop, city FROM visits v JOIN shops s ON v.shop = s.shop;"))
                .doesNotContain("Repartition")
                .contains(
                        "Scan VISITS [SHOP] from the end, checking where keys lie",
                        "Scan SHOPS [SHOP, CITY] from the beginning, checking where keys lie");
    }

    @ParameterizedTest
    @ValueSource(strings = {"partitions=4, key_format='JSON'", "partitions=5"})
    void anotherKeyFormatOrPartitionCountMovesTheStream(String difference) {
        script.run("CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON', " + difference
                + ");");

        Action.ChangeCatalog command =
                script.command("CREATE STREAM o AS SELECT k, city FROM s JOIN shops ON k = shop;");

        assertThat(command.startedQuery()
                        .orElseThrow()
                        .plan()
                        .stages()
                        .get(0)
                        .root()
                        .traits()
                        .partitioning())
                .isEqualTo(
                        new Partitioning(4, List.of(0), script.source("SHOPS").keyFormat(), Partitioning.Hash.MURMUR2));
    }

    @Test
    void ofTwoTablesTheOneWithFewerPartitionsMoves() {
        assertThat(script.explain("CREATE TABLE t AS SELECT name, city FROM items JOIN shops ON name = shop;"))
                .containsOnlyOnce("Repartition")
                .contains("Repartition by [NAME] into 4 partitions");
    }

    @Test
    void conditionsOnOneStreamPassAnInnerJoinButNotAnOuterOne() {
        String query =
                "SELECT id FROM orders %s JOIN visits v WITHIN 1 HOUR ON item = who WHERE qty > 1 AND v.shop = 'a' EMIT CHANGES;";

        assertThat(script.explain(query.formatted("INNER")))
                .containsSubsequence("Join", "Filter QTY", "Scan ORDERS", "Filter SHOP", "Scan VISITS");
        assertThat(script.explain(query.formatted("LEFT")))
                .containsOnlyOnce("Filter")
                .containsSubsequence("Filter", "Left join");
    }

    @Test
    void aForeignKeyJoinSendsLeftRowsToTheRightKeyAndBack() {
        assertThat(script.explain("CREATE TABLE t AS SELECT shop, price FROM shops JOIN items ON city = name;"))
                .containsSubsequence(
                        "Repartition by [CITY] into 2 partitions",
                        "Follow foreign key [CITY]",
                        "Scan SHOPS [SHOP, CITY]",
                        "Repartition by [SHOP] into 4 partitions",
                        "Join on foreign key [CITY] = [NAME]",
                        "Store rows by [SHOP]",
                        "Keep the newest result by [SHOP]");
    }

    @Test
    void aSecondJoinAndAnAggregateOnTheSameKeyNeedNoFurtherRepartition() {
        script.run(
                "CREATE TABLE owners (k STRING PRIMARY KEY, who STRING) WITH (kafka_topic='o', partitions=4, value_format='JSON');");

        assertThat(script.explain(
                        "CREATE TABLE t AS SELECT o.shop, MAX(who) FROM orders o JOIN shops s ON o.shop = s.shop"
                                + " JOIN owners ON s.shop = k GROUP BY o.shop;"))
                .containsOnlyOnce("Repartition");
    }

    @Test
    void aTimeColumnIsReadButNotStoredOrSent() {
        script.run("CREATE TABLE timed (k STRING PRIMARY KEY, v INT, t BIGINT, unused STRING)"
                + " WITH (kafka_topic='timed', partitions=4, value_format='JSON', timestamp='t');");

        assertThat(script.explain("SELECT v FROM orders JOIN timed ON shop = k EMIT CHANGES;"))
                .containsSubsequence("Project [K, V]", "Scan TIMED [K, V, T] from the beginning, timed by T");
    }

    @Test
    void onlyAProjectionThatChangesNothingIsRemoved() {
        assertThat(script.explain("CREATE STREAM s AS SELECT id, qty FROM orders;"))
                .doesNotContain("Project");
        assertThat(script.explain("CREATE STREAM s AS SELECT id, qty FROM orders PARTITION BY qty;"))
                .contains("Project [QTY, ID]");
        assertThat(script.explain("CREATE STREAM s AS SELECT id, qty FROM orders PARTITION BY NULL;"))
                .contains("Project [ID, QTY]");
    }
}
