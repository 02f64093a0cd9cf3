package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INCOMPATIBLE_REPLACEMENT;
import static io.millrace.sql.error.ErrorCode.IN_USE;
import static io.millrace.sql.error.ErrorCode.READ_ONLY;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.type.SqlType;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlannerTest {
    private final Script script = Script.shop();

    @Test
    void aTableThatCannotBeComputedAgainIsPulledFromItsTopic() {
        Script shop = Script.shop();
        shop.run("""
                CREATE TABLE plain AS SELECT shop, city FROM shops;
                CREATE TABLE tagged AS SELECT shop, UUID() AS tag FROM shops;
                CREATE TABLE fresh AS SELECT shop, city FROM shops WHERE opened > UNIX_TIMESTAMP();
                """);

        assertThat(shop.catalog().servingQuery("PLAIN")).isPresent();
        assertThat(shop.catalog().servingQuery("TAGGED")).isEmpty();
        assertThat(shop.catalog().servingQuery("FRESH")).isEmpty();
    }

    @Test
    void aDeclarationCreatesItsTopicAndSpellsOutItsDefaults() {
        Action.ChangeCatalog command = script.command(
                "create stream s (k int key, v string) with (kafka_topic='S-1', partitions='3', value_format='json', retention_ms=5);");

        assertThat(command.topicsToCreate())
                .containsExactly(new NewTopic("S-1", 3, null, Map.of("cleanup.policy", "delete", "retention.ms", "5")));
        assertThat(command.commandId()).isEqualTo("stream/`S`/create");
        assertThat(command.sql())
                .isEqualTo(
                        "CREATE STREAM S (K INT KEY, V STRING) WITH (KAFKA_TOPIC = 'S-1', KEY_FORMAT = 'KAFKA', PARTITIONS = 3,"
                                + " RETENTION_MS = 5, VALUE_FORMAT = 'JSON');");
    }

    @Test
    void aResultsTopicTakesAfterItsFirstSource() {
        script.withTopic("orders", new Topics.Description(6, 3, 1000));

        assertThat(script.command("CREATE STREAM s AS SELECT * FROM orders;").topicsToCreate())
                .containsExactly(new NewTopic("S", 6, 3, Map.of("cleanup.policy", "delete", "retention.ms", "1000")));
        assertThat(script.command("CREATE TABLE t WITH (partitions=1) AS SELECT id, COUNT(*) FROM orders GROUP BY id;")
                        .topicsToCreate())
                .containsExactly(new NewTopic("T", 1, 3, Map.of("cleanup.policy", "compact")));
        assertThat(script.command(
                                "CREATE TABLE w AS SELECT id, COUNT(*) FROM orders WINDOW TUMBLING (SIZE 1 DAY) GROUP BY id;")
                        .topicsToCreate())
                .containsExactly(new NewTopic(
                        "W", 6, 3, Map.of("cleanup.policy", "compact,delete", "retention.ms", "86400000")));
    }

    @Test
    void aDelimiterIsInheritedButWrappingIsNot() {
        script.run("""
                CREATE STREAM tabs WITH (value_format='DELIMITED', value_delimiter='TAB') AS SELECT id, qty FROM orders;
                CREATE STREAM more_tabs AS SELECT * FROM tabs;
                CREATE STREAM bare WITH (value_format='JSON', wrap_single_value=false) AS SELECT * FROM tabs;
                CREATE STREAM wrapped AS SELECT * FROM bare;
                """);

        assertThat(script.source("MORE_TABS").valueFormat())
                .isEqualTo(new FormatSpec("DELIMITED", false, Map.of("delimiter", "\t")));
        assertThat(script.source("BARE").valueFormat()).isEqualTo(new FormatSpec("JSON", false, Map.of()));
        assertThat(script.source("WRAPPED").valueFormat().wrapped()).isTrue();
    }

    @Test
    void noKeyHasNoFormatUntilThereIsAKeyAgain() {
        script.run("""
                CREATE STREAM keyless AS SELECT * FROM orders PARTITION BY NULL;
                CREATE STREAM keyed AS SELECT * FROM keyless PARTITION BY id;
                """);

        assertThat(script.source("KEYLESS").keyFormat().name()).isEqualTo("NONE");
        assertThat(script.source("KEYED").keyFormat().name()).isEqualTo("KAFKA");
    }

    @Test
    void ifNotExistsOnlyWarns() {
        assertThat(script.run("CREATE TABLE IF NOT EXISTS orders AS SELECT * FROM shops;"))
                .isEqualTo(new Action.Warn("Cannot add table `ORDERS`: A stream with the same name already exists."));
    }

    @Test
    void aQuerysNumberIsNeverReused() {
        script.run("CREATE STREAM s AS SELECT * FROM orders; DROP STREAM s DELETE TOPIC;");

        assertThat(script.command("CREATE STREAM s AS SELECT * FROM orders;").message())
                .isEqualTo("Created query with ID CSAS_S_2");
    }

    @Test
    void aDropStopsItsOwnQueryAndWaitsForOthers() {
        script.run("""
                CREATE STREAM s AS SELECT * FROM orders;
                INSERT INTO s WITH (query_id='refill') SELECT * FROM orders;
                """);

        assertThat(script.error("DROP STREAM s;")).hasMessage("stream S is read or written by REFILL");
        script.run("TERMINATE refill;");
        assertThat(script.error("DROP STREAM orders;")).hasMessage("stream ORDERS is read by the queries of S");

        Action.ChangeCatalog drop = script.command("DROP STREAM s DELETE TOPIC;");
        assertThat(drop.stoppedQueries()).containsExactly("CSAS_S_1");
        assertThat(drop.topicsToDelete()).containsExactly("S");
        assertThat(script.command("DROP STREAM IF EXISTS s;").changes()).isEmpty();
    }

    @Test
    void aSharedOrInternalTopicIsNeverDeleted() {
        script.withTopic("_confluent-log", new Topics.Description(1, 1, -1)).run("""
                CREATE STREAM twin (v INT) WITH (kafka_topic='orders', value_format='JSON');
                CREATE STREAM log (v INT) WITH (kafka_topic='_confluent-log', value_format='JSON');
                """);

        assertThat(script.error("DROP STREAM twin DELETE TOPIC;").code()).isEqualTo(IN_USE);
        assertThat(script.error("DROP STREAM log DELETE TOPIC;").code()).isEqualTo(READ_ONLY);
        assertThat(script.error("INSERT INTO log VALUES (1);").code()).isEqualTo(READ_ONLY);
    }

    @Test
    void aTableIsServedByItsQueryUntilThatStops() {
        script.run("CREATE TABLE t AS SELECT shop, COUNT(*) AS n FROM orders GROUP BY shop;");
        assertThat(script.catalog().servingQuery("T")).map(PersistentQuery::id).contains("CTAS_T_1");

        script.run("TERMINATE ALL;");
        assertThat(script.catalog().servingQuery("T")).isEmpty();

        script.apply(Planner.startReading(script.source("T"), script.catalog(), script.topics()));
        assertThat(script.catalog().servingQuery("T"))
                .map(PersistentQuery::kind)
                .contains(PersistentQuery.Kind.HIDDEN);
        assertThat(script.catalog().queries()).isEmpty();

        script.run("DROP TABLE t;");
        assertThat(script.catalog().allQueries()).isEmpty();
    }

    @Test
    void aQueryThatHoldsBackResultsDoesNotServeItsTable() {
        script.run(
                "CREATE TABLE t AS SELECT shop, COUNT(*) FROM orders WINDOW TUMBLING (SIZE 1 DAY) GROUP BY shop EMIT FINAL;");

        assertThat(script.catalog().servingQuery("T")).isEmpty();
    }

    @Test
    void aSourceTableIsReadableAtOnceAndForGood() {
        script.run(
                "CREATE SOURCE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='orders', value_format='JSON'); TERMINATE ALL;");

        assertThat(script.catalog().queries()).extracting(PersistentQuery::id).containsExactly("CST_T_1");
        assertThat(script.error("TERMINATE cst_t_1;").code()).isEqualTo(IN_USE);
        assertThat(script.error("INSERT INTO t VALUES (1, 2);").code()).isEqualTo(READ_ONLY);
        assertThat(script.command("DROP TABLE t;").stoppedQueries()).containsExactly("CST_T_1");
    }

    @Test
    void newColumnsStopTheHiddenQueryThatLacksThem() {
        script.apply(Planner.startReading(script.source("ITEMS"), script.catalog(), script.topics()));

        script.run(
                "CREATE TYPE measure AS STRUCT<kg DOUBLE>; ALTER TABLE items ADD COLUMN weight measure; DROP TYPE measure;");

        assertThat(script.source("ITEMS").columns(Role.VALUE))
                .hasToString("[`PRICE` DECIMAL(6, 2), `WEIGHT` STRUCT<`KG` DOUBLE>]");
        assertThat(script.catalog().servingQuery("ITEMS")).isEmpty();
    }

    @Test
    void aDeclarationCanBeReplacedOnlyToAppendColumns() {
        String replace =
                "CREATE OR REPLACE TABLE items (name STRING PRIMARY KEY, %s) WITH (kafka_topic='items', format='JSON');";

        assertThat(script.error(replace.formatted("stock INT, price DECIMAL(6, 2)"))
                        .code())
                .isEqualTo(INCOMPATIBLE_REPLACEMENT);
        script.run(replace.formatted("price DECIMAL(6, 2), stock INT"));
        assertThat(script.source("ITEMS").columns()).hasSize(3);
    }

    @Test
    void anInsertedRowIsCoercedAndFilledWithNulls() {
        Action.InsertRow row =
                (Action.InsertRow) script.run("INSERT INTO shops (opened, ROWTIME, shop) VALUES (7, 12, 'a');");

        assertThat(row.keys()).containsExactly(Expr.Literal.of("a", SqlType.STRING));
        assertThat(row.values())
                .containsExactly(
                        Expr.Literal.of(null, SqlType.STRING),
                        Expr.Literal.of(null, SqlType.INTEGER),
                        Expr.Literal.of(7L, SqlType.BIGINT));
        assertThat(row.rowtime()).isEqualTo(Expr.Literal.of(12L, SqlType.BIGINT));
    }

    @Test
    void anInsertQueryMayWidenADecimalButNotNarrowIt() {
        script.run(
                "CREATE STREAM paid (id INT KEY, amount DECIMAL(5, 2)) WITH (kafka_topic='paid', partitions=1, value_format='JSON');");
        String insert = "INSERT INTO paid SELECT id, %s AS amount FROM orders;";

        assertThat(script.command(insert.formatted("CAST(qty AS DECIMAL(3, 1))"))
                        .message())
                .endsWith("INSERTQUERY_1");
        assertThat(script.command(insert.formatted("7")).message()).endsWith("INSERTQUERY_2");
        assertThat(script.error(insert.formatted("CAST(qty AS DECIMAL(5, 1))")).code())
                .isEqualTo(TYPE_MISMATCH);
    }

    @Test
    void explainDrawsTheSamePlanBeforeAndAfterAQueryStarts() {
        String create = "CREATE TABLE t AS SELECT item, AVG(qty) FROM orders GROUP BY item;";
        String before = script.explain(create);
        assertThat(script.catalog().source("T")).isEmpty();

        script.run(create);

        assertThat(script.explain("ctas_t_1;")).isEqualTo(before);
    }
}
