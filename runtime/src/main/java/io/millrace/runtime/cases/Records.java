package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.schema.Schemas;
import io.millrace.runtime.host.TestHost.Message;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.wire.Header;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/** Turns the records of a case into those of a topic, and compares the two. */
record Records(Registry registry) {
    Message encode(JsonNode record, Source source) {
        byte[] key = keys(source).encode(record.path("key"));
        JsonNode window = record.path("window");
        if (key != null && window.isObject()) {
            boolean session = window.path("type").asText().equalsIgnoreCase("session");
            ByteBuffer windowed =
                    ByteBuffer.allocate(key.length + (session ? 16 : 8)).put(key);
            if (session) {
                windowed.putLong(window.path("end").asLong());
            }
            key = windowed.putLong(window.path("start").asLong()).array();
        }
        return new Message(
                record.path("timestamp").asLong(0), key, values(source).encode(record.path("value")), headers(record));
    }

    private static List<Header> headers(JsonNode record) {
        return record.path("headers")
                .valueStream()
                .map(header -> new Header(
                        header.path("KEY").asText(),
                        header.hasNonNull("VALUE") ? base64(header.path("VALUE").asText()) : null))
                .toList();
    }

    /** Pairwise in order, and neither list may be longer. */
    void compare(List<JsonNode> expected, List<Message> written, Source source, Values values) {
        for (int index = 0; index < Math.max(expected.size(), written.size()); index++) {
            String which = "record " + (index + 1) + " of " + source.topic();
            if (index >= written.size()) {
                throw Mismatch.of(which, expected.get(index), "no more records");
            }
            JsonNode actual = decode(written.get(index), source);
            if (index >= expected.size()) {
                throw Mismatch.of(which, "no more records", actual);
            }
            compare(expected.get(index), actual, which, values);
            Mismatch.unlessEqual(
                    "headers of " + which,
                    describe(headers(expected.get(index))),
                    describe(written.get(index).headers()));
        }
    }

    private static void compare(JsonNode expected, JsonNode actual, String which, Values values) {
        for (String part : List.of("key", "value")) {
            if (!values.match(expected.path(part), actual.path(part))) {
                throw Mismatch.of(part + " of " + which, expected.path(part), actual.path(part));
            }
        }
        Mismatch.unlessEqual("window of " + which, window(expected), window(actual));
        if (expected.hasNonNull("timestamp")) {
            Mismatch.unlessEqual(
                    "timestamp of " + which,
                    expected.path("timestamp").asLong(),
                    actual.path("timestamp").asLong());
        }
    }

    private static String window(JsonNode record) {
        JsonNode window = record.path("window");
        return window.isObject()
                ? window.path("type").asText().toLowerCase(Locale.ROOT) + " " + window.path("start") + " to "
                        + window.path("end")
                : "a plain key";
    }

    private static JsonNode describe(List<Header> headers) {
        ArrayNode described = Payloads.JSON.createArrayNode();
        headers.forEach(
                header -> described.addObject().put("KEY", header.name()).put("VALUE", header.value()));
        return described;
    }

    private JsonNode decode(Message message, Source source) {
        ObjectNode record = Payloads.JSON.createObjectNode();
        byte[] key = message.key();
        KeyWindow window = source.window();
        if (key != null && window != null) {
            boolean session = window.kind() == WindowSpec.Kind.SESSION;
            int length = key.length - (session ? 16 : 8);
            ByteBuffer bounds = ByteBuffer.wrap(key);
            long start = bounds.getLong(key.length - 8);
            record.putObject("window")
                    .put("type", session ? "session" : "time")
                    .put("start", start)
                    .put("end", session ? bounds.getLong(length) : start + window.sizeMillis());
            key = Arrays.copyOf(key, length);
        }
        record.set("key", keys(source).decode(key));
        record.set("value", values(source).decode(message.value()));
        return record.put("timestamp", message.timestampMillis());
    }

    private Payloads keys(Source source) {
        return new Payloads(
                source.keyFormat(), source.columns(Role.KEY), Schemas.subject(source.topic(), true), registry);
    }

    private Payloads values(Source source) {
        return new Payloads(
                source.valueFormat(), source.columns(Role.VALUE), Schemas.subject(source.topic(), false), registry);
    }

    private static byte[] base64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new Mismatch("the value of a header is not base64: " + e.getMessage());
        }
    }
}
