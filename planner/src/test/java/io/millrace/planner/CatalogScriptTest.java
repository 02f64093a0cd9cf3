package io.millrace.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.Action.ListCatalog.Entry;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.sql.SqlPrinter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A catalog as a script, and a script that stands for a catalog. */
class CatalogScriptTest {
    /** By name, everything comes before what it needs. */
    private static final String TANGLE = """
            CREATE TYPE place AS STRUCT<`the city` STRING, tags MAP<STRING, ARRAY<DECIMAL(4, 2)>>>;
            CREATE FUNCTION twice (n INT) RETURNS INT RETURN n * 2;
            CREATE OR REPLACE FUNCTION four_times (n INT) RETURNS INT RETURN twice(twice(n));
            CREATE STREAM z (k STRING KEY, n INT, p place, h BYTES HEADER('it''s'))
              WITH (kafka_topic='z', partitions=2, format='json');
            CREATE SOURCE TABLE `odd-one` (id INT PRIMARY KEY, v STRING) WITH (kafka_topic='odd', partitions=1, value_format='JSON');
            CREATE VIEW y AS SELECT k, four_times(n) AS n FROM z WHERE k <> '${x}; --';
            SET 'auto.offset.reset' = 'earliest';
            SET 'millrace.sql.semantics' = 'standard';
            CREATE STREAM x AS SELECT * FROM y;
            UNSET 'millrace.sql.semantics';
            CREATE VIEW w AS SELECT * FROM x;
            CREATE TABLE IF NOT EXISTS b AS SELECT k, SUM(n) AS n FROM w WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY k;
            UNSET 'auto.offset.reset';
            CREATE STREAM a (k STRING KEY, n INT) WITH (kafka_topic='a', partitions=2, value_format='JSON');
            INSERT INTO a SELECT * FROM w WHERE n > 1;
            INSERT INTO a WITH (query_id='mine') SELECT * FROM y;
            """;

    @Test
    void aDumpRecreatesTheCatalog() {
        Script original = new Script();
        original.run(TANGLE);
        assertRoundTrip(original);
    }

    @ParameterizedTest
    @ValueSource(strings = {"basics", "flights", "fraud", "clickstream", "customer360"})
    void soItDoesForTheExamples(String name) throws IOException {
        Path example = Path.of("../examples", name);
        String sql =
                Files.readString(example.resolve("sources.sql")) + Files.readString(example.resolve("queries.sql"));
        Script original = new Script();
        original.run(sql);
        assertRoundTrip(original);
    }

    @Test
    void aDumpHasWhatBecameOfThingsAfterTheyWereCreated() {
        Script original = new Script();
        original.run("""
                CREATE TYPE money AS DECIMAL(6, 2);
                CREATE STREAM s (k STRING KEY, m money)
                  WITH (kafka_topic='s', partitions=1, value_format='DELIMITED', value_delimiter='TAB');
                DROP TYPE money;
                ALTER STREAM s ADD COLUMN later INT;
                CREATE TABLE t WITH (on_error='stop') AS
                  SELECT k, COUNT(*) AS n FROM s WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 1 MINUTE) GROUP BY k;
                TERMINATE ALL;
                SET 'ksql.persistence.wrap.single.values' = 'false';
                CREATE STREAM bare (v INT) WITH (kafka_topic='bare', partitions=1, value_format='JSON');""");
        assertRoundTrip(original);
    }

    @Test
    void aDumpWarnsOfTextThatHasLostItsMeaning() {
        Script script = Script.shop();
        script.run("""
                CREATE VIEW v AS SELECT * FROM visits;
                CREATE STREAM seen AS SELECT * FROM v;
                DROP VIEW v;
                CREATE STREAM copy AS SELECT * FROM orders;
                ALTER STREAM orders ADD COLUMN later INT;""");
        assertThat(entries(script).stream().map(Entry::warning).filter(Objects::nonNull))
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("CSAS_COPY", "other columns"),
                        warning -> assertThat(warning).contains("CSAS_SEEN", "V does not exist"));
    }

    @Test
    void aStandingScriptChangesNothingTheSecondTime() {
        Script script = new Script();
        script.establish(TANGLE);
        Catalog first = script.catalog();
        assertThat(first.queries()).hasSize(5);
        script.establish(TANGLE);
        script.establish(dump(script));
        assertThat(script.catalog()).isSameAs(first);
    }

    @Test
    void anEditedStandingScriptAddsAndReplacesButNeverPassesOverADifference() {
        Script script = new Script();
        script.establish(TANGLE);
        for (List<String> edit : List.of(
                List.of("kafka_topic='a'", "kafka_topic='b'"),
                List.of("format='json'", "format='delimited'"),
                List.of("n > 1", "n > 2"),
                List.of("n * 2", "n * 3"),
                List.of("DECIMAL(4, 2)", "INT"),
                List.of("k <>", "k ="),
                List.of("STREAM x AS SELECT * FROM y", "STREAM x AS SELECT * FROM y WHERE n > 0"))) {
            assertThatThrownBy(() -> script.establish(TANGLE.replace(edit.get(0), edit.get(1))), "%s", edit)
                    .hasMessageEndingWith("with another definition");
        }
        script.establish(TANGLE.replace("twice(twice(n))", "n * 4") + "CREATE VIEW added AS SELECT * FROM a;");
        assertThat(dump(script)).contains("N * 4", "VIEW ADDED");
    }

    @Test
    void aStandingScriptRefusesWhatCannotBeRepeated() {
        for (String sql : List.of("INSERT INTO a VALUES ('k', 1);", "DROP STREAM IF EXISTS a;", "SELECT 1;")) {
            assertThatThrownBy(() -> new Script().establish(TANGLE + sql)).hasMessageContaining("at every start");
        }
        assertThatThrownBy(() -> new Script().establish(TANGLE + "CREATE OR REPLACE VIEW y AS SELECT * FROM z;"))
                .hasMessage("the file defines Y twice");
    }

    private static void assertRoundTrip(Script original) {
        assertThat(entries(original)).allMatch(entry -> entry.warning() == null);
        Script copy = new Script();
        copy.run(dump(original));
        assertThat(dump(copy)).isEqualTo(dump(original));
        assertThat(facts(copy.catalog())).containsExactlyInAnyOrderElementsOf(facts(original.catalog()));
    }

    private static List<Object> facts(Catalog catalog) {
        List<Object> facts = new ArrayList<>(List.of(catalog.types()));
        catalog.routines().values().forEach(routine -> facts.add(routine.body()));
        catalog.views()
                .forEach(view -> facts.add(SqlPrinter.print(view.statement().query())));
        for (Source source : catalog.sources()) {
            facts.add(Arrays.asList(
                    source.describe(),
                    source.columns(),
                    source.topic(),
                    source.partitions(),
                    source.layout(),
                    source.time(),
                    source.handling()));
        }
        catalog.queries().forEach(query -> facts.add(List.of(query.sink(), query.settings(), query.plan())));
        return facts;
    }

    private static List<Entry> entries(Script script) {
        return ((Action.ListCatalog) script.run("SHOW CATALOG;")).statements();
    }

    private static String dump(Script script) {
        return entries(script).stream().map(Entry::sql).collect(Collectors.joining("\n"));
    }
}
