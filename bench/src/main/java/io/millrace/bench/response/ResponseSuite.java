package io.millrace.bench.response;

import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Spread;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.QueryResult;
import io.millrace.client.Session;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How long a user of a fresh server with the embedded broker waits: for it to start, for a query, for a result. */
public final class ResponseSuite {
    private static final int STARTS = 5;
    private static final int CREATES = 11;
    private static final int INSERTS = 41;
    private static final long QUIET_MILLIS = 300;
    private static final long POLL_MILLIS = 5;
    private static final Duration LIMIT = Duration.ofSeconds(30);

    private final Checkout checkout;
    private final Report report;

    public ResponseSuite(Checkout checkout, Report report) {
        this.checkout = checkout;
        this.report = report;
    }

    public void run() throws IOException, InterruptedException {
        // Builds the launcher's part if need be, which is not to be timed.
        checkout.millrace("--version").start().waitFor();
        report.line("%-22s %8s %15s", "Milliseconds", "median", "range");
        List<Double> starts = new ArrayList<>();
        for (int start = 1; start <= STARTS; start++) {
            long launched = System.nanoTime();
            try (TemporaryDirectory data = new TemporaryDirectory(checkout.scratch("state"));
                    Child server = new Child(
                            "Millrace",
                            checkout.millrace("server", "--data-dir=" + data.path(), "--port=0", "--kafka-port=0"),
                            checkout.scratch("millrace.log"))) {
                // It says this only once it is healthy.
                String url = server.await("Millrace is listening on ");
                Client client = new Client(url);
                starts.add(millisSince(launched));
                if (start == STARTS) {
                    record("healthy", starts);
                    record("create", createQueries(client));
                    record("insert_to_pull", insertAndPull(client));
                    Loads.run(checkout, url, report);
                }
            }
        }
    }

    /** Each regroups, so it needs three topics and a row passes through two transactions. */
    private static List<Double> createQueries(Client client) throws InterruptedException {
        client.execute(
                "CREATE STREAM orders (shop STRING) WITH (kafka_topic='orders', partitions=4, value_format='JSON');",
                Session.EMPTY);
        List<Double> times = new ArrayList<>();
        for (int query = 1; query <= CREATES; query++) {
            long began = System.nanoTime();
            client.execute(
                    "CREATE TABLE sales AS SELECT shop, COUNT(*) AS n FROM orders GROUP BY shop;", Session.EMPTY);
            times.add(millisSince(began));
            if (query < CREATES) {
                client.execute("DROP TABLE sales DELETE TOPIC;", Session.EMPTY);
            }
        }
        return times;
    }

    /** From before the INSERT is sent until a lookup has returned its effect. */
    private static List<Double> insertAndPull(Client client) throws InterruptedException {
        List<Double> times = new ArrayList<>();
        for (int insert = 1; insert <= INSERTS; insert++) {
            Thread.sleep(QUIET_MILLIS);
            long began = System.nanoTime();
            client.execute("INSERT INTO orders VALUES ('shop" + insert + "');", Session.EMPTY);
            while (!hasRow(client, "SELECT n FROM sales WHERE shop = 'shop" + insert + "';")) {
                if (millisSince(began) > LIMIT.toMillis()) {
                    throw new Failure("An inserted row never showed in the aggregate.");
                }
                Thread.sleep(POLL_MILLIS);
            }
            times.add(millisSince(began));
        }
        return times;
    }

    private static boolean hasRow(Client client, String sql) throws InterruptedException {
        try (QueryResult result = client.query(sql, Session.EMPTY)) {
            return result.rows().next() != null;
        }
    }

    private static double millisSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e6;
    }

    private void record(String name, List<Double> millis) {
        Spread spread = Spread.of(millis);
        report.metric("response." + name + ".median_ms", spread.median());
        report.line(
                "%-22s %,8.0f %15s",
                name, spread.median(), String.format(Locale.ROOT, "%,.0f to %,.0f", spread.min(), spread.max()));
    }
}
