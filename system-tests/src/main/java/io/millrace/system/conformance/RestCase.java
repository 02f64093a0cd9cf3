package io.millrace.system.conformance;

import static io.millrace.system.conformance.RestClient.JSON;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.cases.ExistingSchemas;
import io.millrace.runtime.cases.LiveCase;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.registry.Registry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One run of a case of the HTTP API. */
final class RestCase {

    private final JsonNode test;
    private final RestClient client;
    private final Broker broker;
    private final List<String> statements;
    private final ObjectNode properties =
            JSON.createObjectNode().put("auto.offset.reset", "earliest").put("cache.max.bytes.buffering", 0);
    private final LiveCase data;
    private final List<JsonNode> responses = new ArrayList<>();

    RestCase(JsonNode test, String format, RestClient client, Broker broker, Registry registry) {
        this.test = test;
        this.client = client;
        this.broker = broker;
        List<String> written = test.path("statements")
                .valueStream()
                .map(statement -> statement.asText().replace("{FORMAT}", format))
                .toList();
        ExistingSchemas schemas = new ExistingSchemas(test, registry);
        schemas.register(topic -> true);
        statements = written.stream().map(schemas::cite).toList();
        test.path("properties").forEachEntry(properties::set);
        data = new LiveCase(test, written.stream().filter(sql -> !isQuery(sql)).toList(), registry);
    }

    private static boolean isQuery(String statement) {
        return statement.startsWith("SELECT ");
    }

    /** Needs an empty catalog and no topics. Throws {@link CaseFailure} unless the case passes. */
    void run() {
        boolean lastIsRejected = test.has("expectedError");
        List<String> accepted = statements.subList(0, statements.size() - (lastIsRejected ? 1 : 0));
        broker.create(data.topics());
        execute(accepted.stream().filter(sql -> !isQuery(sql)).toList());
        boolean queryFirst = test.at("/inputConditions/waitForActivePushQuery").asBoolean();
        if (!queryFirst) {
            feed();
        }
        for (String query : accepted.stream().filter(RestCase::isQuery).toList()) {
            try (RestClient.Reply reply = client.post("/query", query, properties)) {
                responses.add(JSON.createObjectNode().set("query", reply.elements(queryFirst ? this::feed : () -> {})));
            }
        }
        if (test.path("testPullWithProtoFormat").asBoolean()) {
            for (String query : accepted.stream().filter(RestCase::isQuery).toList()) {
                try (RestClient.Reply reply = client.protobuf(query, properties)) {
                    responses.add(JSON.createObjectNode().set("queryProto", reply.elements(() -> {})));
                }
            }
        }
        if (lastIsRejected) {
            requireRejection(statements.get(accepted.size()), test.path("expectedError"));
        }
        compareOutputs();
        Responses.compare(test.path("responses"), responses);
    }

    private void execute(List<String> script) {
        if (!script.isEmpty()) {
            try (RestClient.Reply reply = client.post("/ksql", String.join("\n", script), properties)) {
                reply.elements(() -> {})
                        .forEach(entity -> responses.add(JSON.createObjectNode().set("admin", entity)));
            }
        }
    }

    /** Sent alone, so that the rejection of an earlier statement cannot pass for it. */
    private void requireRejection(String statement, JsonNode expected) {
        try (RestClient.Reply reply = client.post(isQuery(statement) ? "/query" : "/ksql", statement, properties)) {
            if (reply.status() == 200) {
                throw new CaseFailure("the last statement was accepted; ksqlDB says: "
                        + expected.path("message").asText());
            }
            JsonNode error = reply.error();
            String message = error.path("message").asText();
            if (reply.status() >= 500) {
                throw new CaseFailure("the server failed: " + message);
            }
            if (error.path("code").asText().equals("NOT_SUPPORTED")) {
                throw new CaseFailure("statement " + statements.size() + ": " + message);
            }
            if (reply.status() != expected.path("status").asInt(reply.status())) {
                throw new CaseFailure("status", expected.path("status"), reply.status());
            }
        }
    }

    private void feed() {
        if (!test.path("inputs").isEmpty()) {
            broker.write(test.path("inputs")
                    .valueStream()
                    .flatMap(input -> data.encode(input).stream()
                            .map(message -> Map.entry(input.path("topic").asText(), message)))
                    .toList());
        }
        List<String> explains = client.ksql("SHOW QUERIES;")
                .at("/0/queries")
                .valueStream()
                .filter(query -> query.path("queryType").asText().equals("PERSISTENT"))
                .map(query -> "EXPLAIN `" + query.path("id").asText() + "`;")
                .toList();
        if (!explains.isEmpty() && !Waiting.until(RestClient.PATIENCE, () -> isSettled(String.join("\n", explains)))) {
            throw new CaseFailure("timed out waiting for the persistent queries");
        }
    }

    /** Looks twice, since one query may write to another between the readings of their offsets. */
    private boolean isSettled(String explains) {
        JsonNode first = client.ksql(explains);
        List<JsonNode> errors = first.findValues("errorMessage");
        if (!errors.isEmpty()) {
            throw new CaseFailure("a persistent query failed: " + errors.get(0).asText());
        }
        return first.valueStream().allMatch(RestCase::isCaughtUp)
                && first.findValues("topicOffsets").equals(client.ksql(explains).findValues("topicOffsets"));
    }

    private static boolean isCaughtUp(JsonNode description) {
        List<JsonNode> tasks = description.findValues("topicOffsets");
        return !tasks.isEmpty()
                && tasks.stream().noneMatch(JsonNode::isEmpty)
                && tasks.stream()
                        .flatMap(JsonNode::valueStream)
                        .allMatch(input -> input.path("committedOffset").equals(input.path("endOffset")));
    }

    private void compareOutputs() {
        test.path("outputs")
                .valueStream()
                .collect(groupingBy(output -> output.path("topic").asText()))
                .forEach((topic, expected) -> data.compare(topic, expected, broker.read(topic))
                        .ifPresent(difference -> {
                            throw new CaseFailure(difference);
                        }));
    }
}
