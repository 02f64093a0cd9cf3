package io.millrace.runtime.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.plan.Join;
import io.millrace.runtime.row.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the schedule and the crashes, a join of tables over several partitions ends at the batch answer. */
class TableJoinsTest {
    private static final String SOURCES = """
            CREATE TABLE a (id STRING PRIMARY KEY, ref STRING, x INT) WITH (kafka_topic='a', partitions=%d, value_format='JSON');
            CREATE TABLE b (id STRING PRIMARY KEY, ref STRING, x INT) WITH (kafka_topic='b', partitions=%d, value_format='JSON');
            """;
    private static final String RESULT = "COALESCE(a.x, 0) * 1000 + COALESCE(b.x, 0) AS n";
    private static final int KEYS = 20;

    private record Value(String ref, long x) {}

    private final Map<String, Value> a = new HashMap<>();
    private final Map<String, Value> b = new HashMap<>();

    static Stream<Arguments> primaryKeyJoins() {
        return Arrays.stream(Join.Kind.values())
                .flatMap(kind -> Stream.of(2, 3, 4).map(partitions -> Arguments.of(kind, partitions)));
    }

    static LongStream seeds() {
        return LongStream.range(0, 12);
    }

    /** Inserts, updates and deletes. Some rows refer to no row, or to NULL. */
    private static void change(
            Simulation simulation, Random random, String topic, int partitions, Map<String, Value> rows) {
        for (int change = 0; change < 500; change++) {
            String key = "k" + random.nextInt(KEYS);
            String ref = random.nextInt(10) == 0 ? null : "k" + random.nextInt(KEYS + 3);
            Value value = random.nextInt(4) == 0 ? null : new Value(ref, 1 + change);
            rows.compute(key, (unused, old) -> value);
            simulation.write(topic, partitions, key, random.nextInt(1_000), value == null ? null : json(value));
        }
    }

    private static String json(Value value) {
        return "{\"ref\":%s,\"x\":%d}".formatted(value.ref() == null ? null : '"' + value.ref() + '"', value.x());
    }

    private Simulation run(long seed, int leftPartitions, int rightPartitions, String query) {
        Simulation simulation =
                new Simulation(seed, "standard", SOURCES.formatted(leftPartitions, rightPartitions) + query);
        Random random = new Random(seed);
        change(simulation, random, "a", leftPartitions, a);
        change(simulation, random, "b", rightPartitions, b);
        simulation.runWithCrashes();
        return simulation;
    }

    private static long result(Value left, Value right) {
        return (left == null ? 0 : left.x() * 1000) + (right == null ? 0 : right.x());
    }

    @ParameterizedTest
    @MethodSource("primaryKeyJoins")
    void onPrimaryKeys(Join.Kind kind, int rightPartitions) throws IOException {
        Simulation simulation = run(
                kind.name().hashCode() + rightPartitions,
                3,
                rightPartitions,
                "CREATE TABLE out AS SELECT %s, %s FROM a %s JOIN b ON a.id = b.id;"
                        .formatted(kind == Join.Kind.FULL ? "ROWKEY" : "a.id", RESULT, kind));

        assertThat(simulation.stageCount()).isEqualTo(rightPartitions == 3 ? 1 : 2);
        assertThat(simulation.table())
                .isEqualTo(Stream.concat(a.keySet().stream(), b.keySet().stream())
                        .distinct()
                        .filter(key ->
                                (a.containsKey(key) || kind.keepsRight()) && (b.containsKey(key) || kind.keepsLeft()))
                        .collect(Collectors.toMap(key -> key, key -> result(a.get(key), b.get(key)))));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void onAForeignKey(long seed) throws IOException {
        boolean outer = seed % 2 == 0;
        int leftPartitions = 1 + (int) seed % 3;
        Simulation simulation = run(
                seed,
                leftPartitions,
                4,
                "CREATE TABLE out AS SELECT a.id, %s FROM a %s JOIN b ON a.ref = b.id;"
                        .formatted(RESULT, outer ? "LEFT" : "INNER"));

        assertThat(simulation.table())
                .isEqualTo(a.entrySet().stream()
                        .filter(row -> outer || b.containsKey(row.getValue().ref()))
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                row -> result(
                                        row.getValue(), b.get(row.getValue().ref())))));

