package io.millrace.runtime.random;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random queries under random changes, schedules and crashes come to equal DuckDB's batch answer. The properties
 * {@code queries} and {@code seed} give how many, and the first.
 */
class RandomQueriesTest {
    private static final int MAX_FAILURES = Integer.getInteger("failures", 3);

    /** A join's key holds one column twice. */
    @ParameterizedTest
    @ValueSource(longs = {10_527, 16_130, 18_317})
    void rareQueriesEqualTheBatchAnswer(long seed) throws SQLException {
        try (BatchAnswers batch = new BatchAnswers()) {
            Trial.Outcome outcome = Trial.of(seed).run(batch);
            assertThat(outcome.fault()).isNull();
            assertThat(outcome.rows()).isNotNegative();
        }
    }

    @Test
    void equalTheBatchAnswer() throws SQLException, IOException {
        int queries = Integer.getInteger("queries", 500);
        long first = Long.getLong("seed", 0);
        List<String> failures = new ArrayList<>();
        int withRows = 0;
        int skipped = 0;
        try (BatchAnswers batch = new BatchAnswers()) {
            for (long seed = first;
                    seed < first + queries + skipped && skipped <= queries / 10 && failures.size() < MAX_FAILURES;
                    seed++) {
                Trial trial = Trial.of(seed);
                Trial.Outcome outcome = trial.run(batch);
                withRows += outcome.rows() > 0 ? 1 : 0;
                skipped += outcome.rows() < 0 ? 1 : 0;
                if (outcome.fault() != null) {
                    Trial.Outcome small = trial.shrunk(batch).run(batch);
                    Path file = Files.writeString(
                            Path.of("target", "random-query-" + seed + ".sql"),
                            small.script().get());
                    failures.add(file.toAbsolutePath() + ": " + small.fault() + "\n"
                            + small.script().get());
                    System.out.println(failures.get(failures.size() - 1));
                }
            }
        }
        assertThat(failures.size())
                .as("failures, whose scripts are printed above")
                .isZero();
        System.out.printf(
                "%d random queries equal DuckDB's answer; %d of them have rows; %d more were skipped; %d s of this thread's CPU time%n",
                queries,
                withRows,
                skipped,
                ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000_000);
        assertThat(skipped).isLessThanOrEqualTo(queries / 10);
        assertThat(withRows).isGreaterThanOrEqualTo(queries / 2);
    }
}
