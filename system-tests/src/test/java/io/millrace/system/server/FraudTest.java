package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The steps of examples/fraud, whose generator lists the incidents that it plants. */
@Tag("slow")
class FraudTest {
    private static final Path EXAMPLE = Node.CHECKOUT.resolve("examples/fraud");

    @Test
    void eachIncidentAlertsOnceAcrossCrashesAndInAReplay(@TempDir Path directory)
            throws IOException, InterruptedException {
        Path data = directory.resolve("data");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        assertThat(new ProcessBuilder(java, EXAMPLE.resolve("Generate.java").toString(), data.toString())
                        .inheritIO()
                        .start()
                        .waitFor())
                .isZero();
        List<String> incidents = Files.readAllLines(data.resolve("incidents.csv")).stream()
                .skip(1)
                .toList();
        assertThat(incidents.stream().map(line -> line.split(",", -1)[1]).distinct())
                .hasSize(4);

        try (Node node = Node.start(directory.resolve("node"))) {
            node.run(EXAMPLE.resolve("sources.sql"));
            for (String name : List.of("cards", "rates", "payments", "confirmations")) {
                node.load(name, data.resolve(name + ".jsonl"));
            }
            node.run(EXAMPLE.resolve("queries.sql"));
            Eventually.holds(() -> assertThat(node.kafka().read("ALERTS")).isNotEmpty());
            node.kill();
            node.restart();
            node.run(EXAMPLE.resolve("replay.sql"));

            node.api().ksql("SHOW QUERIES;").findValuesAsText("id").forEach(node.api()::awaitCaughtUp);
            for (String stream : List.of("replayed", "alerts")) {
                Eventually.holds(() -> assertThat(node.api().rows("SELECT payment, rule, tier FROM " + stream + ";"))
                        .as(stream)
                        .map(row -> row.replaceAll("[\\[\\]\"]", ""))
                        .containsExactlyInAnyOrderElementsOf(incidents));
            }
            node.api().awaitRows("SELECT alerts, rules FROM risk WHERE card = 3;", "[1,[\"travel\"]]");
        }
    }
}
