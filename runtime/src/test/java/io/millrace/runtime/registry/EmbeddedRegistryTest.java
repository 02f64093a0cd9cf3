package io.millrace.runtime.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddedRegistryTest {
    private static final SchemaText INT = schema(Language.AVRO, "'int'");
    private static final SchemaText LONG = schema(Language.AVRO, "'long'");

    private final Map<String, JsonNode> stored = new HashMap<>();
    private boolean losesReplies;
    private Registry registry = open();

    private Registry open() {
        return new Registry(
                new EmbeddedRegistry(new Journal() {
                    @Override
                    public Map<String, JsonNode> read() {
                        return stored;
                    }

                    @Override
                    public void write(String key, JsonNode value) {
                        stored.compute(key, (same, old) -> value);
                        if (losesReplies) {
                            throw SqlException.of(ErrorCode.UNAVAILABLE).because("no answer");
                        }
                    }
                }),
                Runnable::run);
    }

    private static SchemaText schema(Language language, String text, SchemaText.Reference... references) {
        return new SchemaText(language, text.replace('\'', '"'), List.of(references));
    }

    private String call(String method, String target) {
        JsonNode body = registry.transport().call(method, target, null).body();
        return body.path("error_code").asText(body.toString());
    }

    @Test
    void equalSchemasShareAnIdAcrossSubjectsAndRestarts() {
        int id = registry.register("a b/c+d", INT);
        assertThat(registry.register("other", schema(Language.AVRO, " { 'type' : 'int' } ")))
                .isEqualTo(id);
        int next = registry.register("a b/c+d", LONG);

        registry = open();

        assertThat(registry.register("a b/c+d", INT)).isEqualTo(id);
        assertThat(registry.latest("a b/c+d")).contains(new Registered(next, LONG));
        assertThat(call("GET", "/schemas/ids/" + id + "/subjects")).isEqualTo("[\"a b/c+d\",\"other\"]");
        assertThat(call("GET", "/subjects/a%20b%2Fc+d/versions")).isEqualTo("[1,2]");
    }

    @Test
    void deletingLeavesRecordsReadableAndNeverFreesAnId() {
        int id = registry.register("s", LONG);

        assertThat(call("DELETE", "/subjects/s?permanent=true")).isEqualTo("40405");
        assertThat(call("DELETE", "/subjects/s")).isEqualTo("[1]");
        assertThat(call("DELETE", "/subjects/s")).isEqualTo("40404");
        assertThat(call("GET", "/subjects")).isEqualTo("[]");
        assertThat(call("DELETE", "/subjects/s?permanent=true")).isEqualTo("[1]");
        registry = open();

        assertThat(registry.register("s", INT)).isGreaterThan(id);
        assertThat(registry.byId(id)).contains(new Registered(id, LONG));
    }

    @Test
    void aWriteWhoseFateIsUnknownDoesNotGiveOneIdToTwoSchemas() {
        losesReplies = true;
        assertThatThrownBy(() -> registry.register("a", INT)).hasMessageContaining("500");
        losesReplies = false;

        assertThat(registry.register("b", LONG)).isEqualTo(2);
        assertThat(registry.register("a", INT)).isEqualTo(1);
    }

    @Test
    void referencesAreResolvedAndProtected() {
        SchemaText inner = schema(Language.AVRO, "{'type':'enum','name':'E','symbols':['X']}");
        SchemaText outer =
                schema(Language.AVRO, "{'type':'array','items':'E'}", new SchemaText.Reference("E", "e", 1, inner));
        assertThatThrownBy(() -> registry.register("o", outer)).hasMessageContaining("subject e does not exist");

        registry.register("e", inner);
        int id = registry.register("o", outer);

        assertThat(registry.byId(id)).contains(new Registered(id, outer));
        assertThat(call("DELETE", "/subjects/e")).isEqualTo("42206");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            BACKWARD | AVRO     | 'int'  | 'long' | true
            BACKWARD | AVRO     | 'long' | 'int'  | false
            FORWARD  | AVRO     | 'long' | 'int'  | true
            FULL     | AVRO     | 'int'  | 'long' | false
            NONE     | AVRO     | 'int'  | 'string' | true
            BACKWARD | PROTOBUF | message M { optional int32 a = 1; } | message M { optional int64 b = 1; optional string c = 2; } | true
            BACKWARD | PROTOBUF | message M { optional int32 a = 1; } | message M { optional string a = 1; } | false
            BACKWARD | PROTOBUF | message M { } | message N { } | false
            BACKWARD | JSON     | {'properties':{'a':{'type':'integer'}}} | {'properties':{'a':{'type':['null','number']},'b':{'type':'string'}}} | true
            BACKWARD | JSON     | {'properties':{'a':{'type':'integer'}}} | {'properties':{'a':{'type':'string'}}} | false
            BACKWARD | JSON     | {'properties':{}} | {'properties':{'a':{'type':'string'}},'required':['a']} | false
            """)
    void aNewVersionMustSuitTheLevel(String level, Language language, String first, String second, boolean accepted) {
        registry.transport()
                .call("PUT", "/config/s", JsonNodeFactory.instance.objectNode().put("compatibility", level));
        registry.register("s", schema(language, first));

        if (accepted) {
            registry.requireCompatible("s", schema(language, second));
            assertThat(registry.register("s", schema(language, second))).isEqualTo(2);
        } else {
            assertThatThrownBy(() -> registry.requireCompatible("s", schema(language, second)))
                    .hasMessageContaining("not compatible");
            assertThatThrownBy(() -> registry.register("s", schema(language, second)))
                    .hasMessageContaining("not compatible");
        }
    }

    @Test
    void boundsASchemaAndItsReferences() {
        assertThatThrownBy(() -> registry.register("long", schema(Language.AVRO, "'int'" + " ".repeat(256 << 10))))
                .hasMessageContaining("at most 262144 characters");

        SchemaText inner = schema(Language.AVRO, "{'type':'enum','name':'E','symbols':['X']}");
        registry.register("e", inner);
        SchemaText outer = new SchemaText(
                Language.AVRO, INT.text(), Collections.nCopies(1_001, new SchemaText.Reference("E", "e", 1, inner)));
        assertThatThrownBy(() -> registry.register("o", outer)).hasMessageContaining("more than 1000 references");
    }

    @Test
    void badRequestsGetTheUsualCodes() {
        registry.register("s", INT);

        assertThat(Stream.of(
                                "/subjects/t/versions",
                                "/subjects/s/versions/2",
                                "/subjects/s/versions/x",
                                "/schemas/ids/9",
                                "/schemas/ids/99999999999",
                                "/subjects/%zz",
                                "/nothing")
                        .map(target -> call("GET", target)))
                .containsExactly("40401", "40402", "42202", "40403", "40403", "400", "404");
        for (Language language : Language.values()) {
            for (String text : List.of("{", "", "[".repeat(50_000), "message M {".repeat(20_000))) {
                assertThat(registry.transport()
                                .call("POST", "/subjects/t/versions", Registry.body(schema(language, text + "!")))
                                .status())
                        .isEqualTo(422);
            }
        }
    }
}
