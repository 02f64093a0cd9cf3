package io.millrace.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.runtime.cluster.SkipReason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the schedule and the crashes, a query over several partitions gives the batch answer. */
class PartitionedQueriesTest {
    private static final String STRUCT_KEYS =
            "CREATE TABLE t (k STRUCT<id INT> PRIMARY KEY, v INT) WITH (kafka_topic='t', partitions=3, format='JSON');";
    private static final String SOURCES = """
            CREATE STREAM clicks (page STRING, amount INT) WITH (kafka_topic='clicks', partitions=4, value_format='JSON');
            CREATE TABLE pages (id STRING PRIMARY KEY, site STRING, weight INT) WITH (kafka_topic='pages', partitions=3, value_format='JSON');
            """;
    private static final int PAGES = 12;

    private record Click(String page, String site, long timeMillis, boolean late) {}

    static LongStream seeds() {
        return LongStream.range(0, 8);
    }

    /** Each partition is in time order, except for a few clicks that are far behind. */
    private static List<Click> load(Simulation simulation, long seed) {
        Random random = new Random(seed);
        for (int page = 0; page < PAGES; page++) {
            simulation.write("pages", 3, "p" + page, 0, "{\"site\":\"s" + page % 3 + "\"}");
        }
        List<Click> clicks = new ArrayList<>();
        for (int partition = 0; partition < 4; partition++) {
            long time = 10_000;
            for (int count = 0; count < 400; count++) {
                boolean late = count > 0 && random.nextInt(50) == 0;
                time += late ? 0 : random.nextInt(60);
                int page = random.nextInt(PAGES);
                Click click = new Click("p" + page, "s" + page % 3, late ? 1 : time, late);
                simulation.write("clicks", partition, click.timeMillis(), null, "{\"page\":\"" + click.page() + "\"}");
                clicks.add(click);
            }
        }
        return clicks;
    }

