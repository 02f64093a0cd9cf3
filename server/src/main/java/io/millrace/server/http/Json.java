package io.millrace.server.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.server.row.JsonText;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.util.HashMap;
import java.util.Map;

/** The JSON objects that requests and replies are made of. */
final class Json {
    static final String MEDIA_TYPE = "application/json";

    private Json() {}

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** @param what begins a sentence */
    static ObjectNode parseObject(byte[] bytes, String what) {
        try {
            if (JsonText.parse(bytes) instanceof ObjectNode object) {
                return object;
            }
        } catch (JsonProcessingException e) {
            throw new ApiException(ApiException.BAD_REQUEST, what + " is not valid JSON: " + JsonText.explain(e));
        }
        throw new ApiException(ApiException.BAD_REQUEST, what + " must be a JSON object.");
    }

    static String requireText(JsonNode object, String field) {
        if (!object.path(field).isTextual()) {
            throw new ApiException(ApiException.BAD_REQUEST, "The request needs the string field '" + field + "'.");
        }
        return object.path(field).textValue();
    }

    /** An object of scalars, as text. It may be absent or null, and its null members are left out. */
    static Map<String, String> textMap(JsonNode object, String field) {
        JsonNode map = object.path(field);
        if (object.hasNonNull(field) && (!map.isObject() || map.valueStream().anyMatch(JsonNode::isContainerNode))) {
            throw new ApiException(
                    ApiException.BAD_REQUEST,
                    "The field '" + field + "' must be an object of strings, numbers and booleans.");
        }
        Map<String, String> values = new HashMap<>();
        map.propertyStream()
                .filter(member -> !member.getValue().isNull())
                .forEach(member -> values.put(member.getKey(), member.getValue().asText()));
        return values;
    }

    /** Does nothing if the client has left. */
    static void send(HttpServerResponse response, int status, JsonNode body) {
        if (!response.closed() && !response.headWritten()) {
            response.setStatusCode(status)
                    .putHeader(HttpHeaders.CONTENT_TYPE, MEDIA_TYPE)
                    .end(Buffer.buffer(JsonText.bytes(body)));
        }
    }
}
