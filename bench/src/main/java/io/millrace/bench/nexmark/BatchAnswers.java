package io.millrace.bench.nexmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The right answers to Nexmark's queries, which DuckDB works out in batch from the generator's events. */
public final class BatchAnswers implements AutoCloseable {
    private static final String FUNCTIONS = """
        CREATE MACRO date_bin(length, t) AS time_bucket(length, t);
        CREATE MACRO format_timestamp(t, pattern) AS CASE pattern WHEN 'yyyy-MM-dd' THEN strftime(t, '%Y-%m-%d') WHEN 'HH:mm' THEN strftime(t, '%H:%M') END;
        CREATE MACRO url_extract_parameter(url, name) AS nullif(regexp_extract(url, '[?&]' || name || '=([^&]*)', 1), '');
        """;

    private final Connection duck = DriverManager.getConnection("jdbc:duckdb:");

    /** The directory is for files that are needed only until this returns. */
    public BatchAnswers(Nexmark events, long count, Path directory) throws IOException, SQLException {
        Map<String, Writer> files = new HashMap<>();
        for (String topic : Nexmark.TOPICS) {
            files.put(topic, Files.newBufferedWriter(directory.resolve(topic + ".jsonl")));
        }
        for (Nexmark.Event event : (Iterable<Nexmark.Event>) events.all(count)::iterator) {
            Objects.requireNonNull(files.get(event.topic())).write(new String(event.json(), UTF_8) + "\n");
        }
        try (Statement statement = duck.createStatement()) {
            statement.execute(FUNCTIONS);
            for (Map.Entry<String, Writer> file : files.entrySet()) {
                file.getValue().close();
                String topic = file.getKey();
                String times = switch (topic) {
                    case "side_input" -> "";
                    case "auction" -> "REPLACE (epoch_ms(dateTime) AS dateTime, epoch_ms(expires) AS expires)";
                    default -> "REPLACE (epoch_ms(dateTime) AS dateTime)";
                };
                String path = directory.resolve(topic + ".jsonl").toString().replace("'", "''");
                statement.execute("CREATE TABLE %s AS SELECT * %s FROM read_json('%s')".formatted(topic, times, path));
            }
        }
    }

    /** The names of the columns in order, each with DuckDB's name for its type. */
    public Map<String, String> columns(NexmarkSql.Query query) throws SQLException {
        Map<String, String> columns = new LinkedHashMap<>();
        read("DESCRIBE " + sql(query), row -> columns.put((String) row.get(0), (String) row.get(1)));
        return columns;
    }

    public void rows(NexmarkSql.Query query, Consumer<List<Object>> reader) throws SQLException {
        read(sql(query), reader);
    }

    /** DuckDB runs the same text, unless that has a WINDOW clause or leaves ties to the order of arrival. */
    private static String sql(NexmarkSql.Query query) {
        return switch (query.name()) {
            case "q5" -> """
                SELECT auction, epoch_ms(dateTime) // 2000 * 2000 - back AS opens, COUNT(*) AS bids
                FROM bid, range(0, 10000, 2000) steps(back) GROUP BY auction, opens
                QUALIFY RANK() OVER (PARTITION BY opens ORDER BY bids DESC) = 1""";
            case "q8" -> """
                SELECT DISTINCT p.id, p.name, epoch_ms(p.dateTime) // 10000 * 10000 AS opens FROM person p JOIN auction a
                ON p.id = a.seller AND epoch_ms(p.dateTime) // 10000 = epoch_ms(a.dateTime) // 10000""";
            case "q11" -> """
                WITH times AS (SELECT bidder, epoch_ms(dateTime) AS t, COUNT(*) AS n FROM bid GROUP BY ALL),
                gaps AS (SELECT *, t - LAG(t) OVER (PARTITION BY bidder ORDER BY t) AS gap FROM times),
                sessions AS (SELECT *, COUNT(*) FILTER (gap > 10000) OVER (PARTITION BY bidder ORDER BY t) AS number FROM gaps)
                SELECT bidder, SUM(n) AS bids, MIN(t) AS opens, MAX(t) AS closes FROM sessions GROUP BY bidder, number""";
            // Which window a bid is in depends on when it was read, so only a bidder's total is certain.
            case "q12" -> "SELECT bidder, COUNT(*) AS bids FROM bid GROUP BY bidder";
            case "q18" -> query.select().replace("dateTime DESC)", "dateTime DESC, rowid DESC)");
            case "q19" -> query.select().replace("DESC, dateTime)", "DESC, dateTime, rowid)");
            default -> query.select();
        };
    }

    private void read(String sql, Consumer<List<Object>> reader) throws SQLException {
        try (Statement statement = duck.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            int width = rows.getMetaData().getColumnCount();
            while (rows.next()) {
                List<Object> row = new ArrayList<>(width);
                for (int column = 1; column <= width; column++) {
                    row.add(rows.getObject(column));
                }
                reader.accept(row);
            }
        }
    }

    @Override
    public void close() throws SQLException {
        duck.close();
    }
}