    private static Map<String, Long> count(List<Click> clicks, Function<Click, Stream<String>> groups) {
        return clicks.stream()
                .filter(click -> !click.late())
                .flatMap(groups)
                .collect(Collectors.groupingBy(group -> group, Collectors.counting()));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aWindowWithoutGraceAfterTwoRepartitionsDropsOnlyWhatWasLateAtItsSource(long seed) throws IOException {
        Simulation simulation = new Simulation(seed, SOURCES + """
                CREATE TABLE out AS SELECT site, COUNT(*) AS n FROM clicks JOIN pages ON page = id
                WINDOW HOPPING (SIZE 200 MILLISECONDS, ADVANCE BY 100 MILLISECONDS, GRACE PERIOD 0 SECONDS) GROUP BY site;
                """);
        List<Click> clicks = load(simulation, seed);
        simulation.runWithCrashes();
        assertThat(simulation.stageCount()).isEqualTo(3);
        assertThat(simulation.table())
                .isEqualTo(count(
                        clicks,
                        click -> LongStream.of(0, 1)
                                .mapToObj(back -> click.site() + "@" + (click.timeMillis() / 100 - back) * 100)));
        assertThat(simulation.skipped(SkipReason.LATE))
                .isEqualTo(clicks.stream().filter(Click::late).count());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachFinalWindowIsEmittedOnceAndComplete(long seed) throws IOException {
        Simulation simulation = new Simulation(seed, SOURCES + """
                CREATE TABLE out AS SELECT page, COUNT(*) AS n FROM clicks
                WINDOW TUMBLING (SIZE 500 MILLISECONDS) GROUP BY page EMIT FINAL;
                """);
        List<Click> clicks = load(simulation, seed);
        closeEverything(simulation);
        simulation.runWithCrashes();
        Map<String, Long> expected =
                count(clicks, click -> Stream.of(click.page() + "@" + click.timeMillis() / 500 * 500));
        assertThat(simulation.table()).isEqualTo(expected);
        assertThat(simulation.output()).hasSize(expected.size());
        assertThat(simulation.storedEntries())
                .as("the last window, and its two timers")
                .isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT page, SUM(amount) AS n FROM clicks GROUP BY page",
                "SELECT page, amount * 5 AS n FROM clicks QUALIFY ROW_NUMBER() OVER (PARTITION BY page ORDER BY amount DESC) = 1"
            })
    void aSenderThatIsAheadExpiresNoGroupThatAnotherKeepsAlive(String query) throws IOException {
        Simulation simulation = new Simulation(0, SOURCES + "CREATE TABLE out WITH (TTL='1 SECOND') AS " + query + ";");
        simulation.write("clicks", 0, 0, null, "{\"page\":\"p\",\"amount\":2}");
        simulation.write("clicks", 1, 600, null, "{\"page\":\"p\",\"amount\":1}");
        simulation.write("clicks", 0, 1200, null, "{\"page\":\"p\",\"amount\":1}");
        simulation.drain();
        assertThat(simulation.table()).containsExactly(Map.entry("p", query.contains("SUM") ? 4L : 10L));
    }

    @Test
    void noWindowClosesOnARowThatIsStillBeingJoined() throws IOException {
        Simulation simulation = new Simulation(0, SOURCES + """
                CREATE TABLE out AS SELECT page, COUNT(*) AS n FROM clicks JOIN pages ON page = site
                WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY page;
                """);
        IntStream.range(0, 300).forEach(id -> simulation.write("pages", 3, "p" + id, 0, "{\"site\":\"s\"}"));
        for (int partition = 0; partition < 4; partition++) {
            simulation.write("clicks", partition, 10, null, "{\"page\":\"s\"}");
            simulation.write("clicks", partition, 5000, null, "{\"page\":\"other\"}");
        }
        simulation.drain();
        assertThat(simulation.table()).containsExactly(Map.entry("s@0", 1200L));
    }

    @Test
    void smallChangesThatQueueBehindALargeOneTakeFewCommits() {
        Simulation simulation = new Simulation(0, """
                CREATE TABLE a (id STRING PRIMARY KEY, g STRING) WITH (kafka_topic='a', partitions=1, value_format='JSON');
                CREATE STREAM b (g STRING) WITH (kafka_topic='b', partitions=1, value_format='JSON');
                CREATE TABLE out AS SELECT a.id, c.g, c.n FROM a
                FULL JOIN (SELECT g, COUNT(*) AS n FROM b GROUP BY g) c ON a.g = c.g;
                """);
        IntStream.range(0, 300).forEach(id -> simulation.write("a", 0, 0, "a" + id, "{\"g\":\"g0\"}"));
        IntStream.range(0, 2000).forEach(g -> simulation.write("b", 0, 1, null, "{\"g\":\"g%d\"}".formatted(g)));
        simulation.runEpoch(0, 0);
        simulation.runEpoch(0, 0);
        assertThat(simulation.task(0, 0).hasDueTimers()).isFalse();
        assertThat(simulation.output().stream()
                        .filter(record -> record.getValue().contains("\"N\":1")))
                .hasSize(2299);
    }

    @Test
    void aRestartedTaskHasDueTimersOnlyOnceOneIsDue() {
        Simulation simulation = new Simulation(0, """
                CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', partitions=1, value_format='JSON');
                CREATE TABLE out AS SELECT k, COUNT(*) AS n FROM s
                WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
                """);
        simulation.write("s", 0, 10, "a", "{}");
        simulation.runEpoch(0, 0);
        simulation.crash(0, 0);

        simulation.write("s", 0, 999, "a", "{}");
        simulation.run(0, 0);
        assertThat(simulation.task(0, 0).hasDueTimers()).isFalse();

        simulation.write("s", 0, 1_000, "a", "{}");
        simulation.run(0, 0);
        assertThat(simulation.task(0, 0).hasDueTimers()).isTrue();
    }

    private static void closeEverything(Simulation simulation) {
        for (int partition = 0; partition < 4; partition++) {
            simulation.write("clicks", partition, 1_000_000, null, "{\"page\":\"last\"}");
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void sessionsDoNotDependOnWhichPartitionRunsAhead(long seed) throws IOException {
        boolean emitFinal = seed % 2 == 0;
        Simulation simulation = new Simulation(
                seed,
                SOURCES
                        + "CREATE TABLE out AS SELECT page, COUNT(*) AS n FROM clicks WINDOW SESSION (90 MILLISECONDS, GRACE PERIOD 0 SECONDS)"
                        + " GROUP BY page HAVING COUNT(*) BETWEEN 2 AND 3" + (emitFinal ? " EMIT FINAL;" : ";"));
        List<Click> clicks = load(simulation, seed);
        closeEverything(simulation);
        simulation.runWithCrashes();
        Map<String, Long> expected = new TreeMap<>();
        clicks.stream()
                .filter(click -> !click.late())
                .collect(Collectors.groupingBy(Click::page))
                .forEach((page, own) -> {
                    long[] times =
                            own.stream().mapToLong(Click::timeMillis).sorted().toArray();
                    for (int first = 0, next = 1; next <= times.length; next++) {
                        if (next == times.length || times[next] - times[next - 1] > 90) {
                            expected.put(page + "@" + times[first] + "@" + times[next - 1], (long) next - first);
                            first = next;
                        }
                    }
                });
        expected.values().removeIf(count -> count < 2 || count > 3);
        assertThat(simulation.table()).isEqualTo(expected);
        assertThat(simulation.storedEntries())
                .as("the last session and its timers")
                .isEqualTo(emitFinal ? 3 : 2);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aRepartitionedStreamIsNotOvertakenByLaterTableRows(long seed) {
        Simulation simulation = new Simulation(
                seed, SOURCES + "CREATE STREAM out AS SELECT page, site FROM clicks JOIN pages ON page = id;");
        List<Click> clicks = load(simulation, seed);
        for (int page = 0; page < PAGES; page++) {
            simulation.write("pages", 3, "p" + page, 9_000_000, "{\"site\":\"too new\"}");
        }
        simulation.runWithCrashes();
        assertThat(simulation.output())
                .containsExactlyInAnyOrderElementsOf(clicks.stream()
                        .map(click -> Map.entry(click.page(), "{\"SITE\":\"" + click.site() + "\"}"))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachRowOfARepartitionedStreamMeetsTheTableAsItThenStood(long seed) {
        Simulation simulation = new Simulation(
                seed,
                SOURCES + "CREATE STREAM out AS SELECT page, amount, weight FROM clicks LEFT JOIN pages ON page = id;");
        Random random = new Random(seed);
        Map<String, Integer> weights = new HashMap<>();
        List<Map.Entry<String, String>> expected = new ArrayList<>();
        for (int time = 0; time < 1_500; time++) {
            String page = "p" + random.nextInt(PAGES);
            if (random.nextInt(4) == 0) {
                Integer weight = random.nextInt(5) == 0 ? null : time;
                weights.put(page, weight);
                simulation.write("pages", 3, page, time, weight == null ? null : "{\"weight\":" + weight + "}");
            } else {
                simulation.write(
                        "clicks",
                        random.nextInt(4),
                        time,
                        null,
                        "{\"page\":\"%s\",\"amount\":%d}".formatted(page, time));
                expected.add(Map.entry(page, "{\"AMOUNT\":%d,\"WEIGHT\":%d}".formatted(time, weights.get(page))));
            }
        }
        closeEverything(simulation);
        simulation.runWithCrashes();
        assertThat(simulation.output())
                .filteredOn(row -> !row.getKey().equals("last"))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(simulation.storedEntries())
                .as("no old version is left")
                .isEqualTo(weights.values().stream().filter(Objects::nonNull).count());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aTableIsRegroupedThroughUpdatesAndDeletes(long seed) throws IOException {
        Simulation simulation = new Simulation(
                seed,
                SOURCES
                        + "CREATE TABLE out AS SELECT site, SUM(weight) AS n FROM pages WHERE weight > 2 GROUP BY site HAVING COUNT(*) > 0;");
        Random random = new Random(seed);
        Map<String, Map.Entry<String, Long>> rows = new HashMap<>();
        for (int change = 0; change < 1_000; change++) {
            String page = "p" + random.nextInt(30);
            Map.Entry<String, Long> row = Map.entry("s" + random.nextInt(12), (long) random.nextInt(10));
            boolean delete = random.nextInt(4) == 0;
            rows.compute(page, (unused, old) -> delete ? null : row);
            simulation.write(
                    "pages",
                    3,
                    page,
                    change,
                    delete ? null : "{\"site\":\"%s\",\"weight\":%d}".formatted(row.getKey(), row.getValue()));
        }
        simulation.runWithCrashes();
        assertThat(simulation.table())
                .isEqualTo(rows.values().stream()
                        .filter(row -> row.getValue() > 2)
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"l.k", "l.ref"})
    void aJoinOfTablesFindsKeysHoweverTheyAreSpelt(String left) {
        Simulation simulation = new Simulation(0, STRUCT_KEYS + """
                CREATE TABLE l (k STRUCT<id INT> PRIMARY KEY, ref STRUCT<id INT>)
                  WITH (kafka_topic='l', partitions=3, format='JSON');
                CREATE TABLE out AS SELECT l.k, v FROM l JOIN t ON %s = t.k;
                """.formatted(left));
        for (int id = 0; id < 20; id++) {
            simulation.write("t", 3, "{\"id\": %d}".formatted(id), 0, "{\"v\":1}");
            simulation.write("l", 3, "{\"Id\":%d}".formatted(id), 1, "{\"ref\":{\"id\":%d}}".formatted(id));
        }
        simulation.runWithCrashes();
        assertThat(simulation.output().stream()
                        .filter(row -> row.getValue() != null)
                        .map(Map.Entry::getKey)
                        .distinct())
                .hasSize(20);
    }

    @Test
    void aLookupStopsAtAKeyThatItsSpellingMisplaced() {
        Simulation simulation = new Simulation(0, STRUCT_KEYS + """
                CREATE STREAM s (ref STRUCT<id INT>) WITH (kafka_topic='s', partitions=2, format='JSON');
                CREATE STREAM out AS SELECT ref, v FROM s JOIN t ON ref = k;
                """);
        IntStream.range(0, 20).forEach(id -> simulation.write("t", 3, "{\"id\":%d}".formatted(id), 0, "{}"));
        assertThatThrownBy(simulation::drain).isInstanceOf(TaskFailure.class).hasMessageContaining("spelling");
    }

    @Test
    void topicsThatArePlacedAlikeJoinInTheirOwnSpelling() {
        Simulation simulation = new Simulation(0, STRUCT_KEYS + """
                CREATE STREAM s (k STRUCT<id INT> KEY, n INT) WITH (kafka_topic='s', partitions=3, format='JSON');
                CREATE STREAM out AS SELECT s.k, v FROM s JOIN t ON s.k = t.k;
                """);
        for (int id = 0; id < 20; id++) {
            simulation.write("t", 3, "{\"id\":%d}".formatted(id), 0, "{}");
            simulation.write("s", 3, "{\"id\":%d}".formatted(id), 1, "{}");
        }
        simulation.drain();
        assertThat(simulation.output()).hasSize(20);
    }

    @Test
    void aJoinStopsAtAKeyThatAnotherHashPlaced() {
        Simulation simulation = new Simulation(
                0, SOURCES + "CREATE STREAM out AS SELECT page, site FROM clicks JOIN pages ON page = id;");
        IntStream.range(0, 3).forEach(partition -> simulation.write("pages", partition, 0, "p", "{}"));
        assertThatThrownBy(simulation::drain).isInstanceOf(TaskFailure.class).hasMessageContaining("murmur2");
    }
}
