package io.millrace.runtime.registry;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** Carries the REST calls of a schema registry. Thread-safe, and blocks. */
@FunctionalInterface
public interface Transport {
    String CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";

    /** The body is a missing node unless it is JSON. */
    record Reply(int status, JsonNode body) {}

    /**
     * Makes one call.
     *
     * @param target the path and query, encoded as in a URL
     * @throws SqlException if there is no reply
     */
    Reply call(String method, String target, @Nullable JsonNode body);
}
