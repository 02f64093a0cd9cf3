package io.millrace.runtime.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.wire.RecordBlock;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A host ends an epoch by what its tasks say that they hold, so that must follow what they really do. */
class HeldBytesTest {
    private static final int ROWS = 200;
    private static final int TEXT_BYTES = 2_000;

    @ParameterizedTest
    @CsvSource({
        "LATEST_BY_OFFSET(v), 200, 200",
        "MAX(v), 200, 200",
        "COLLECT_LIST(v), 2, 200",
        "LATEST_BY_OFFSET(v), 2, 2"
    })
    void anAggregateCountsTheTextsThatItKeeps(String call, int keys, int kept) {
        Task task = new Simulation(1, """
        CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', partitions=1, value_format='JSON');
        CREATE TABLE out AS SELECT k, %s AS v FROM s GROUP BY k;""".formatted(call)).task(0, 0);
        for (int row = 0; row < ROWS; row++) {
            task.inputs()
                    .get(0)
                    .offer(RecordBlock.of(
                            row,
                            0,
                            utf8("k" + row % keys),
                            utf8("{\"v\":\"" + "x".repeat(TEXT_BYTES) + "\"}"),
                            List.of()));
        }

        task.run(ROWS);

        assertThat(task.heldBytes()).isBetween((long) kept * TEXT_BYTES, 3L * kept * TEXT_BYTES);
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
