package io.millrace.runtime.random;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.runtime.task.Simulation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random inserts, updates and deletes on the sources that random queries read. Few values make for ties and skew. */
record History(List<Integer> partitions, List<Change> changes) {
    /** The first {@code keys} columns are its key. TS is the event time of a stream and of the table with versions. */
    record Source(String name, boolean table, int keys, List<String> columns, String properties) {
        List<String> names() {
            return columns.stream().map(column -> column.split(" ", 2)[0]).toList();
        }
    }

    /** A delete has only the key. */
    record Change(Source source, long timeMillis, List<Object> values) {
        boolean deletes() {
            return values.size() == source.keys();
        }

        List<Object> key() {
            return values.subList(0, source.keys());
        }
    }

    static final Source VERSIONS =
            new Source("v", true, 1, List.of("id INT", "a INT", "ts BIGINT"), ", timestamp='ts'");
    static final List<Source> TABLES = List.of(
            new Source("t1", true, 1, List.of("id INT", "a INT", "b INT", "s STRING"), ""),
            new Source("t2", true, 1, List.of("id INT", "a INT", "b BIGINT", "s STRING"), ""),
            new Source("t3", true, 2, List.of("id INT", "a INT", "b INT", "s STRING"), ", key_format='JSON'"),
            new Source("g", true, 1, List.of("id BIGINT", "a INT", "b INT", "s STRING"), ", global=true"));
    static final List<Source> STREAMS = List.of(
            new Source(
                    "s1", false, 1, List.of("id INT", "a INT", "b INT", "s STRING", "ts BIGINT"), ", timestamp='ts'"),
            new Source(
                    "s2", false, 0, List.of("id INT", "a INT", "b INT", "s STRING", "ts BIGINT"), ", timestamp='ts'"));
    static final List<Source> SOURCES =
            Stream.of(TABLES, List.of(VERSIONS), STREAMS).flatMap(List::stream).toList();
    /** The time of the rows that end each partition of a stream, so that outer joins pad the rest. They match each other. */
    static final long END_MILLIS = 5_000;

    private static final int CHANGES = 100;

    static History random(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        List<Integer> partitions =
                SOURCES.stream().map(source -> 1 + random.nextInt(3)).toList();
        List<Change> changes = new ArrayList<>();
        long time = 100;
        for (int number = 0; number < CHANGES; number++) {
            Source source = SOURCES.get(random.nextInt(SOURCES.size()));
            time += random.nextInt(3);
            // Versions come out of order, but never two at one time.
            long own = source.equals(VERSIONS) ? 100 + number * 37 % CHANGES : time;
            List<Object> values = new ArrayList<>();
            for (String column : source.names()) {
                boolean nullable = !source.table() || values.size() >= source.keys();
                int value = column.equals("id") ? random.nextInt(7) : Math.min(random.nextInt(6), random.nextInt(6));
                values.add(
                        column.equals("ts")
                                ? (Object) own
                                : nullable && random.nextInt(7) == 0
                                        ? null
                                        : column.equals("s")
                                                ? (Object) List.of("x", "y", "", "z")
                                                        .get(value % 4)
                                                : (Object) value);
            }
            changes.add(new Change(
                    source, own, source.table() && random.nextInt(4) == 0 ? values.subList(0, source.keys()) : values));
        }
        return new History(partitions, changes);
    }

    List<Change> of(Source source) {
        return changes.stream().filter(change -> change.source().equals(source)).toList();
    }

    int partitionsOf(Source source) {
        return partitions.get(SOURCES.indexOf(source));
    }

    /** Ids 90 to 95 reach every partition of a topic with up to three. */
    History ended() {
        List<Change> all = new ArrayList<>(changes);
        STREAMS.forEach(stream -> IntStream.range(90, 96)
                .forEach(id -> all.add(new Change(stream, END_MILLIS, List.of(id, 99, 99, "end", END_MILLIS)))));
        return new History(partitions, all);
    }

    /** A join to a table as it then stood equals the batch answer only if the table has stopped changing. */
    History tablesFirst() {
        return new History(
                partitions,
                Stream.concat(
                                changes.stream()
                                        .filter(change -> change.source().table())
                                        .map(change -> change.source().equals(VERSIONS)
                                                ? change
                                                : new Change(change.source(), 0, change.values())),
                                changes.stream()
                                        .filter(change -> !change.source().table()))
                        .toList());
    }

    String declaration(Source source) {
        String columns = IntStream.range(0, source.columns().size())
                .mapToObj(at -> source.columns().get(at)
                        + (at >= source.keys() ? "" : source.table() ? " PRIMARY KEY" : " KEY"))
                .collect(Collectors.joining(", "));
        return "CREATE %s %s (%s) WITH (kafka_topic='%2$s', partitions=%d, value_format='JSON'%s);\n"
                .formatted(
                        source.table() ? "TABLE" : "STREAM",
                        source.name(),
                        columns,
                        partitionsOf(source),
                        source.properties());
    }

    void write(Change change, int number, Simulation simulation) {
        Source source = change.source();
        int count = partitionsOf(source);
        simulation.write(
                source.name(),
                count,
                key(change),
                number % count,
                change.timeMillis(),
                change.deletes()
                        ? null
                        : json(change, source.keys(), change.values().size()));
    }

    private static byte[] key(Change change) {
        if (change.source().keys() > 1) {
            return json(change, 0, change.source().keys()).getBytes(UTF_8);
        }
        if (change.source().keys() == 0 || !(change.values().get(0) instanceof Integer id)) {
            return null;
        }
        return change.source().columns().get(0).endsWith("BIGINT")
                ? ByteBuffer.allocate(8).putLong(id).array()
                : ByteBuffer.allocate(4).putInt(id).array();
    }

    private static String json(Change change, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(at -> "\"%s\":%s"
                        .formatted(
                                change.source().names().get(at).toUpperCase(Locale.ROOT),
                                literal(change.values().get(at)).replace('\'', '"')))
                .collect(Collectors.joining(",", "{", "}"));
    }

    static String literal(Object value) {
        return value instanceof String ? "'" + value + "'" : String.valueOf(value);
    }

    static String row(List<Object> values) {
        return values.stream().map(History::literal).collect(Collectors.joining(", ", "(", ")"));
    }
}
