package io.millrace.runtime.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.registry.Subjects.Version;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A small schema registry with the usual REST calls, for a node that has no other. */
public final class EmbeddedRegistry implements Transport {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final int MAX_SCHEMA_CHARACTERS = 256 << 10;
    private static final int MAX_SUBJECT_CHARACTERS = 500;

    private final Journal journal;
    /** Read at first use, and again after a write whose fate is unknown. */
    private @Nullable Subjects subjects;

    public EmbeddedRegistry(Journal journal) {
        this.journal = journal;
    }

    @Override
    public synchronized Reply call(String method, String target, @Nullable JsonNode body) {
        try {
            if (subjects == null) {
                subjects = new Subjects(journal);
            }
            return new Reply(200, new Call(subjects, target, body == null ? JSON.objectNode() : body).answer(method));
        } catch (Refusal refusal) {
            return refusal.reply();
        } catch (SchemaException e) {
            return new Refusal(42201, "Invalid schema: " + e.getMessage()).reply();
        } catch (SqlException e) {
            if (e.code() == ErrorCode.INVALID_SCHEMA) {
                return new Refusal(42201, "Invalid schema: " + e.getMessage()).reply();
            }
            subjects = null;
            return new Refusal(50001, String.valueOf(e.getMessage())).reply();
        }
    }

    private static final class Call {
        private final Subjects subjects;
        private final JsonNode body;
        private final List<String> path;
        private final List<String> query;
        private final boolean withDeleted;

        Call(Subjects subjects, String target, JsonNode body) {
            this.subjects = subjects;
            this.body = body;
            String[] halves = target.split("\\?", 2);
            path = Arrays.stream(halves[0].split("/", -1))
                    .filter(segment -> !segment.isEmpty())
                    .map(Call::decode)
                    .toList();
            query = halves.length == 1
                    ? List.of()
                    : List.of(halves[1].toLowerCase(Locale.ROOT).split("&", -1));
            withDeleted = query.contains("deleted=true");
        }

        private static String decode(String segment) {
            try {
                return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
            } catch (IllegalArgumentException e) {
                throw new Refusal(400, "The path is malformed");
            }
        }

        /** The path with * for each name or number. */
        private String route() {
            List<String> route = new ArrayList<>();
            for (String segment : path) {
                boolean variable = !route.isEmpty()
                        && Set.of("ids", "subjects", "versions", "config").contains(route.get(route.size() - 1));
                route.add(variable ? "*" : segment);
            }
            return String.join("/", route);
        }

        JsonNode answer(String method) {
            return switch (method + " " + route()) {
                case "GET " -> JSON.objectNode();
                case "GET mode" -> JSON.objectNode().put("mode", "READWRITE");
                case "GET schemas/types" ->
                    array(Arrays.stream(Language.values()).map(language -> JSON.textNode(language.name())));
                case "GET schemas" -> array(subjects.all(withDeleted).map(this::describe));
                case "GET schemas/ids/*" -> schema(id());
                case "GET schemas/ids/*/subjects" -> names(usesOf(id()));
                case "GET schemas/ids/*/versions" ->
                    array(usesOf(id())
                            .map(use -> JSON.objectNode()
                                    .put("subject", use.subject())
                                    .put("version", use.number())));
                case "GET subjects" -> names(subjects.all(withDeleted));
                case "GET subjects/*/versions" ->
                    numbers(versions(path.get(1), withDeleted).stream().map(Version::number));
                case "GET subjects/*/versions/*" -> describe(version(1, withDeleted));
                case "GET subjects/*/versions/*/referencedby" ->
                    numbers(subjects.referrers(version(1, false)).map(Version::id));
                case "POST subjects/*" -> describe(lookUp(path.get(1)));
                case "POST subjects/*/versions" ->
                    JSON.objectNode().put("id", register(path.get(1)).id());
                case "POST compatibility/subjects/*/versions" -> verdict(subjects.versions(path.get(2), false));
                case "POST compatibility/subjects/*/versions/*" -> verdict(List.of(version(2, false)));
                case "DELETE subjects/*" -> numbers(delete(versions(path.get(1), true), 40404, 40405));
                case "DELETE subjects/*/versions/*" ->
                    numbers(delete(List.of(version(1, true)), 40406, 40407)).path(0);
                case "GET config", "GET config/*" -> JSON.objectNode().put("compatibilityLevel", level().name());
                case "PUT config", "PUT config/*" -> setLevel(askedLevel());
                case "DELETE config", "DELETE config/*" -> setLevel(null);
                default ->
                    throw new Refusal(
                            path.indexOf("guids") == 1 ? 40403 : 404, "The embedded registry does not have this");
            };
        }

        private static ArrayNode array(Stream<? extends JsonNode> items) {
            return JSON.arrayNode().addAll(items.toList());
        }

        private static ArrayNode numbers(Stream<Integer> numbers) {
            return array(numbers.map(JSON::numberNode));
        }

        private static ArrayNode names(Stream<Version> versions) {
            return array(versions.map(Version::subject).distinct().map(JSON::textNode));
        }

        private int id() {
            if (!path.get(2).matches("\\d{1,10}") || Long.parseLong(path.get(2)) > Integer.MAX_VALUE) {
                throw new Refusal(40403, "Schema not found");
            }
            return Integer.parseInt(path.get(2));
        }

