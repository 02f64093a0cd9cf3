package io.millrace.client;

import com.fasterxml.jackson.databind.JsonNode;

/** An error that the server sent. */
public final class Refusal extends Failure {
    private static final long serialVersionUID = 1L;

    private final transient JsonNode body;

    Refusal(JsonNode body) {
        super(body.path("message").asText("The server gave no reason."));
        this.body = body;
    }

    /** ksqlDB's error object. For SQL errors Millrace adds code and reason, and often hint and position. */
    public JsonNode body() {
        return body;
    }

    /** The cause and any hint, for when the SQL was not the user's own and a position would mean nothing. */
    public String reason() {
        String reason = body.path("reason").asText(getMessage());
        return body.hasNonNull("hint") ? reason + ". " + body.path("hint").asText() : reason;
    }
}
