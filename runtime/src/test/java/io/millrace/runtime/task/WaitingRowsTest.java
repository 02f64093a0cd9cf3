package io.millrace.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.extension.SqlFunction;
import io.millrace.runtime.extension.Extensions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Rows that wait for a future while their task goes on, commits and crashes. */
public class WaitingRowsTest {
    private static final Map<Integer, CompletableFuture<Integer>> ANSWERS = new ConcurrentHashMap<>();
    private static final String SOURCES = """
            CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', partitions=1, value_format='JSON');
            CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', partitions=1, value_format='JSON');
            """;

    private final Extensions extensions = Extensions.install(null, List.of(WaitingRowsTest.class), Map.of());

    @SqlFunction(name = "asked", timeoutMillis = 600_000)
    public static CompletionStage<Integer> asked(int question) {
        return ANSWERS.computeIfAbsent(question, unused -> new CompletableFuture<>());
    }

    @AfterEach
    void forget() throws IOException {
        extensions.close();
        ANSWERS.clear();
    }

    private static void answer(Simulation simulation, int question) {
        asked(question).toCompletableFuture().complete(question);
        simulation.drain();
    }

    @Test
    void aTablesLaterChangesDoNotOvertakeThem() {
        Simulation simulation = new Simulation(0, SOURCES + """
                CREATE STREAM out AS SELECT w.k, a, v FROM (SELECT k, asked(n) AS a FROM s) w JOIN t ON w.k = t.k;""");
        assertThat(simulation.stageCount()).isOne();
        simulation.write("t", 0, 10, "x", "{\"v\":100}");
        simulation.write("s", 0, 20, "x", "{\"n\":1}");
        simulation.write("t", 0, 30, "x", "{\"v\":200}");
        simulation.write("s", 0, 40, "x", "{\"n\":2}");
        simulation.drain();
        simulation.crash(0, 0);
        simulation.drain();
        answer(simulation, 2);
        answer(simulation, 1);
        assertThat(simulation.output())
                .extracting(Map.Entry::getValue)
                .containsExactly("{\"A\":1,\"V\":100}", "{\"A\":2,\"V\":200}");
    }

    @Test
    void aRecordWithNoKeyStillHasNoneAfterACrash() {
        Simulation simulation = new Simulation(0, """
                CREATE STREAM s (a INT KEY, b INT KEY, n INT) WITH (kafka_topic='s', partitions=1, format='JSON');
                CREATE STREAM out AS SELECT a, b, asked(n) AS n FROM s;""");
        simulation.write("s", 0, 10, null, "{\"n\":1}");
        simulation.drain();
        simulation.crash(0, 0);
        answer(simulation, 1);
        assertThat(simulation.output()).containsExactly(Map.entry("none", "{\"N\":1}"));
    }

    @Test
    void theSettledOffsetStaysBehindThemAndMovesAlthoughSomeAlwaysWait() {
        Simulation simulation =
                new Simulation(0, SOURCES + "CREATE STREAM out AS SELECT k, asked(n) AS n FROM s WHERE asked(-n) < 0;");
        for (int n = 1; n <= 20; n++) {
            simulation.write("s", 0, n, "x", "{\"n\":" + n + "}");
            simulation.drain();
            if (n == 5) {
                simulation.crash(0, 0);
            }
            answer(simulation, 1 - n);
            answer(simulation, n - 2);
            assertThat(settledOffset(simulation))
                    .isBetween(n - 10L, (long) simulation.output().size());
        }
        List.of(-20, 19, 20).forEach(question -> answer(simulation, question));
        assertThat(settledOffset(simulation)).isEqualTo(20);
    }

    private static long settledOffset(Simulation simulation) {
        return simulation.checkpoint(0, 0).inputs().get(0).settledOffset();
    }
}
