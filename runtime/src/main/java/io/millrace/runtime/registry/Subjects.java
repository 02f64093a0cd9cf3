package io.millrace.runtime.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the embedded registry holds, as the entries of its journal. Not thread-safe.
 *
 * <pre>
 * v1/schema/ID        the schema in the API's JSON. Never removed, so records stay readable and ids are not reused
 * v1/subject/SUBJECT  {"1": {"id": 7, "deleted": false}, ...}
 * v1/level/SUBJECT    the compatibility level; the registry's own has no subject
 * </pre>
 */
final class Subjects {
    private static final String SCHEMA = "v1/schema/";
    private static final String SUBJECT = "v1/subject/";
    private static final String LEVEL = "v1/level/";

    record Version(String subject, int number, int id, boolean deleted) {}

    private final Journal journal;
    private final NavigableMap<String, JsonNode> entries;
    /** By the canonical form of their schemas. */
    private final Map<SchemaText, Integer> ids = new HashMap<>();

    private int lastId;

    Subjects(Journal journal) {
        this.journal = journal;
        entries = new TreeMap<>(journal.read());
        if (!entries.keySet().stream().allMatch(key -> key.startsWith("v1/"))) {
            throw new Refusal(50001, "The schemas were stored by a newer version of Millrace");
        }
        for (String name : named(SCHEMA).toList()) {
            int id = Integer.parseInt(name);
            ids.put(identity(json(id)), id);
            lastId = Math.max(lastId, id);
        }
    }

    private Stream<String> named(String prefix) {
        return entries.tailMap(prefix).keySet().stream()
                .takeWhile(key -> key.startsWith(prefix))
                .map(key -> key.substring(prefix.length()));
    }

    private void put(String key, @Nullable JsonNode value) {
        journal.write(key, value);
        entries.compute(key, (same, old) -> value);
    }

    Stream<Version> all(boolean withDeleted) {
        return named(SUBJECT).flatMap(subject -> versions(subject, withDeleted).stream());
    }

    /** Oldest first. */
    List<Version> versions(String subject, boolean withDeleted) {
        return Stream.ofNullable(entries.get(SUBJECT + subject))
                .flatMap(JsonNode::propertyStream)
                .map(entry -> new Version(
                        subject,
                        Integer.parseInt(entry.getKey()),
                        entry.getValue().path("id").asInt(),
                        entry.getValue().path("deleted").asBoolean()))
                .filter(version -> withDeleted || !version.deleted)
                .toList();
    }

    private void store(String subject, List<Version> versions) {
        ObjectNode stored = JsonNodeFactory.instance.objectNode();
        versions.forEach(version -> stored.putObject(Integer.toString(version.number))
                .put("id", version.id)
                .put("deleted", version.deleted));
        put(SUBJECT + subject, versions.isEmpty() ? null : stored);
    }

    /** A copy. */
    ObjectNode json(int id) {
        JsonNode schema = entries.get(SCHEMA + id);
        if (schema == null) {
            throw new Refusal(40403, "Schema " + id + " not found");
        }
        return schema.deepCopy();
    }

    SchemaText resolve(JsonNode schema) {
        return Registry.resolve(
                schema,
                (subject, number) -> versions(subject, true).stream()
                        .filter(version -> version.number == number)
                        .map(version -> json(version.id))
                        .findFirst()
                        .orElseThrow(() -> new Refusal(
                                42201,
                                "Invalid schema: version " + number + " of subject " + subject + " does not exist")));
    }

    /** Equal for schemas that differ only in layout. References count by name, as they may since have been removed. */
    private static SchemaText identity(JsonNode schema) {
        SchemaText alone =
                Registry.resolve(schema.<ObjectNode>deepCopy().without("references"), (subject, number) -> schema);
        return new SchemaText(alone.language(), Compatibility.canonical(alone) + schema.path("references"), List.of());
    }

    Optional<Version> find(String subject, SchemaText schema, boolean withDeleted) {
        int id = ids.getOrDefault(identity(Registry.body(schema)), Registered.NO_ID);
        return versions(subject, withDeleted).stream()
                .filter(version -> version.id == id)
                .reduce((older, newer) -> newer);
    }

    Version add(String subject, SchemaText schema) {
        ObjectNode json = Registry.body(schema);
        SchemaText identity = identity(json);
        Integer id = ids.get(identity);
        if (id == null) {
            id = ++lastId;
            put(SCHEMA + id, json);
            ids.put(identity, id);
        }
        List<Version> versions = new ArrayList<>(versions(subject, true));
        Version added =
                new Version(subject, versions.isEmpty() ? 1 : versions.get(versions.size() - 1).number + 1, id, false);
        versions.add(added);
        store(subject, versions);
        return added;
    }

    /** The versions whose schemas refer to this one. */
    Stream<Version> referrers(Version referred) {
        return all(false)
                .filter(version -> json(version.id)
                        .path("references")
                        .valueStream()
                        .anyMatch(
                                reference -> reference.path("subject").asText().equals(referred.subject)
                                        && reference.path("version").asInt() == referred.number));
    }

    void delete(String subject, List<Version> doomed, boolean permanent) {
        if (doomed.stream().flatMap(this::referrers).anyMatch(referrer -> !doomed.contains(referrer))) {
            throw new Refusal(42206, "Another schema refers to subject " + subject);
        }
        store(
                subject,
                versions(subject, true).stream()
                        .filter(version -> !(permanent && doomed.contains(version)))
                        .map(version -> doomed.contains(version)
                                ? new Version(subject, version.number, version.id, true)
                                : version)
                        .toList());
    }

    /** The subject's own, or with an empty name the registry's. */
    Optional<Compatibility> level(String subject) {
        return Optional.ofNullable(entries.get(LEVEL + subject)).map(level -> Compatibility.valueOf(level.asText()));
    }

    Compatibility levelInForce(String subject) {
        return level(subject).or(() -> level("")).orElse(Compatibility.BACKWARD);
    }

    void setLevel(String subject, @Nullable Compatibility level) {
        put(LEVEL + subject, level == null ? null : JsonNodeFactory.instance.textNode(level.name()));
    }
}
