package io.millrace.runtime.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.registry.Transport.Reply;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A client of a schema registry. Thread-safe. Its calls block, and fail with a {@link SqlException}. */
public final class Registry {
    /** Where none is configured. */
    public static final Registry NONE = new Registry(
            (method, target, body) -> {
                throw SqlException.of(ErrorCode.NO_SCHEMA_REGISTRY)
                        .because("this needs a schema registry, and none is configured")
                        .hint("Set %s on the server.", HttpTransport.URL);
            },
            Runnable::run);

    private static final int MAX_REFERENCES = 1_000;
    private static final int NOT_FOUND = 404;

    private final Transport transport;
    private final SchemaCache cache;

    /** The executor runs the requests that readers of records must not wait for. */
    public Registry(Transport transport, Executor executor) {
        this.transport = transport;
        this.cache = new SchemaCache(this::cited, executor, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    }

    /** With a few threads of its own, which end when idle. */
    public static Registry over(Transport transport) {
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(4, 4, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
                    Thread thread = new Thread(work, "millrace-registry");
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return new Registry(transport, pool);
    }

    /** A new and empty one, for running without a server. */
    public static Registry inMemory() {
        return new Registry(new EmbeddedRegistry(Journal.NONE), Runnable::run);
    }

    /** Does not block, nor do its methods. */
    public WriterSchemas writerSchemas() {
        return cache;
    }

    public Transport transport() {
        return transport;
    }

    public Optional<Registered> latest(String subject) {
        return find("GET", path(subject) + "/versions/latest", null)
                .map(found -> new Registered(id(found), schema(found)));
    }

    public Optional<Registered> byId(int id) {
        return cited(Integer.toString(id)).map(schema -> new Registered(id, schema));
    }

    private Optional<SchemaText> cited(String citation) {
        return find("GET", (citation.lastIndexOf('-') > 0 ? "/schemas/guids/" : "/schemas/ids/") + citation, null)
                .map(this::schema);
    }

    /** The id of a schema, if it is a version of the subject. */
    Optional<Integer> lookUp(String subject, SchemaText schema) {
        return find("POST", path(subject), body(schema)).map(Registry::id);
    }

    /** Fails if the subject would not take the schema as its next version. */
    void requireCompatible(String subject, SchemaText schema) {
        find("POST", "/compatibility" + path(subject) + "/versions/latest?verbose=true", body(schema))
                .filter(verdict -> !verdict.path("is_compatible").asBoolean(true))
                .ifPresent(verdict -> {
                    throw incompatible(subject, verdict.at("/messages/0").asText("no reason is given"));
                });
    }

    public int register(String subject, SchemaText schema) {
        Reply reply = transport.call("POST", path(subject) + "/versions", body(schema));
        if (reply.status() == 409) {
            throw incompatible(subject, reply.body().path("message").asText());
        }
        return id(accepted(reply));
    }

    /** Softly: its schemas can still be had by id. */
    public void delete(String subject) {
        find("DELETE", path(subject), null);
    }

    /** Whether there is a schema with the subject, the id, or both. */
    public boolean has(@Nullable String subject, @Nullable Integer id) {
        if (subject == null || id == null) {
            return subject != null
                    ? latest(subject).isPresent()
                    : byId(requireNonNull(id)).isPresent();
        }
        return find("GET", "/schemas/ids/" + id + "/subjects", null).stream()
                .flatMap(JsonNode::valueStream)
                .anyMatch(name -> name.asText().equals(subject));
    }

    private static SqlException incompatible(String subject, String reason) {
        return SqlException.of(ErrorCode.INVALID_SCHEMA)
                .because("the schema is not compatible with that of subject %s: %s", subject, reason)
                .hint("Write to another topic, or change the subject's compatibility level in the registry.");
    }

    /** Only the registry's own word counts as "not found". A bare 404 comes from a proxy or a wrong URL. */
    private Optional<JsonNode> find(String method, String target, @Nullable JsonNode body) {
        Reply reply = transport.call(method, target, body);
        return reply.status() == NOT_FOUND && reply.body().path("error_code").asInt() / 100 == NOT_FOUND
                ? Optional.empty()
                : Optional.of(accepted(reply));
    }

    private static JsonNode accepted(Reply reply) {
        if (reply.status() / 100 == 2 && reply.body().isContainerNode()) {
            return reply.body();
        }
        String message = reply.body().path("message").asText("its reply is not a schema registry's");
        if (reply.status() == 401 || reply.status() == 403) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("the schema registry refused access (%d)", reply.status())
                    .hint(
                            "Check the settings %sbasic.auth.* or %sbearer.auth.*.",
                            HttpTransport.PREFIX, HttpTransport.PREFIX);
        }
        throw SqlException.of(reply.status() == 422 ? ErrorCode.INVALID_SCHEMA : ErrorCode.UNAVAILABLE)
                .because("the schema registry answered %d: %s", reply.status(), message);
    }

    private static JsonNode field(JsonNode reply, String name) {
        if (!reply.hasNonNull(name)) {
            throw SqlException.of(ErrorCode.UNAVAILABLE).because("the schema registry's reply has no %s", name);
        }
        return reply.path(name);
    }

    private static int id(JsonNode reply) {
        return field(reply, "id").asInt();
    }

    private SchemaText schema(JsonNode reply) {
        Map<String, JsonNode> fetched = new HashMap<>();
        field(reply, "schema");
        return resolve(
                reply,
                (subject, version) -> fetched.computeIfAbsent(
                        path(subject) + "/versions/" + version + "?deleted=true",
                        target -> find("GET", target, null)
                                .orElseThrow(() -> SqlException.of(ErrorCode.INVALID_SCHEMA)
                                        .because(
                                                "the schema refers to version %d of subject %s, which does not exist",
                                                version, subject))));
    }

    /** A schema in the registry's JSON, with all that it refers to. {@code versions} gives more such JSON. */
    static SchemaText resolve(JsonNode schema, BiFunction<String, Integer, JsonNode> versions) {
        return resolve(schema, versions, new AtomicInteger());
    }

    private static SchemaText resolve(
            JsonNode schema, BiFunction<String, Integer, JsonNode> versions, AtomicInteger count) {
        String type = schema.path("schemaType").asText("AVRO");
        Language language = Arrays.stream(Language.values())
                .filter(known -> known.name().equals(type))
                .findFirst()
                .orElseThrow(
                        () -> SqlException.of(ErrorCode.INVALID_SCHEMA).because("there is no schema type %s", type));
        List<SchemaText.Reference> references = new ArrayList<>();
        for (JsonNode reference : schema.path("references")) {
            if (count.incrementAndGet() > MAX_REFERENCES) {
                throw SqlException.of(ErrorCode.INVALID_SCHEMA)
                        .because("the schema has more than %d references", MAX_REFERENCES);
            }
            String subject = reference.path("subject").asText();
            int version = reference.path("version").asInt();
            references.add(new SchemaText.Reference(
                    reference.path("name").asText(),
                    subject,
                    version,
                    resolve(versions.apply(subject, version), versions, count)));
        }
        return new SchemaText(language, schema.path("schema").asText(), List.copyOf(references));
    }

    static ObjectNode body(SchemaText schema) {
        ObjectNode body = JsonNodeFactory.instance.objectNode().put("schema", schema.text());
        if (schema.language() != Language.AVRO) {
            body.put("schemaType", schema.language().name());
        }
        schema.references()
                .forEach(reference -> body.withArrayProperty("references")
                        .addObject()
                        .put("name", reference.name())
                        .put("subject", reference.subject())
                        .put("version", reference.version()));
        return body;
    }

    private static String path(String subject) {
        return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    }
}
