package io.millrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.Session;
import io.millrace.server.row.JsonText;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.vertx.core.MultiMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The body of a request that holds SQL.
 *
 * @param sequenceNumber the command that this node must have applied first, or -1
 */
record SqlRequest(String sql, Map<String, String> properties, Map<String, String> variables, long sequenceNumber) {
    private static final Duration COMMAND_PATIENCE = Duration.ofSeconds(5);

    /** As /ksql and /query take it. */
    static SqlRequest ksql(byte[] body) {
        return parse(body, "ksql", "streamsProperties");
    }

    static SqlRequest queryStream(byte[] body) {
        return parse(body, "sql", "properties");
    }

    /** As /ws/query takes it: the body of /ksql, in a parameter. */
    static SqlRequest socket(MultiMap parameters) {
        if (parameters.contains("version") && !parameters.get("version").equals("1")) {
            throw new ApiException(ApiException.BAD_REQUEST, "The only version of the protocol is 1.");
        }
        return ksql(require(parameters, "request").getBytes(UTF_8));
    }

    /** The body of /query-stream in the parameter {@code request}, or only its {@code sql}. */
    static SqlRequest inUrl(MultiMap parameters) {
        return queryStream(
                parameters.contains("request")
                        ? parameters.get("request").getBytes(UTF_8)
                        : JsonText.bytes(Json.object().put("sql", require(parameters, "sql"))));
    }

    private static String require(MultiMap parameters, String name) {
        if (!parameters.contains(name)) {
            throw new ApiException(ApiException.BAD_REQUEST, "The URL needs the parameter '" + name + "'.");
        }
        return parameters.get(name);
    }

    private static SqlRequest parse(byte[] body, String sqlField, String propertiesField) {
        JsonNode json = Json.parseObject(body, "The request's body");
        return new SqlRequest(
                Json.requireText(json, sqlField),
                Json.textMap(json, propertiesField),
                Json.textMap(json, "sessionVariables"),
                json.path("commandSequenceNumber").asLong(-1));
    }

    Session session(Settings defaults) {
        return new Session(defaults.with(properties), variables);
    }

    List<ParsedStatement> statements(Settings settings) {
        return settings.isOn(Setting.VARIABLES)
                ? SqlParser.parse(sql, variables)
                : SqlParser.parseWithoutVariables(sql);
    }

    void awaitCommand(Engine engine) {
        if (!engine.awaitCommand(sequenceNumber, COMMAND_PATIENCE)) {
            throw new ApiException(
                    ApiException.COMMAND_NOT_REACHED,
                    "This node has not applied command " + sequenceNumber + " after " + COMMAND_PATIENCE.toSeconds()
                            + " s.");
        }
    }
}
