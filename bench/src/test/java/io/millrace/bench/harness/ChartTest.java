package io.millrace.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChartTest {
    @Test
    void drawsAnEarlierRunToScaleAndInItsOrder(@TempDir Path directory) throws IOException {
        Report run = new Report();
        run.metric("nexmark.q2.millrace.median_per_second", 2_000_000);
        run.metric("nexmark.q2.flink.median_per_second", 500_000);
        run.metric("nexmark.q2.vs_flink", 4);
        run.metric("nexmark.q10.millrace.median_per_second", 1_000_000);
        run.metric("nexmark.geomean.vs_flink", 4);
        run.write(directory.resolve("run.json"));
        Report later = new Report();
        later.read(directory.resolve("run.json"));

        assertThat(Chart.draw(later.metrics()))
                .containsSubsequence(
                        ">q2<", "width=\"470.0\"", ">2,000<", "width=\"117.5\"", "4.0×", ">q10<", "width=\"235.0\"")
                .doesNotContain("geomean", "Kafka Streams", "Core");
    }

    @Test
    void refusesMetricsWithNoRates() {
        assertThatThrownBy(() -> Chart.draw(Map.of("response.create.median_ms", 288.0)))
                .isInstanceOf(Failure.class);
    }
}
