package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.registry.Registry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Registers the schemas that a case lists, and makes its statements cite the ids that they really got. */
public final class ExistingSchemas {
    private static final Pattern CITATION = Pattern.compile("(?i)(SCHEMA_ID\\s*=\\s*'?)(\\d+)");

    private final Registry registry;
    private final List<JsonNode> waiting;
    private final Map<String, Integer> ids = new HashMap<>();
    /** The schemas that others refer to, which a case does not count. */
    private int referred;

    public ExistingSchemas(JsonNode test, Registry registry) {
        this.registry = registry;
        // Cases list schemas for their sinks that have nothing to do with what their queries write.
        registry.transport()
                .call("PUT", "/config", JsonNodeFactory.instance.objectNode().put("compatibility", "NONE"));
        this.waiting = new ArrayList<>(test.path("topics").valueStream().toList());
    }

    /** A case that fixes no ids counts on getting them in the order in which its statements come to the topics. */
    public void register(Predicate<String> topics) {
        waiting.removeIf(topic -> {
            boolean due = topics.test(topic.path("name").asText());
            if (due) {
                register(topic, "key");
                register(topic, "value");
            }
            return due;
        });
    }

    private void register(JsonNode topic, String side) {
        if (!topic.hasNonNull(side + "Schema")) {
            return;
        }
        List<SchemaText.Reference> references = new ArrayList<>();
        for (JsonNode reference : topic.path(side + "SchemaReferences")) {
            String name = reference.path("name").asText();
            SchemaText schema = schema(reference.path("format"), reference.path("schema"), List.of());
            registry.register(name, schema);
            referred++;
            references.add(new SchemaText.Reference(name, name, 1, schema));
        }
        int id = registry.register(
                topic.path("name").asText() + "-" + side,
                schema(topic.path(side + "Format"), topic.path(side + "Schema"), references));
        ids.put(topic.path(side + "SchemaId").asText(Integer.toString(id - referred)), id);
    }

    private static SchemaText schema(JsonNode format, JsonNode schema, List<SchemaText.Reference> references) {
        Language language =
                Language.valueOf(format.asText("AVRO").toUpperCase(Locale.ROOT).replaceFirst("_.*", ""));
        return new SchemaText(
                language, language == Language.PROTOBUF ? schema.asText() : schema.toString(), references);
    }

    public String cite(String statement) {
        return CITATION.matcher(statement)
                .replaceAll(found ->
                        ids.containsKey(found.group(2)) ? found.group(1) + ids.get(found.group(2)) : found.group());
    }
}
