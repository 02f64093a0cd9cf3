package io.millrace.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.plan.Join;
import io.millrace.runtime.cluster.SkipReason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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

/** Whatever the schedule and the crashes, a join of streams over several partitions gives the batch answer. */
class StreamJoinsTest {
    private static final String SOURCES = """
            CREATE STREAM a (id STRING KEY, k STRING, x BIGINT) WITH (kafka_topic='a', partitions=3, value_format='JSON');
            CREATE STREAM b (id STRING KEY, k STRING, y BIGINT) WITH (kafka_topic='b', partitions=3, value_format='JSON');
            CREATE STREAM c (id STRING KEY, k STRING, z BIGINT) WITH (kafka_topic='c', partitions=2, value_format='JSON');
            """;
    private static final long END = 1_000_000;

    /** Its key is in both ID and K, and its time, which is unique in its stream, is its value. */
    private record Event(String key, long time) {}

    private record Pair(Event left, Event right) {
        Event any() {
            return left == null ? right : left;
        }

        long time() {
            return Math.max(left == null ? 0 : left.time(), right == null ? 0 : right.time());
        }
    }

    static Stream<Arguments> joins() {
        return Arrays.stream(Join.Kind.values())
                .flatMap(kind -> Stream.of("a.id = b.id", "a.k = b.id", "a.id = b.k", "a.k = b.k")
                        .flatMap(on -> Stream.of(0, 25).map(disorder -> Arguments.of(kind, on, disorder))));
    }

    static LongStream seeds() {
        return LongStream.range(0, 6);
    }

    /** No event is more than {@code disorder} behind an earlier one. Every partition ends far in the future. */
    private static List<Event> load(Simulation simulation, Random random, String topic, int partitions, int disorder) {
        List<Event> events = new ArrayList<>();
        for (long time = 1_000; events.size() < 300; time += 1 + random.nextInt(12)) {
            events.add(new Event("k" + random.nextInt(15), time));
        }
        Map<Event, Long> arrival = new HashMap<>();
        events.forEach(event -> arrival.put(event, event.time() + random.nextInt(disorder + 1)));
        events.sort(Comparator.comparing(arrival::get));
        for (int last = 0; last < 10; last++) {
            events.add(new Event("end" + last, END + last));
        }
        for (Event event : events) {
            String json = "{\"k\":\"%s\",\"x\":%d,\"y\":%<d,\"z\":%<d}".formatted(event.key(), event.time());
            simulation.write(topic, partitions, event.key(), event.time(), json);
        }
        return events;
    }

    private static List<Pair> join(List<Event> lefts, List<Event> rights, Join.Kind kind, long before, long after) {
        List<Pair> pairs = new ArrayList<>();
        for (Event left : lefts) {
            rights.stream()
                    .filter(right -> right.key().equals(left.key())
                            && right.time() >= left.time() - before
                            && right.time() <= left.time() + after)
                    .forEach(right -> pairs.add(new Pair(left, right)));
        }
        List<Pair> all = new ArrayList<>(pairs);
        lefts.stream()
                .filter(left -> kind.keepsLeft()
                        && pairs.stream().noneMatch(pair -> pair.left().equals(left)))
                .forEach(left -> all.add(new Pair(left, null)));
        rights.stream()
                .filter(right -> kind.keepsRight()
                        && pairs.stream().noneMatch(pair -> pair.right().equals(right)))
                .forEach(right -> all.add(new Pair(null, right)));
        return all;
    }

