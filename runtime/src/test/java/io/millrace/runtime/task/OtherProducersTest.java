package io.millrace.runtime.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.plan.Partitioning.Hash;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever placed the keys, and whatever the schedule and the crashes, equal keys meet. */
class OtherProducersTest {
    private static final int PARTITIONS = 3;
    private static final String STREAM =
            "CREATE STREAM s (id STRING KEY, ref STRING, n BIGINT) WITH (kafka_topic='s', partitions=3, value_format='JSON'%s);";
    private static final String TABLE =
            "CREATE TABLE %s (id STRING PRIMARY KEY, ref STRING, n BIGINT) WITH (kafka_topic='%<s', partitions=3, value_format='JSON', partitioner='%s');";
    private static final String COUNT = "CREATE TABLE out AS SELECT id, COUNT(*) AS n FROM s GROUP BY id;";

    static Stream<Arguments> placements() {
        return Stream.of(Hash.values())
                .flatMap(left -> Stream.of(Hash.values())
                        .flatMap(right -> Stream.of("id", "ref").map(on -> Arguments.of(left, right, on))));
    }

    private static void write(Simulation simulation, String topic, Hash hash, String key, long time, String ref) {
        int partition = hash == Hash.UNKNOWN
                ? Math.floorMod(key.hashCode(), PARTITIONS)
                : KeyPlacement.partitionOf(hash, key.getBytes(UTF_8), 0, key.length(), PARTITIONS);
        simulation.write(topic, partition, time, key, "{\"ref\":\"%s\",\"n\":%d}".formatted(ref, time));
    }

    @ParameterizedTest
    @MethodSource("placements")
    void aStreamMeetsTheTableAsItStood(Hash ofStream, Hash ofTable, String on) {
        for (int seed = 0; seed < 4; seed++) {
            Simulation simulation = new Simulation(
                    seed,
                    STREAM.formatted(", partitioner='" + ofStream + "'")
                            + TABLE.formatted("t", ofTable)
                            + "CREATE STREAM out AS SELECT s.%s, s.n AS a, t.n AS b FROM s LEFT JOIN t ON s.%<s = t.id;"
                                    .formatted(on));
            Random random = new Random(seed);
            Map<String, Long> table = new HashMap<>();
            List<String> expected = new ArrayList<>();
            for (long time = 0; time < 400; time++) {
                String key = "k" + random.nextInt(20);
                if (random.nextInt(3) == 0) {
                    write(simulation, "t", ofTable, key, time, "");
                    table.put(key, time);
                }
                if (random.nextBoolean()) {
                    write(simulation, "s", ofStream, key, time, key);
                    expected.add("{\"A\":%d,\"B\":%d}".formatted(time, table.get(key)));
                }
            }
            simulation.runWithCrashes();
            assertThat(simulation.output())
                    .extracting(Map.Entry::getValue)
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @ParameterizedTest
    @MethodSource("placements")
    void tablesJoinByPrimaryAndForeignKey(Hash ofLeft, Hash ofRight, String on) throws IOException {
        Simulation simulation = new Simulation(
                1,
                TABLE.formatted("l", ofLeft)
                        + TABLE.formatted("r", ofRight)
                        + "CREATE TABLE out AS SELECT l.id, r.n AS n FROM l JOIN r ON l.%s = r.id;".formatted(on));
        Map<String, Long> expected = new HashMap<>();
        for (long id = 0; id < 40; id++) {
            write(simulation, "l", ofLeft, "k" + id, 0, "k" + id / 2);
            write(simulation, "r", ofRight, "k" + id, id, "");
            expected.put("k" + id, on.equals("id") ? id : id / 2);
        }
        simulation.runWithCrashes();
        assertThat(simulation.table()).isEqualTo(expected);
    }

    private static Simulation counting(String properties, Hash... producers) {
        Simulation simulation = new Simulation(0, STREAM.formatted(properties) + COUNT);
        for (int id = 0; id < 200; id++) {
            for (Hash hash : producers) {
                write(simulation, "s", hash, "k" + id, id, "");
            }
        }
        return simulation;
    }

    @Test
    void groupsStayInPlaceUnderAnyOnePartitioner() throws IOException {
        for (Hash hash : Hash.values()) {
            Simulation simulation = counting("", hash, hash);
            simulation.drain();
            assertThat(simulation.stageCount()).isOne();
            assertThat(simulation.table().values()).hasSize(200).containsOnly(2L);
        }
    }

    @Test
    void aMixOfPartitionersStopsAGroupUnlessItIsKnown() throws IOException {
        assertThatThrownBy(counting("", Hash.MURMUR2, Hash.CRC32)::drain)
                .isInstanceOf(TaskFailure.class)
                .hasMessageContaining("PARTITIONER='unknown'");
        Simulation known = counting(", partitioner='unknown'", Hash.MURMUR2, Hash.CRC32);
        known.runWithCrashes();
        assertThat(known.table().values()).hasSize(200).containsOnly(2L);
    }
}
