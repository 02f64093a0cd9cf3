package io.millrace.server.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.command.Command;
import io.millrace.runtime.engine.Engine;
import io.millrace.server.row.JsonText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The small replies about the node and its cluster. None of them blocks. */
record NodeEndpoints(HttpApi.Node node) {
    /** ksqlDB's clients decide by this what they may send, and its CLI refuses a version that looks too old. */
    private static final String KSQLDB_VERSION = "8.0.0";

    JsonNode info() {
        ObjectNode body = Json.object();
        body.putObject("KsqlServerInfo")
                .put("version", KSQLDB_VERSION)
                .put("kafkaClusterId", node.kafkaClusterId())
                .put("ksqlServiceId", node.serviceId())
                .put("serverStatus", node.engine().commandProblem() == null ? "RUNNING" : "DEGRADED");
        return body;
    }

    JsonNode metadata() {
        return Json.object().put("version", KSQLDB_VERSION).set("clusterId", clusterId());
    }

    JsonNode openApi() {
        return Description.DOCUMENT;
    }

    /** A class of its own, so that it is read on first use. */
    private static final class Description {
        static final JsonNode DOCUMENT = read();

        private static JsonNode read() {
            try (InputStream file = requireNonNull(NodeEndpoints.class.getResourceAsStream("openapi.json"))) {
                return JsonText.parse(file.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    JsonNode clusterId() {
        ObjectNode id = Json.object().put("id", "");
        ObjectNode scope = id.putObject("scope");
        scope.putArray("path");
        scope.putObject("clusters").put("kafka-cluster", node.kafkaClusterId()).put("ksql-cluster", node.serviceId());
        return id;
    }

    JsonNode health() {
        Engine engine = node.engine();
        String commands = engine.commandProblem();
        String workers = engine.workerProblem();
        if (workers == null && !engine.isReady()) {
            workers = "the workers are taking over their slots";
        }
        ObjectNode body = Json.object().put("isHealthy", commands == null && workers == null);
        ObjectNode details = body.putObject("details");
        detail(details, "metastore", null);
        detail(details, "kafka", workers);
        detail(details, "commandRunner", commands);
        return body.put("serverState", "READY");
    }

    private static void detail(ObjectNode details, String part, @Nullable String problem) {
        ObjectNode detail = details.putObject(part).put("isHealthy", problem == null);
        if (problem != null) {
            detail.put("problem", problem);
        }
    }

    /** A command is in the log only once it has been validated, and every node applies it, so none has failed. */
    JsonNode commandStatuses() {
        ObjectNode body = Json.object();
        ObjectNode statuses = body.putObject("commandStatuses");
        node.engine().commandStatuses().forEach(status -> statuses.put(status.id(), "SUCCESS"));
        return body;
    }

    JsonNode commandStatus(String id) {
        Command.Status status = node.engine().commandStatuses().stream()
                .filter(known -> known.id().equals(id))
                .findAny()
                .orElseThrow(() -> new ApiException(ApiException.NOT_FOUND, "No command has the id " + id + "."));
        return Json.object()
                .put("status", "SUCCESS")
                .put("message", status.message())
                .put("queryId", status.queryId());
    }

    JsonNode isValidProperty(String name) {
        node.settings().requireValidName(name);
        return BooleanNode.TRUE;
    }
}
