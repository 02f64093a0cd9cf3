package io.millrace.cli.demo;

import io.millrace.cli.display.Display;
import io.millrace.cli.log.Logging;
import io.millrace.cli.shell.Shell;
import io.millrace.cli.shell.SqlSession;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.QueryResult;
import io.millrace.client.Session;
import io.millrace.server.MillraceServer;
import io.millrace.server.ServerOptions;
import io.millrace.server.boot.FileProblem;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A throwaway server with a live example on it. Another thread may close it at any time, as on a signal. */
public final class Demo implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final List<String> SAMPLES = List.of(
            "SELECT * FROM city_sales;",
            "SELECT * FROM items_per_minute WHERE item = 'latte';",
            "SELECT * FROM large_orders LIMIT 5;");
    private static final String TOUR = """
            A chain of coffee shops is sending ORDERS. Three queries keep LARGE_ORDERS,
            CITY_SALES and ITEMS_PER_MINUTE up to date. Try:

              SELECT * FROM city_sales;                -- the totals now
              SELECT * FROM city_sales EMIT CHANGES;   -- every change; Ctrl-C stops
              watch city_sales                         -- the same, updating in place
              SHOW QUERIES;
              CREATE TABLE largest AS
                SELECT item, MAX(quantity) AS most FROM orders GROUP BY item;
              SELECT * FROM largest;

            Type help for more, or exit to leave. Leaving deletes the demo's data.
            """;

    private @Nullable TemporaryDirectory directory;
    private @Nullable MillraceServer server;
    private @Nullable OrderFeed feed;
    private String whereabouts = "";

    /** Starts the server, the queries and the orders. A port of 0 means any free one. */
    public synchronized Client start(int port, int kafkaPort) throws InterruptedException {
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        try {
            directory = new TemporaryDirectory(temporary);
        } catch (IOException e) {
            throw new Failure("Cannot write to " + temporary + ": " + FileProblem.describe(e), e);
        }
        Path log = directory.path().resolve("server.log");
        Logging.redirectTo(log);
        server = MillraceServer.start(ServerOptions.of(Map.of(
                ServerOptions.DATA_DIR, directory.path().toString(),
                ServerOptions.PORT, Integer.toString(port),
                ServerOptions.KAFKA_PORT, Integer.toString(kafkaPort),
                ServerOptions.PG_PORT, "0")));
        whereabouts = "  HTTP   " + server.url() + "\n  Kafka  " + server.bootstrapServers() + "\n  Log    " + log;
        Client client = new Client(server.url());
        client.execute(script(), Session.EMPTY);
        feed = new OrderFeed(client);
        awaitResults(client);
        return client;
    }

    /** Says what is running and what to type. */
    public synchronized String greeting() {
        return whereabouts + "\n\n" + TOUR;
    }

    /** For when nobody is there to type. Returns false if a query failed. */
    public static boolean showSamples(Client client, Display display) throws InterruptedException {
        Shell shell = new Shell(new SqlSession(client, Session.EMPTY), display);
        for (String sql : SAMPLES) {
            display.remark("\nmillrace> " + sql);
            if (shell.runText(sql) != Shell.Outcome.DONE) {
                return false;
            }
        }
        display.remark("\nRun the demo in a terminal to type your own queries.");
        return true;
    }

    private static void awaitResults(Client client) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        for (String sql : SAMPLES) {
            while (!hasRows(client, sql)) {
                if (System.nanoTime() - deadlineNanos > 0) {
                    throw new Failure("The demo's queries gave no result within a minute.");
                }
                Thread.sleep(50);
            }
        }
    }

    private static boolean hasRows(Client client, String sql) throws InterruptedException {
        try (QueryResult result = client.query(sql, Session.EMPTY)) {
            return result.rows().next() != null;
        }
    }

    private static String script() {
        try (InputStream text = Objects.requireNonNull(Demo.class.getResourceAsStream("demo.sql"))) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        if (feed != null) {
            feed.close();
        }
        if (server != null) {
            server.close();
        }
        TemporaryDirectory doomed = directory;
        directory = null;
        if (doomed != null) {
            try {
                doomed.close();
            } catch (IOException e) {
                throw new Failure("Cannot delete " + doomed.path() + ": " + FileProblem.describe(e), e);
            }
        }
    }
}
