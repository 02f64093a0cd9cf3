package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A power cut as the next start sees it: the process killed, another boot, and a different tail gone from each log. */
@Tag("slow")
class PowerCutTest {
    private final Random random = new Random(1);

    @TempDir
    Path directory;

    @Test
    void allTopicsComeBackAsTheyStoodAtOneInstant() throws IOException {
        try (Node node = Node.start(directory)) {
            node.api().ksql("""
                    CREATE STREAM s (id INT) WITH (kafka_topic='s', partitions=3, value_format='JSON');
                    CREATE STREAM copies AS SELECT id FROM s;
                    CREATE TABLE totals AS SELECT id % 2 AS odd, COUNT(*) AS n, SUM(id) AS total FROM s GROUP BY id % 2;""");
            int sent = 0;
            for (int cut = 0; cut < 2; cut++) {
                // A point taken under load, so that it falls in the middle of transactions.
                List<String> points = new ArrayList<>();
                while (points.size() < 3) {
                    sent = insert(node, sent);
                    String point = Files.readString(restorePoint());
                    if (!points.contains(point)) {
                        points.add(point);
                    }
                }
                for (int i = 0; i < 10; i++) {
                    sent = insert(node, sent);
                }
                node.kill();
                loseUnforcedData(points.get(2));

                node.restart();

                assertThat(node.output()).contains("The machine went down");
                assertThat(ids(node, "s")).isNotEmpty().doesNotContain(sent - 1);
                sent = insert(node, sent);
                assertExact(node);
            }
            node.kill();
            String point = Files.readString(restorePoint());
            loseUnforcedData(point.replaceFirst("(?m)^(s-0 \\S+ \\d+) \\d+$", "$1 999999999"));
            StartupTest.assertRefuses(Node.launch(directory), "Put a backup in place");
        }
    }

    private static int insert(Node node, int first) {
        node.api()
                .insert(
                        "s",
                        IntStream.range(first, first + 20)
                                .mapToObj(id -> "{\"id\":" + id + "}")
                                .toList());
        return first + 20;
    }

    private Path restorePoint() {
        return directory.resolve("kafka/restore-point");
    }

    private void loseUnforcedData(String point) throws IOException {
        List<String> lines = new ArrayList<>(point.lines().toList());
        lines.set(1, "an earlier boot");
        Files.write(restorePoint(), lines);
        for (String line : lines.subList(2, lines.size())) {
            String[] fields = line.split(" ", 4);
            Path segment = directory.resolve("kafka/%s/%020d.log".formatted(fields[0], Long.parseLong(fields[2])));
            long forced = Long.parseLong(fields[3]);
            try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                log.truncate(forced + (long) (random.nextDouble() * Math.max(0, log.size() - forced)));
            }
        }
    }

    private static List<Integer> ids(Node node, String topic) {
        return node.kafka().read(topic).stream()
                .map(record -> Api.parse(Kafka.text(record.value())).path("ID").asInt())
                .sorted()
                .toList();
    }

    private static void assertExact(Node node) {
        List<Integer> ids = ids(node, "s");
        Eventually.holds(() -> assertThat(ids(node, "COPIES")).isEqualTo(ids));
        node.api()
                .awaitRows(
                        "SELECT * FROM totals;",
                        IntStream.of(0, 1)
                                .mapToObj(odd -> {
                                    IntSummaryStatistics rows = ids.stream()
                                            .mapToInt(id -> id)
                                            .filter(id -> id % 2 == odd)
                                            .summaryStatistics();
                                    return "[" + odd + "," + rows.getCount() + "," + rows.getSum() + "]";
                                })
                                .toArray(String[]::new));
    }
}
