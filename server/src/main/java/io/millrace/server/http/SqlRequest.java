package io.millrace.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.Session;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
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