    @ParameterizedTest
    @MethodSource("joins")
    void noMatchIsLostAndNoRowIsPaddedEarly(Join.Kind kind, String on, int disorder) {
        long seed = (kind + on + disorder).hashCode();
        Simulation simulation = new Simulation(
                seed,
                "standard",
                SOURCES
                        + """
                CREATE STREAM out AS SELECT %s, x, y FROM a %s JOIN b
                WITHIN (30 MILLISECONDS, 70 MILLISECONDS) GRACE PERIOD %d MILLISECONDS ON %s;
                """.formatted(
                                        kind == Join.Kind.FULL
                                                ? "ROWKEY"
                                                : on.split(" = ", -1)[kind == Join.Kind.RIGHT ? 1 : 0],
                                        kind,
                                        disorder,
                                        on));
        Random random = new Random(seed);
        List<Event> lefts = load(simulation, random, "a", 3, disorder);
        List<Event> rights = load(simulation, random, "b", 3, disorder);
        simulation.runWithCrashes();

        assertThat(simulation.output())
                .containsExactlyInAnyOrderElementsOf(join(lefts, rights, kind, 30, 70).stream()
                        .map(pair -> Map.entry(
                                pair.any().key(),
                                "{\"X\":%d,\"Y\":%d}"
                                        .formatted(
                                                pair.left() == null
                                                        ? null
                                                        : pair.left().time(),
                                                pair.right() == null
                                                        ? null
                                                        : pair.right().time())))
                        .toList());
        assertThat(simulation.storedEntries())
                .as("the last ten rows of each side with their timers, and each task's progress")
                .isEqualTo(2 * 10 * 2 + 3);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aLaterWindowWaitsForRowsThatAreYetToBePadded(long seed) throws IOException {
        boolean regroups = seed % 2 == 0;
        Simulation simulation = new Simulation(seed, SOURCES + """
                CREATE TABLE out AS SELECT %s, COUNT(*) AS n
                FROM a LEFT JOIN b WITHIN 40 MILLISECONDS GRACE PERIOD 200 MILLISECONDS ON a.id = b.k
                WINDOW TUMBLING (SIZE 100 MILLISECONDS) GROUP BY %<s EMIT FINAL;
                """.formatted(regroups ? "a.k" : "a.id"));
        Random random = new Random(seed);
        List<Pair> pairs =
                join(load(simulation, random, "a", 3, 0), load(simulation, random, "b", 3, 0), Join.Kind.LEFT, 40, 40);
        simulation.runWithCrashes();

        assertThat(simulation.stageCount()).isEqualTo(regroups ? 3 : 2);
        assertThat(simulation.skipped(SkipReason.LATE)).isZero();
        assertThat(simulation.table())
                .isEqualTo(pairs.stream()
                        .filter(pair -> pair.time() < END)
                        .collect(Collectors.groupingBy(
                                pair -> pair.any().key() + "@" + pair.time() / 100 * 100, Collectors.counting())));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSecondJoinWaitsForThePaddedRowsOfTheFirst(long seed) {
        Simulation simulation = new Simulation(seed, SOURCES + """
                CREATE STREAM out AS SELECT c.id, z FROM a
                LEFT JOIN b WITHIN 20 MILLISECONDS GRACE PERIOD 300 MILLISECONDS ON a.id = b.id
                JOIN c WITHIN 30 MILLISECONDS GRACE PERIOD 0 SECONDS ON %s = c.id;
                """.formatted(seed % 2 == 0 ? "a.id" : "a.k"));
        Random random = new Random(seed);
        List<Event> first = join(
                        load(simulation, random, "a", 3, 0),
                        load(simulation, random, "b", 3, 0),
                        Join.Kind.LEFT,
                        20,
                        20)
                .stream()
                .map(pair -> new Event(pair.any().key(), pair.time()))
                .toList();
        List<Event> third = load(simulation, random, "c", 2, 0);
        simulation.runWithCrashes();

        assertThat(simulation.output())
                .containsExactlyInAnyOrderElementsOf(join(first, third, Join.Kind.INNER, 30, 30).stream()
                        .map(pair -> Map.entry(
                                pair.any().key(), "{\"Z\":" + pair.right().time() + "}"))
                        .toList());
    }

    @Test
    void aQuietSideHoldsPaddedRowsUntilItAdoptsTheTimeOfTheOther() {
        Simulation simulation = new Simulation(0, SOURCES + """
                CREATE STREAM out AS SELECT a.id, y FROM a LEFT JOIN b WITHIN 1 SECOND GRACE PERIOD 0 SECONDS ON a.id = b.id;
                """);
        simulation.write("a", 3, "k", 100, "{}");
        simulation.write("a", 3, "k", 5_000, "{}");
        simulation.drain();
        assertThat(simulation.output()).isEmpty();

        IntStream.range(0, 3)
                .forEach(
                        task -> simulation.task(0, task).inputs().get(1).clock().adopt(5_000));
        simulation.drain();
        assertThat(simulation.output()).containsExactly(Map.entry("k", "{\"Y\":null}"));
    }
}
