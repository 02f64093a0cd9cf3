package io.millrace.runtime.random;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** What DuckDB makes of a query over the rows that a history leaves. */
final class BatchAnswers implements AutoCloseable {
    private Connection connection = connect();
    private History loaded;

    BatchAnswers() throws SQLException {}

    /** After a fault of its own, DuckDB refuses all else. */
    void restart() throws SQLException {
        connection.close();
        connection = connect();
        loaded = null;
    }

    private static Connection connect() throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("threads", "1");
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("default_null_order", "nulls_last_on_asc_first_on_desc");
        return DriverManager.getConnection("jdbc:duckdb:", settings);
    }

    /** Sorted, each as {@link History#row} writes it. */
    List<String> rows(String query, History history) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            if (!history.equals(loaded)) {
                statement.execute(History.SOURCES.stream()
                        .filter(source -> loaded == null || !loaded.of(source).equals(history.of(source)))
                        .map(source -> table(source, history))
                        .collect(Collectors.joining("", "", "SELECT 1;")));
                loaded = history;
            }
            try (ResultSet result = statement.executeQuery(query)) {
                List<String> rows = new ArrayList<>();
                int width = result.getMetaData().getColumnCount();
                while (result.next()) {
                    List<Object> row = new ArrayList<>();
                    for (int column = 1; column <= width; column++) {
                        row.add(result.getObject(column));
                    }
                    rows.add(History.row(row));
                }
                return rows.stream().sorted().toList();
            }
        }
    }

    /** A deleted version is a row of NULLs with its time in SINCE. */
    private static String table(History.Source source, History history) {
        boolean versions = source.equals(History.VERSIONS);
        Map<Object, List<Object>> rows = new LinkedHashMap<>();
        for (History.Change change : history.of(source)) {
            Object key = source.table() && !versions ? change.key() : new Object();
            List<Object> row = new ArrayList<>(change.values());
            if (versions) {
                row.addAll(Collections.nCopies(source.columns().size() - row.size(), null));
                row.add(change.timeMillis());
            }
            rows.compute(key, (unused, old) -> change.deletes() && !versions ? null : row);
        }
        return "CREATE OR REPLACE TABLE %s (%s%s);"
                        .formatted(source.name(), String.join(", ", source.columns()), versions ? ", since BIGINT" : "")
                + (rows.isEmpty()
                        ? ""
                        : rows.values().stream()
                                .map(History::row)
                                .collect(Collectors.joining(", ", "INSERT INTO " + source.name() + " VALUES ", ";")));
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
