package io.millrace.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.QueryResult;
import io.millrace.client.Receipt;
import io.millrace.client.Session;
import io.millrace.sql.Identifiers;
import io.millrace.sql.SqlPrinter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What has been applied, kept as a stream of {@link Event}s with one partition. That order also settles who may write: a
 * claim of the lock counts only if it directly follows the row that its maker saw last.
 */
public final class History {
    private static final String LOCK = "LOCK";
    private static final String IMPORT = "IMPORT";
    private static final String RELEASED = "RELEASED";
    private static final Session WHOLE = new Session(Map.of("millrace.start.from", "earliest"), Map.of());

    private final Client client;
    private final String stream;
    private final String topic;
    private final String run = UUID.randomUUID().toString().replace("-", "");
    private final Map<String, Event> latest = new LinkedHashMap<>();
    private final List<Event> imported = new ArrayList<>();
    private @Nullable Event holder;
    private long lastOffset = -1;

    private record Stored(Event event, long offset) {}

    private History(Client client, String stream, String topic) {
        this.client = client;
        this.stream = stream;
        this.topic = topic;
    }

    /**
     * Reads it, and leaves the server as it was.
     *
     * @param foreign the settings of ksql-migrations, whose history is read if there is none yet; null not to
     */
    public static History open(Client client, String stream, @Nullable Map<String, String> foreign)
            throws InterruptedException {
        String serviceId = client.info().path("ksqlServiceId").asText();
        List<JsonNode> lists = client.execute("SHOW STREAMS; SHOW TABLES; SHOW ALL TOPICS;", Session.EMPTY);
        Map<String, String> topicOf = new HashMap<>();
        List<String> topics = new ArrayList<>();
        for (JsonNode list : lists) {
            for (String kind : List.of("streams", "tables")) {
                list.path(kind)
                        .forEach(source -> topicOf.put(
                                source.path("name").asText(),
                                source.path("topic").asText()));
            }
            list.path("topics").forEach(topic -> topics.add(topic.path("name").asText()));
        }
        String name = Identifiers.fold(stream);
        History history = new History(
                client,
                SqlPrinter.identifier(name),
                topicOf.getOrDefault(name, serviceId + name.toLowerCase(Locale.ROOT)));
        if (topicOf.containsKey(name)) {
            history.absorb(history.read(history.stream));
        } else if (topics.contains(history.topic)) {
            history.absorb(history.readTopic(history.topic));
        }
        if ((history.latest.isEmpty()
                        || history.get(IMPORT)
                                .filter(copy -> copy.is(Event.RUNNING))
                                .isPresent())
                && foreign != null) {
            // The table's topic keeps what the stream's has expired, and the stream's may be ahead of it.
            for (Map.Entry<String, String> part :
                    List.of(Map.entry("table", "MIGRATION_SCHEMA_VERSIONS"), Map.entry("stream", "MIGRATION_EVENTS"))) {
                String prefix = "ksql.migrations." + part.getKey();
                String source = foreign.getOrDefault(prefix + ".name", part.getValue());
                String topic = foreign.getOrDefault(
                        prefix + ".topic.name",
                        topicOf.getOrDefault(Identifiers.fold(source), serviceId + "ksql_" + source));
                if (topics.contains(topic)) {
                    history.readTopic(topic).stream()
                            .map(Stored::event)
                            .filter(Event::isAboutFile)
                            .forEach(event -> history.latest.put(event.key(), event));
                }
            }
            history.imported.addAll(history.files());
        }
        return history;
    }

    /** Whether it comes from ksql-migrations, and has not been copied yet. */
    boolean isImported() {
        return !imported.isEmpty();
    }

    Optional<Event> get(String key) {
        return Optional.ofNullable(latest.get(key));
    }

    List<Event> files() {
        return latest.values().stream().filter(Event::isAboutFile).toList();
    }

    /** The claim of a run that has not ended in good order. */
    Optional<Event> holder() {
        return Optional.ofNullable(holder);
    }

    /** Takes the lock, from any holder, unless something has been written since the history was read. */
    void lock() throws InterruptedException {
        client.execute(declaration(stream, topic, ", PARTITIONS=1, RETENTION_MS=-1"), Session.EMPTY);
        write(List.of(Event.now(LOCK, run, Event.RUNNING, Long.toString(lastOffset), "")));
        absorb(read(stream));
        if (holder().filter(claim -> claim.name().equals(run)).isEmpty()) {
            throw new Failure("Another migration has just started on this cluster. This one has changed nothing.");
        }
        if (isImported()) {
            record(Event.now(IMPORT, "", Event.RUNNING, "", ""));
            write(imported);
            record(Event.now(IMPORT, "", Event.MIGRATED, "", ""));
            imported.clear();
        }
    }

    void unlock() throws InterruptedException {
        write(List.of(Event.now(LOCK, run, RELEASED, "", "")));
    }

    void record(Event... events) throws InterruptedException {
        write(List.of(events));
        List.of(events).forEach(event -> latest.put(event.key(), event));
    }

    private void write(List<Event> events) throws InterruptedException {
        Receipt receipt = client.insert(stream, events.stream().map(Event::json).toList());
        if (receipt.problem() != null) {
            throw new Failure("Cannot write to the history " + stream + ": " + receipt.problem());
        }
    }

    private void absorb(List<Stored> rows) {
        holder = null;
        lastOffset = -1;
        for (Stored row : rows) {
            Event event = row.event();
            if (!event.key().equals(LOCK)) {
                latest.put(event.key(), event);
            } else if (event.is(Event.RUNNING) && event.checksum().equals(Long.toString(lastOffset))) {
                holder = event;
            } else if (event.is(RELEASED) && holder != null && holder.name().equals(event.name())) {
                holder = null;
            }
            lastOffset = row.offset();
        }
    }

    /** Only a declared topic can be queried, so it is declared for a moment. */
    private List<Stored> readTopic(String name) throws InterruptedException {
        String temporary = "MIGRATE_" + run;
        client.execute(declaration(temporary, name, ""), Session.EMPTY);
        try {
            return read(temporary);
        } finally {
            client.execute("DROP STREAM " + temporary + ";", Session.EMPTY);
        }
    }

    private List<Stored> read(String source) throws InterruptedException {
        List<Stored> rows = new ArrayList<>();
        String sql = "SELECT " + String.join(", ", Event.COLUMNS) + ", ROWOFFSET FROM " + source + ";";
        try (QueryResult result = client.query(sql, WHOLE)) {
            for (QueryResult.Row row = result.rows().next();
                    row != null;
                    row = result.rows().next()) {
                rows.add(new Stored(
                        Event.of(row.values()),
                        row.values().get(Event.COLUMNS.size()).asLong()));
            }
        }
        return rows;
    }

    private static String declaration(String name, String topic, String moreProperties) {
        String values =
                Event.COLUMNS.stream().skip(1).map(column -> column + " STRING").collect(Collectors.joining(", "));
        return "CREATE STREAM IF NOT EXISTS " + name + " (" + Event.COLUMNS.get(0) + " STRING KEY, " + values
                + ") WITH (KAFKA_TOPIC=" + SqlPrinter.string(topic) + ", KEY_FORMAT='KAFKA', VALUE_FORMAT='JSON'"
                + moreProperties + ");";
    }
}
