package io.millrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.QueryRequest;
import io.millrace.runtime.engine.Session;
import io.millrace.server.row.JsonText;
import io.millrace.sql.Limit;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.vertx.core.MultiMap;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of a request that holds SQL.
 *
 * @param sequenceNumber the command that this node must have applied first, or -1
 * @param dryRun whether the statements are only to be checked
 */
record SqlRequest(
        String sql,
        Map<String, String> properties,
        Map<String, String> variables,
        List<@Nullable Object> parameters,
        long sequenceNumber,
        boolean dryRun) {
    private static final String DRY_RUN = "dryRun";
    private static final Duration COMMAND_PATIENCE = Duration.ofSeconds(5);

    /** As /query takes it. */
    static SqlRequest ksql(byte[] body) {
        return parse(body, "ksql", "streamsProperties");
    }

    /** The SQL of a dry run has a field of its own, so that a server that knows no dry runs cannot run it by mistake. */
    static SqlRequest statements(byte[] body) {
        JsonNode json = Json.parseObject(body, "The request's body");
        return of(json, json.hasNonNull(DRY_RUN) ? DRY_RUN : "ksql", "streamsProperties");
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
        return of(Json.parseObject(body, "The request's body"), sqlField, propertiesField);
    }

    private static SqlRequest of(JsonNode json, String sqlField, String propertiesField) {
        return new SqlRequest(
                Json.requireText(json, sqlField),
                Json.textMap(json, propertiesField),
                Json.textMap(json, "sessionVariables"),
                parameters(json.path("parameters")),
                json.path("commandSequenceNumber").asLong(-1),
                sqlField.equals(DRY_RUN));
    }

    private static List<@Nullable Object> parameters(JsonNode array) {
        if (array.isMissingNode() || array.isNull()) {
            return List.of();
        }
        if (!array.isArray() || array.valueStream().anyMatch(JsonNode::isContainerNode)) {
            throw new ApiException(
                    ApiException.BAD_REQUEST,
                    "The field 'parameters' must be an array of strings, numbers, booleans and nulls.");
        }
        List<@Nullable Object> values = new ArrayList<>(array.size());
        for (JsonNode value : array) {
            if (value.isNumber()) {
                values.add(number(value));
            } else {
                values.add(value.isBoolean() ? (Object) value.booleanValue() : value.textValue());
            }
        }
        return values;
    }

    /** As the same digits would be read in SQL, where a large exponent makes a DOUBLE. */
    private static Number number(JsonNode value) {
        if (value.isInt() || value.isLong()) {
            return value.numberValue();
        }
        BigDecimal decimal = value.decimalValue();
        if (decimal.scale() >= 0 && decimal.scale() <= Limit.MAX_NUMBER_LENGTH) {
            return decimal;
        }
        if (Double.isInfinite(value.doubleValue())) {
            throw new ApiException(ApiException.BAD_REQUEST, "The parameter " + value + " is out of range for DOUBLE.");
        }
        return value.doubleValue();
    }

    QueryRequest query(Settings defaults) {
        return new QueryRequest(sql, session(defaults), parameters);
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
