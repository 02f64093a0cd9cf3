package io.millrace.runtime.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.schema.Schemas;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.script.SourceAssertion;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.SqlException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Checks the catalog at the end of a case. */
record PostConditions(Catalog catalog, Function<String, Source> sourceOnTopic, Registry registry) {
    private static final String NONE = "none";

    void check(JsonNode post) {
        post.path("sources").forEach(this::checkSource);
        post.at("/topics/topics").forEach(this::checkTopic);
    }

    private void checkSource(JsonNode expected) {
        String name = expected.path("name").asText();
        Source source = catalog.source(name).orElseThrow(() -> new Mismatch("post: " + name + " does not exist"));
        expected.forEachEntry((field, value) -> {
            String what = "post: " + field + " of " + name;
            switch (field) {
                case "name" -> {}
                case "type" ->
                    Mismatch.unlessEqual(
                            what,
                            value.asText().toUpperCase(Locale.ROOT),
                            source.kind().name());
                case "schema" -> checkColumns(value.asText(), source);
                case "keyFormat" -> checkKeyFormat(what, value, source);
                case "valueFormat" ->
                    Mismatch.unlessEqual(
                            what, value.asText(), source.valueFormat().name());
                case "isSource" -> Mismatch.unlessEqual(what, value.asBoolean(), source.isReadOnly());
                case "keyFeatures" -> Mismatch.unlessEqual(what, texts(value), features(source, Role.KEY));
                case "valueFeatures" -> Mismatch.unlessEqual(what, texts(value), features(source, Role.VALUE));
                default -> throw new Mismatch("cannot run: the runner does not check " + what);
            }
        });
    }

    private void checkColumns(String schema, Source source) {
        try {
            SourceAssertion.checkColumns(SqlParser.parseColumns(schema), source, catalog);
        } catch (SqlException e) {
            throw new Mismatch("post: " + source.name() + ": " + e.getMessage());
        }
    }

    private static void checkKeyFormat(String what, JsonNode expected, Source source) {
        if (expected.has("format")) {
            Mismatch.unlessEqual(
                    what, expected.path("format").asText(), source.keyFormat().name());
        }
        Optional<KeyWindow> window = Optional.ofNullable(source.window());
        Mismatch.unlessEqual(
                what + ", window type",
                expected.path("windowType").asText(NONE),
                window.map(present -> present.kind().name()).orElse(NONE));
        Mismatch.unlessEqual(
                what + ", window size",
                expected.path("windowSize").asText(NONE),
                window.filter(present -> present.kind() != WindowSpec.Kind.SESSION)
                        .map(present -> String.valueOf(present.sizeMillis()))
                        .orElse(NONE));
    }

    private void checkTopic(JsonNode expected) {
        String topic = expected.path("name").asText();
        checkSchema(expected.path("keySchema"), Schemas.subject(topic, true));
        checkSchema(expected.path("valueSchema"), Schemas.subject(topic, false));
        Source source = sourceOnTopic.apply(topic);
        checkFormat("post: key format of " + topic, expected.path("keyFormat"), source, Role.KEY);
        checkFormat("post: value format of " + topic, expected.path("valueFormat"), source, Role.VALUE);
    }

    private void checkSchema(JsonNode expected, String subject) {
        if (Payloads.isGiven(expected)) {
            SchemaText latest = registry.latest(subject)
                    .orElseThrow(() -> new Mismatch("post: there is no subject " + subject))
                    .schema();
            Mismatch.unlessEqual(
                    "post: schema of " + subject,
                    expected,
                    latest.language() == Language.PROTOBUF
                            ? new TextNode(latest.text())
                            : Payloads.decodeJson(latest.text().getBytes(UTF_8)));
        }
    }

    private static void checkFormat(String what, JsonNode expected, Source source, Role side) {
        Map<String, String> properties = new HashMap<>();
        expected.path("properties").forEachEntry((name, value) -> properties.put(name, value.asText()));
        Mismatch.unlessEqual(
                what, expected.path("format").asText(), format(source, side).name());
        Mismatch.unlessEqual(what, texts(expected.path("features")), features(source, side));
        Mismatch.unlessEqual(what, properties, format(source, side).options());
    }

    /** The catalog keeps how a lone column is written, not whether that was asked for, so none is WRAP_SINGLES. */
    private static Set<String> features(Source source, Role side) {
        FormatSpec format = format(source, side);
        boolean chosenBare = Set.of("JSON", "JSON_SR", "AVRO").contains(format.name())
                && !format.wrapped()
                && source.columns(side).size() == 1;
        return chosenBare ? Set.of("UNWRAP_SINGLES") : Set.of();
    }

    private static FormatSpec format(Source source, Role side) {
        return side == Role.KEY ? source.keyFormat() : source.valueFormat();
    }

    private static Set<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    }
}
