package io.millrace.runtime.registry;

import io.millrace.planner.Action;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.schema.Schemas;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The registry as the planner sees it. Planning changes nothing, so schemas that a plan needs are only checked and
 * noted; {@link #settle} registers them. Used by one thread.
 */
public final class SchemaView implements Schemas {
    private final Registry registry;
    /** By subject: what it holds, or would hold after the statements that have been tried. */
    private final Map<String, Optional<Registered>> latest = new HashMap<>();

    private final Map<String, SchemaText> unregistered = new LinkedHashMap<>();
    /** A registry with replicas may not know at once what it has just been given. */
    private final Map<Map.Entry<String, SchemaText>, Integer> ids = new HashMap<>();

    private final Set<String> deleted = new HashSet<>();

    public SchemaView(Registry registry) {
        this.registry = registry;
    }

    /** Plans, and if the plan is to be acted on and lacks ids, registers its schemas and plans again. */
    public <T> T settle(Supplier<T> planner, Predicate<T> acts) {
        T plan = planner.get();
        if (unregistered.isEmpty() || !acts.test(plan)) {
            return plan;
        }
        Map<String, SchemaText> schemas = new LinkedHashMap<>(unregistered);
        unregistered.clear();
        latest.clear();
        schemas.forEach((subject, schema) -> ids.put(Map.entry(subject, schema), registry.register(subject, schema)));
        return settle(planner, acts);
    }

    /** As {@link #settle}, for a statement. */
    public Action plan(Supplier<Action> planner) {
        return settle(
                planner,
                action -> action instanceof Action.ChangeCatalog
                        || action instanceof Action.InsertRow
                        || action instanceof Action.ChangeRows);
    }

    /** From now on, answers as if the subject had been deleted. */
    public void imagineDeleted(String subject) {
        deleted.add(subject);
        latest.put(subject, Optional.empty());
    }

    /** The subjects that go with the topics which a change deletes. The catalog is the one before it. */
    public static List<String> doomed(Action.ChangeCatalog change, Catalog catalog) {
        return change.topicsToDelete().stream()
                .flatMap(topic -> catalog.sources().stream()
                        .filter(source -> source.topic().equals(topic)))
                .flatMap(source -> source.subjects().stream())
                .toList();
    }

    @Override
    public Optional<Registered> latest(String subject) {
        return latest.computeIfAbsent(subject, registry::latest);
    }

    @Override
    public Optional<Registered> byId(int id) {
        return registry.byId(id);
    }

    @Override
    public int idOf(String subject, SchemaText schema) {
        Optional<Integer> id = deleted.contains(subject)
                ? Optional.empty()
                : Optional.ofNullable(ids.get(Map.entry(subject, schema))).or(() -> registry.lookUp(subject, schema));
        if (id.isEmpty()) {
            if (!deleted.contains(subject)) {
                registry.requireCompatible(subject, schema);
            }
            unregistered.put(subject, schema);
            latest.put(subject, Optional.of(new Registered(Registered.NO_ID, schema)));
        }
        return id.orElse(Registered.NO_ID);
    }
}
