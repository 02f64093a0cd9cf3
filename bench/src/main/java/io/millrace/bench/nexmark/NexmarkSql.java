package io.millrace.bench.nexmark;

import io.millrace.bench.harness.Resources;
import io.millrace.bench.race.Job;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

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

        Job job() {
            Map<String, String> topics = Nexmark.TOPICS.stream()
                    .filter(topic -> Pattern.compile("(FROM|JOIN) " + topic + "\\b")
                            .matcher(select)
                            .find())
                    .collect(Collectors.toMap(topic -> topic, topic -> topic));
            return new Job(name, kind.equals("TABLE"), select, topics);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    public static String sources() {
        return Resources.text("/nexmark/sources.sql");
    }

    public static List<Query> queries() {
        return QUERY.matcher(Resources.text("/nexmark/queries.sql"))
                .results()
                .map(found -> new Query(found.group(2), found.group(1), found.group(3)))
                .toList();
    }
}
