package io.millrace.bench.nexmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The statements that declare Nexmark's sources and run its queries. */
public final class NexmarkSql {
    /** What the queries expect of their session. */
    public static final Map<String, String> SETTINGS =
            Map.of("auto.offset.reset", "earliest", "millrace.sql.semantics", "standard");

    private static final Pattern QUERY = Pattern.compile("CREATE (STREAM|TABLE) (q[0-9]+) AS\\s+([^;]+);");

    private NexmarkSql() {}

    /** {@code kind} is STREAM or TABLE. */
    public record Query(String name, String kind, String select) {
        public String create() {
            return "CREATE " + kind + " " + name + " AS " + select + ";";
        }

        @Override
        public String toString() {
            return name;
        }
    }

    public static String sources() {
        return resource("sources.sql");
    }

    public static List<Query> queries() {
        return QUERY.matcher(resource("queries.sql"))
                .results()
                .map(found -> new Query(found.group(2), found.group(1), found.group(3)))
                .toList();
    }

    private static String resource(String name) {
        try (InputStream in = requireNonNull(NexmarkSql.class.getResourceAsStream("/nexmark/" + name))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
