package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.WindowSpec;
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
record PostConditions(Catalog catalog, Function<String, Source> sourceOnTopic) {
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
        if (expected.has("keySchema") || expected.has("valueSchema")) {
            throw new Mismatch("cannot run: the runner has no schema registry");
        }
        Source source = sourceOnTopic.apply(topic);
        checkFormat("post: key format of " + topic, expected.path("keyFormat"), source, Role.KEY);
        checkFormat("post: value format of " + topic, expected.path("valueFormat"), source, Role.VALUE);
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
        boolean chosenBare = format.name().equals("JSON")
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
