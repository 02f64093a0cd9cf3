package io.millrace.runtime.registry;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;

/** An error of the registry's REST API. The first three digits of its code are the HTTP status. */
final class Refusal extends RuntimeException {
    final int code;

    Refusal(int code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    Transport.Reply reply() {
        return new Transport.Reply(
                code < 1000 ? code : code / 100,
                JsonNodeFactory.instance.objectNode().put("error_code", code).put("message", getMessage()));
    }
}
