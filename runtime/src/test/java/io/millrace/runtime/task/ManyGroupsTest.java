package io.millrace.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With this many groups, senders stop holding partial ones, and receivers read ahead. */
class ManyGroupsTest {
    private static final int ROWS = 90_000;

    private static Simulation counting(String window) {
        return new Simulation(1, """
        CREATE STREAM s (k STRING KEY, g INT, v INT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
        CREATE TABLE out WITH (key_format='JSON') AS
          SELECT g, 1000 * SUM(v) + LATEST_BY_OFFSET(v) AS n FROM s %s GROUP BY g;""".formatted(window));
    }

    private static long rowsSent(Simulation simulation) {
        return simulation.checkpoint(0, 0).counts().recordsOut();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "WINDOW HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND)"})
    void theResultIsAsIfEachRowWereAddedInTurn(String window) throws IOException {
        Simulation simulation = counting(window);
        Random random = new Random(2);
        Map<String, Long> expected = new TreeMap<>();
        for (int row = 0; row < ROWS; row++) {
            int group = random.nextInt(ROWS);
            int value = random.nextInt(1000);
            simulation.write("s", 0, 1_500, "k", "{\"g\":%d,\"v\":%d}".formatted(group, value));
            for (String start : window.isEmpty() ? List.of("") : List.of("@0", "@1000")) {
                expected.compute(group + start, (key, n) -> (n == null ? 0 : n / 1000 * 1000) + 1001L * value);
            }
        }

        simulation.runEpoch(0, 0);
        simulation.runWithCrashes();

        assertThat(simulation.table()).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowsGoOnUnmergedOnlyAfterHoldingThemHasSavedLittle(boolean repeats) {
        Simulation simulation = counting("");
        for (int row = 0; row < 30_000; row++) {
            // First many groups, of two rows or of one, and then a single group.
            int group = row < 24_000 ? row / (repeats ? 2 : 1) : -1;
            simulation.write("s", 0, 0, "k", "{\"g\":%d,\"v\":1}".formatted(group));
        }

        simulation.drain();

        assertThat(rowsSent(simulation)).isBetween(repeats ? 12_001L : 30_000L, repeats ? 12_010L : 30_000L);
    }
}
