package io.millrace.runtime.durable;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.task.Simulation;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IdleWatchTest {
    private final Simulation simulation = new Simulation(0, """
            CREATE STREAM s (k STRING) WITH (kafka_topic='s', partitions=2, value_format='JSON');
            CREATE TABLE out AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k EMIT FINAL;
            """);
    private long highWatermark;
    private long nowMillis;
    private final IdleWatch watch = new IdleWatch(
            simulation.task(0, 1).inputs().get(0),
            () -> simulation.task(0, 0).inputs().get(0).clock().nowMillis(),
            () -> CompletableFuture.completedFuture(highWatermark));

    private void write(int partition, long timeMillis) {
        simulation.write("s", partition, timeMillis, null, "{\"k\":\"a\"}");
    }

    private void pass(long millis) {
        for (long end = nowMillis + millis; nowMillis < end; nowMillis += 250) {
            simulation.drain();
            watch.poll(nowMillis);
        }
    }

    @BeforeEach
    void moveOnePartitionOn() {
        write(0, 100);
        write(0, 1_500);
    }

    @Test
    void aSilentPartitionHoldsWindowsOpenOnlyForTheTimeout() {
        pass(5_000);
        assertThat(simulation.output()).isEmpty();
        pass(1_000);
        assertThat(simulation.output()).containsExactly(Map.entry("a@0", "{\"N\":1}"));
    }

    @Test
    void aPartitionWithUnreadRecordsIsNeverIdle() {
        highWatermark = 1;
        pass(60_000);
        assertThat(simulation.output()).isEmpty();
    }

    @Test
    void idlenessDoesNotCoverClocksThatCameAfterIt() {
        pass(6_000);
        write(0, 9_000);
        pass(2_000);
        write(1, 1_600);
        write(1, 9_000);
        pass(1_000);
        assertThat(simulation.output())
                .containsExactly(Map.entry("a@0", "{\"N\":1}"), Map.entry("a@1000", "{\"N\":2}"));
    }
}
