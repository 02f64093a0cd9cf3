package io.millrace.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Millrace server, for a program or its tests. {@code EmbeddedMillrace} starts one in this process. Any number of
 * threads may use it. A method throws {@link Refusal} for an error that the server sent, and {@link Failure} when there
 * is no answer.
 */
public class Millrace implements AutoCloseable {
    private final Client client;
    private volatile Session session = new Session(Map.of(Session.PULL_WAIT_MILLIS, "30000"), Map.of());

    protected Millrace(String url, Credentials credentials) {
        client = new Client(url, credentials);
    }

    /** Makes no connection yet. */
    public static Millrace connect(String url) {
        return connect(url, Credentials.NONE);
    }

    public static Millrace connect(String url, Credentials credentials) {
        return new Millrace(url, credentials);
    }

    public String url() {
        return client.url();
    }

    /** As {@code SET}, for all later calls. */
    public synchronized Millrace set(String setting, String value) {
        Map<String, String> settings = new HashMap<>(session.properties());
        settings.put(setting, value);
        session = new Session(settings, Map.of());
        return this;
    }

    /** Runs any statements but SELECT and PRINT, and returns what the HTTP API says of them. */
    public List<JsonNode> execute(String sql) throws InterruptedException {
        return client.execute(terminated(sql), session);
    }

    /**
     * Returns once Kafka has the rows. If one is refused, those before it are in and those after it are not.
     *
     * @param target a stream or table, as SQL would name it
     * @param rows records or maps, whose names are matched to columns as a JSON record's are
     */
    public void insert(String target, List<?> rows) throws InterruptedException {
        Receipt receipt = client.insert(
                target,
                rows.stream().map(row -> JavaJson.toJson(row).toString()).toList());
        if (receipt.problem() != null) {
            throw new Failure(
                    "%d of %d rows were confirmed. %s".formatted(receipt.written(), rows.size(), receipt.problem()));
        }
    }

    /** All rows of a pull query, which sees whatever was written before it. {@code $1} is the first parameter. */
    public List<Row> query(String sql, @Nullable Object... parameters) throws InterruptedException {
        try (Subscription rows = start(sql, parameters)) {
            List<Row> all = new ArrayList<>();
            for (Row row = rows.next(); row != null; row = rows.next()) {
                all.add(row);
            }
            return all;
        }
    }

    /** Starts a push query. It gets every change that is made after this returns. */
    public Subscription subscribe(String sql) throws InterruptedException {
        return start(sql);
    }

    private Subscription start(String sql, @Nullable Object... parameters) throws InterruptedException {
        return new Subscription(client.query(
                terminated(sql), Arrays.stream(parameters).map(JavaJson::toJson).toList(), session));
    }

    private static String terminated(String sql) {
        return sql.strip().endsWith(";") ? sql : sql + "\n;";
    }

    /** Stops an embedded server. A remote one goes on. */
    @Override
    public void close() {}
}
