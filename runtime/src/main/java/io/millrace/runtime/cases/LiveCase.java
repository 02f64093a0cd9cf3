package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.catalog.Source;
import io.millrace.runtime.host.TestHost.Message;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.script.OfflinePlanner;
import io.millrace.sql.error.SqlException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The topics and records of a case that runs against a real server and broker. */
public final class LiveCase {
    private final OfflinePlanner planner = new OfflinePlanner(Map.of());
    private final Map<String, Integer> topics;
    private final Values values;
    private final Records records;

    /** The registry is the server's. */
    public LiveCase(JsonNode test, List<String> statements, Registry registry) {
        records = new Records(registry);
        ExistingSchemas schemas = new ExistingSchemas(test, planner.registry());
        schemas.register(topic -> true);
        values = new Values(test.path("approximateNumbers").asBoolean());
        ExistingTopics.create(test, statements, planner);
        topics = planner.partitionCounts();
        for (String statement : statements) {
            try {
                planner.parse(schemas.cite(statement)).forEach(planner::plan);
            } catch (SqlException rejected) {
                break; // The server's verdict is the one that counts.
            }
        }
    }

    /** The partition count of each topic that exists before the first statement. */
    public Map<String, Integer> topics() {
        return topics;
    }

    /** Empty if no stream or table is on the record's topic. */
    public Optional<Message> encode(JsonNode input) {
        return sourceOn(input.path("topic").asText()).map(source -> records.encode(input, source));
    }

    /** Empty if the partitions, each in its own order, interleave to the expected records. Ignores headers. */
    public Optional<String> compare(String topic, List<JsonNode> expected, Collection<List<Message>> partitions) {
        List<Deque<Message>> unread =
                partitions.stream().<Deque<Message>>map(ArrayDeque::new).toList();
        int written = partitions.stream().mapToInt(List::size).sum();
        if (written != expected.size()) {
            return Optional.of("records of " + topic + ": expected " + expected.size() + " but found " + written);
        }
        return expected.stream()
                .flatMap(record -> take(topic, record, unread).stream())
                .findFirst();
    }

    private Optional<String> take(String topic, JsonNode record, List<Deque<Message>> unread) {
        Optional<Source> source = sourceOn(topic);
        if (source.isEmpty()) {
            return Optional.of("no stream or table is on topic " + topic);
        }
        ObjectNode bare = record.deepCopy();
        bare.remove("headers");
        String difference = "no more records in " + topic;
        for (Deque<Message> partition : unread) {
            Message next = partition.peek();
            if (next != null) {
                try {
                    Message found = new Message(next.timestampMillis(), next.key(), next.value(), List.of());
                    records.compare(List.of(bare), List.of(found), source.get(), values);
                    partition.remove();
                    return Optional.empty();
                } catch (Mismatch mismatch) {
                    difference = "among the unmatched records, " + mismatch.getMessage();
                }
            }
        }
        return Optional.of(difference);
    }

    private Optional<Source> sourceOn(String topic) {
        return planner.catalog().sources().stream()
                .filter(source -> source.topic().equals(topic))
                .findFirst();
    }
}
