package io.millrace.bench.response;

import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Spread;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.QueryResult;
import io.millrace.client.Session;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** How many rows a second {@code millrace load} takes from a CSV file, from its launch to its exit. */
final class Loads {
    private static final int ROWS = 3_000_000;
    private static final int PASSES = 3;

    private Loads() {}

    static void run(Checkout checkout, String url, Report report) throws IOException, InterruptedException {
        Path file = checkout.scratch("sales.csv");
        long units = write(file);
        Client client = new Client(url);
        List<Double> rates = new ArrayList<>();
        for (int pass = 0; pass < PASSES; pass++) {
            client.execute("""
                    CREATE STREAM sold (id BIGINT KEY, shop STRING, units INT, price DOUBLE, sold_at TIMESTAMP)
                      WITH (kafka_topic='sold-%d', partitions=4, value_format='JSON');""".formatted(pass), Session.EMPTY);
            long began = System.nanoTime();
            int exit = checkout.millrace("load", "sold", file.toString(), "--server", url)
                    .redirectErrorStream(true)
                    .redirectOutput(checkout.scratch("load.log").toFile())
                    .start()
                    .waitFor();
            rates.add(ROWS * 1e9 / (System.nanoTime() - began));
            try (QueryResult sum = client.query("SELECT SUM(CAST(units AS BIGINT)) FROM sold;", Session.EMPTY)) {
                QueryResult.Row row = sum.rows().next();
                if (exit != 0 || row == null || row.values().get(0).asLong() != units) {
                    throw new Failure("The load failed, or its rows are not those of the file.");
                }
            }
            client.execute("DROP STREAM sold DELETE TOPIC;", Session.EMPTY);
        }
        Files.delete(file);
        Spread spread = Spread.of(rates);
        report.metric("response.load.median_per_second", spread.median());
        report.line("Rows loaded a second: %,.0f (%,.0f to %,.0f)", spread.median(), spread.min(), spread.max());
    }

    /** Returns the sum of the units. */
    private static long write(Path file) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        long total = 0;
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("id,shop,units,price,sold_at\n");
            for (int id = 0; id < ROWS; id++) {
                int units = random.nextInt(1, 50);
                total += units;
                out.write(id + ",shop " + random.nextInt(500) + "," + units + "," + random.nextInt(100, 100_000) / 100.0
                        + "," + Instant.ofEpochSecond(1_700_000_000L + id) + "\n");
            }
        }
        return total;
    }
}