        private Stream<Version> usesOf(int id) {
            subjects.json(id);
            return subjects.all(withDeleted).filter(version -> version.id() == id);
        }

        /** Clients that have no parser of .proto text ask for a descriptor. */
        private ObjectNode schema(int id) {
            ObjectNode schema = subjects.json(id);
            return query.contains("format=serialized")
                            && schema.path("schemaType").asText().equals(Language.PROTOBUF.name())
                    ? schema.put(
                            "schema",
                            Base64.getEncoder()
                                    .encodeToString(ProtoFiles.parse(subjects.resolve(schema))
                                            .toProto()
                                            .toByteArray()))
                    : schema;
        }

        private ObjectNode describe(Version version) {
            return JSON.objectNode()
                    .put("subject", version.subject())
                    .put("version", version.number())
                    .put("id", version.id())
                    .setAll(schema(version.id()));
        }

        private List<Version> versions(String subject, boolean deletedToo) {
            List<Version> versions = subjects.versions(subject, deletedToo);
            if (versions.isEmpty()) {
                throw new Refusal(40401, "Subject '" + subject + "' not found");
            }
            return versions;
        }

        private Version version(int subjectAt, boolean deletedToo) {
            String asked = path.get(subjectAt + 2);
            boolean latest = asked.equals("latest") || asked.equals("-1");
            if (!latest && !asked.matches("[1-9]\\d{0,8}")) {
                throw new Refusal(42202, "A version is a positive number or 'latest'");
            }
            return versions(path.get(subjectAt), latest ? withDeleted : deletedToo).stream()
                    .filter(version -> latest || version.number() == Integer.parseInt(asked))
                    .reduce((older, newer) -> newer)
                    .orElseThrow(() -> new Refusal(40402, "Version " + asked + " not found"));
        }

        private SchemaText given() {
            if (!body.path("schema").isTextual() || body.path("schema").asText().length() > MAX_SCHEMA_CHARACTERS) {
                throw new SchemaException(
                        "'schema' must be a string of at most " + MAX_SCHEMA_CHARACTERS + " characters");
            }
            SchemaText schema = subjects.resolve(body);
            if (schema.language() == Language.PROTOBUF) {
                ProtoFiles.parse(schema); // It need not have a message.
            } else {
                schema.shape(null);
            }
            return schema;
        }

        private Version lookUp(String subject) {
            versions(subject, withDeleted);
            return subjects.find(subject, given(), withDeleted)
                    .orElseThrow(() -> new Refusal(40403, "Schema not found"));
        }

        private Version register(String subject) {
            if (subject.length() > MAX_SUBJECT_CHARACTERS || subject.chars().anyMatch(Character::isISOControl)) {
                throw new Refusal(
                        42208,
                        "A subject has at most " + MAX_SUBJECT_CHARACTERS + " characters, and no control characters");
            }
            SchemaText schema = given();
            return subjects.find(subject, schema, false).orElseGet(() -> {
                problem(subject, schema, subjects.versions(subject, false)).ifPresent(problem -> {
                    throw new Refusal(409, problem);
                });
                return subjects.add(subject, schema);
            });
        }

        private Optional<String> problem(String subject, SchemaText schema, List<Version> earlier) {
            return subjects.levelInForce(subject)
                    .problem(
                            schema,
                            earlier.stream()
                                    .map(version -> subjects.resolve(subjects.json(version.id())))
                                    .toList());
        }

        private JsonNode verdict(List<Version> earlier) {
            Optional<String> problem = problem(path.get(2), given(), earlier);
            return JSON.objectNode()
                    .put("is_compatible", problem.isEmpty())
                    .set("messages", array(problem.stream().map(JSON::textNode)));
        }

        private Stream<Integer> delete(List<Version> versions, int alreadyDeleted, int notYetDeleted) {
            boolean permanent = query.contains("permanent=true");
            List<Version> doomed = versions.stream()
                    .filter(version -> version.deleted() == permanent)
                    .toList();
            if (permanent ? doomed.size() < versions.size() : doomed.isEmpty()) {
                throw permanent
                        ? new Refusal(notYetDeleted, "It must first be deleted without permanent=true")
                        : new Refusal(alreadyDeleted, "It was already deleted");
            }
            subjects.delete(path.get(1), doomed, permanent);
            return doomed.stream().map(Version::number);
        }

        private String configured() {
            return path.size() > 1 ? path.get(1) : "";
        }

        private Compatibility level() {
            return path.size() == 1 || query.contains("defaulttoglobal=true")
                    ? subjects.levelInForce(configured())
                    : subjects.level(configured())
                            .orElseThrow(() -> new Refusal(40408, "The subject has no compatibility level of its own"));
        }

        private Compatibility askedLevel() {
            return Arrays.stream(Compatibility.values())
                    .filter(level -> level.name()
                            .equalsIgnoreCase(body.path("compatibility").asText()))
                    .findFirst()
                    .orElseThrow(() -> new Refusal(42203, "The levels are " + Arrays.toString(Compatibility.values())));
        }

        private JsonNode setLevel(@Nullable Compatibility level) {
            subjects.setLevel(configured(), level);
            return JSON.objectNode()
                    .put("compatibility", subjects.levelInForce(configured()).name());
        }
    }
}