        a.keySet().forEach(key -> simulation.write("a", leftPartitions, key, 2_000, null));
        simulation.runWithCrashes();
        assertThat(simulation.table()).isEmpty();
        assertThat(simulation.storedEntries())
                .as("the right table, and each left task's last version")
                .isEqualTo(b.size() + leftPartitions);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aRowThatMovesBetweenMatchesIsDeletedOnlyWhenItIs(long seed) {
        Simulation simulation = new Simulation(
                seed,
                SOURCES.formatted(2, 4) + "CREATE TABLE out AS SELECT a.id, a.x AS n FROM a JOIN b ON a.ref = b.id;");
        IntStream.range(0, KEYS).forEach(key -> simulation.write("b", 4, "k" + key, 0, "{}"));
        Random random = new Random(seed);
        for (int change = 0; change < 1_000; change++) {
            simulation.write(
                    "a", 2, "k" + change % KEYS, 1 + change, json(new Value("k" + random.nextInt(KEYS), change)));
        }
        simulation.write("a", 2, "k0", 2_000, null);
        simulation.runWithCrashes();

        assertThat(simulation.output())
                .filteredOn(record -> record.getValue().isEmpty())
                .containsExactly(Map.entry("k0", ""));
        assertThat(simulation.output().stream()
                        .filter(record -> !record.getValue().isEmpty())
                        .collect(Collectors.groupingBy(
                                Map.Entry::getKey,
                                Collectors.mapping(
                                        record -> Integer.valueOf(
                                                record.getValue().replaceAll("\\D", "")),
                                        Collectors.toList())))
                        .values())
                .allSatisfy(versions -> assertThat(versions).isSorted());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theResultOfAForeignKeyJoinIsFilteredAndRegrouped(long seed) throws IOException {
        Simulation simulation = run(seed, 3, 2, """
                CREATE TABLE out AS SELECT b.ref, SUM(a.x) AS n FROM a JOIN b ON a.ref = b.id
                WHERE b.ref IS NOT NULL AND a.x % 3 > 0 GROUP BY b.ref HAVING COUNT(*) > 0;
                """);

        assertThat(simulation.table())
                .isEqualTo(a.values().stream()
                        .filter(row -> row.x() % 3 > 0
                                && b.containsKey(row.ref())
                                && b.get(row.ref()).ref() != null)
                        .collect(Collectors.toMap(row -> b.get(row.ref()).ref(), Value::x, Long::sum)));
    }

    @Test
    void aDeletedRowDoesNotReappearWhenAnOldAnswerComesLast() {
        Simulation simulation = new Simulation(
                0,
                SOURCES.formatted(1, 2)
                        + "CREATE TABLE out AS SELECT a.id, a.x AS n FROM a LEFT JOIN b ON a.ref = b.id;");
        // Of two partitions, these keys lie in different ones.
        List<String> refs = IntStream.range(0, 2)
                .mapToObj(partition -> IntStream.range(0, KEYS)
                        .mapToObj(key -> "k" + key)
                        .filter(key -> Bytes.murmur2Partition(key.getBytes(UTF_8), 0, key.length(), 2) == partition)
                        .findFirst()
                        .orElseThrow())
                .toList();
        for (String ref : refs) {
            simulation.write("a", 1, "row", 0, json(new Value(ref, refs.indexOf(ref))));
            simulation.write("a", 1, "row", 0, null);
        }
        simulation.runEpoch(0, 0);
        simulation.runEpoch(1, 1);
        simulation.runEpoch(2, 0);
        List<Map.Entry<String, String>> settled = simulation.output();
        simulation.runEpoch(1, 0);
        simulation.drain();

        assertThat(settled).last().isEqualTo(Map.entry("row", ""));
        assertThat(simulation.output()).isEqualTo(settled);
        assertThat(simulation.storedEntries())
                .as("the left task's last version")
                .isEqualTo(1);
    }

    @Test
    void aChangeWithManyMatchesIsSpreadOverEpochsAndLaterOnesQueueBehindIt() throws IOException {
        int matches = 50_000;
        Simulation simulation = new Simulation(
                0,
                "standard",
                SOURCES.formatted(1, 1)
                        + "CREATE TABLE out AS SELECT COALESCE(b.x, 0) AS n FROM a LEFT JOIN b ON a.ref = b.ref;");
        IntStream.range(0, matches).forEach(key -> simulation.write("a", 1, "k" + key, 0, json(new Value("hub", 0))));
        simulation.drain();

        simulation.write("b", 1, "one", 1, json(new Value("hub", 1)));
        simulation.write("b", 1, "one", 2, json(new Value("hub", 2)));
        simulation.write("a", 1, "k7", 3, null);
        simulation.runEpoch(0, 0);
        assertThat(simulation.table().values()).contains(0L, 1L);
        simulation.crash(0, 0);
        simulation.drain();

        assertThat(simulation.table().values()).hasSize(matches - 1).containsOnly(2L);
    }

    @Test
    void aChangeWithManyReferrersIsSpreadOverEpochsAndSurvivesCrashesAndFurtherChanges() throws IOException {
        int referrers = 50_000;
        Simulation simulation = new Simulation(
                0,
                SOURCES.formatted(1, 1) + "CREATE TABLE out AS SELECT a.id, b.x AS n FROM a JOIN b ON a.ref = b.id;");
        IntStream.range(0, referrers).forEach(key -> simulation.write("a", 1, "k" + key, 0, json(new Value("hub", 0))));
        simulation.drain();

        simulation.write("b", 1, "hub", 1, json(new Value(null, 1)));
        simulation.runEpoch(0, 0);
        assertThat(simulation.table()).hasSizeBetween(1, referrers / 2);
        for (int x = 2; x <= 3; x++) {
            simulation.crash(0, 0);
            simulation.write("b", 1, "hub", x, json(new Value(null, x)));
            simulation.runEpoch(0, 0);
        }
        assertThat(simulation.table())
                .as("a newer change does not send the pass back to the start")
                .hasSize(referrers);

        simulation.drain();
        assertThat(simulation.table().values()).hasSize(referrers).containsOnly(3L);
    }
}
