package io.millrace.planner.catalog;

import static io.millrace.sql.error.ErrorCode.QUERY_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.SOURCE_NOT_FOUND;

import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Routine;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.error.Suggestions;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Everything that statements have created. Immutable, so a script can be tried on it without effect. */
public final class Catalog {
    public static final Catalog EMPTY = new Catalog(
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            /* lastQueryNumber= */ 0);

    private final SortedMap<String, Source> sources;
    private final SortedMap<String, PersistentQuery> queries;
    private final SortedMap<String, SqlType> types;
    private final SortedMap<String, View> views;
    private final SortedMap<String, Routine> routines;
    private final int lastQueryNumber;

    private Catalog(
            SortedMap<String, Source> sources,
            SortedMap<String, PersistentQuery> queries,
            SortedMap<String, SqlType> types,
            SortedMap<String, View> views,
            SortedMap<String, Routine> routines,
            int lastQueryNumber) {
        this.routines = routines;
        this.sources = sources;
        this.queries = queries;
        this.types = types;
        this.views = views;
        this.lastQueryNumber = lastQueryNumber;
    }

    public Catalog apply(List<CatalogChange> changes) {
        Catalog result = this;
        for (CatalogChange change : changes) {
            result = result.apply(change);
        }
        return result;
    }

    public Catalog apply(CatalogChange change) {
        return change.accept(new Applier());
    }

    public Optional<Source> source(String name) {
        return Optional.ofNullable(sources.get(name));
    }

    /** The stream or table that a statement names, or an error for the user. */
    public Source require(Identifier name) {
        if (views.containsKey(name.name())) {
            throw SqlException.at(name.span(), ErrorCode.WRONG_KIND)
                    .because("%s is a view, not a stream or table", name.name())
                    .hint("SHOW VIEWS gives its query, and DROP VIEW removes it.");
        }
        return source(name.name())
                .orElseThrow(() -> SqlException.at(name.span(), SOURCE_NOT_FOUND)
                        .because("%s does not exist", name.name())
                        .hint(
                                "%s",
                                Suggestions.closest(name.name(), sources.keySet())
                                        .map(closest -> "Did you mean " + SqlPrinter.identifier(closest) + "?")
                                        .orElse("SHOW STREAMS and SHOW TABLES list what exists.")));
    }

    /** By name. */
    public List<Source> sources() {
        return List.copyOf(sources.values());
    }

    /** By name. */
    public List<Source> sources(SourceKind kind) {
        return sources.values().stream().filter(source -> source.kind() == kind).toList();
    }

    /** Every query that runs, hidden ones too, oldest first. */
    public List<PersistentQuery> allQueries() {
        return queries.values().stream()
                .sorted(Comparator.comparingInt(PersistentQuery::number))
                .toList();
    }

    /** The queries that users see, oldest first. */
    public List<PersistentQuery> queries() {
        return allQueries().stream()
                .filter(query -> query.kind() != PersistentQuery.Kind.HIDDEN)
                .toList();
    }

    /** The query that users see under this id. An exact match wins; otherwise case is ignored. */
    public Optional<PersistentQuery> query(String id) {
        return Stream.concat(
                        queries().stream().filter(query -> query.id().equals(id)),
                        queries().stream().filter(query -> query.id().equalsIgnoreCase(id)))
                .findFirst();
    }

    /** The query that a statement names, or an error for the user. */
    public PersistentQuery requireQuery(Identifier id) {
        return query(id.name())
                .orElseThrow(() -> SqlException.at(id.span(), QUERY_NOT_FOUND)
                        .because("no persistent query has the id %s", id.name())
                        .hint("SHOW QUERIES lists them.")
                        .suggest(
                                id.name(),
                                queries().stream().map(PersistentQuery::id).toList()));
    }

    /** The queries that users see reading a stream or table. */
    public List<PersistentQuery> readers(String source) {
        return queries().stream()
                .filter(query -> query.sources().contains(source))
                .toList();
    }

    /** The queries that write to a stream or table. */
    public List<PersistentQuery> writers(String source) {
        return queries().stream()
                .filter(query -> query.writes() && query.sink().equals(source))
                .toList();
    }

    /** The other streams and tables that running queries derive from this one, and so keep it from being dropped. */
    public List<String> dependents(String source) {
        return readers(source).stream()
                .filter(PersistentQuery::writes)
                .map(PersistentQuery::sink)
                .distinct()
                .toList();
    }

    /**
     * The query whose state answers pull queries on a table: the one that computes it, unless that has stopped, holds
     * rows that it has not yet emitted, or cannot make the same rows again; else one that reads the table's topic.
     * When there is none,
     * {@code Planner.startReading} makes it.
     */
    public Optional<PersistentQuery> servingQuery(String table) {
        return queries.values().stream()
                .filter(query -> query.sink().equals(table))
                .filter(query -> !query.writes()
                        || (query.kind() == PersistentQuery.Kind.CREATE_AS
                                && !emitsFinal(query)
                                && isRepeatable(query)))
                .min(Comparator.comparing(PersistentQuery::kind));
    }

    private static boolean isRepeatable(PersistentQuery query) {
        return query.plan().lastStage().root().walk().allMatch(PlanNode::isDeterministic);
    }

    private static boolean emitsFinal(PersistentQuery query) {
        return query.plan()
                .lastStage()
                .root()
                .walk()
                .anyMatch(node -> node instanceof Aggregate aggregate
                        && aggregate.window() != null
                        && aggregate.window().emitFinal());
    }

    /** The types made by CREATE TYPE, by name. */
    public Map<String, SqlType> types() {
        return Collections.unmodifiableMap(types);
    }

    public Optional<View> view(String name) {
        return Optional.ofNullable(views.get(name));
    }

    /** By name. */
    public List<View> views() {
        return List.copyOf(views.values());
    }

    /** The functions made by CREATE FUNCTION, by name. */
    public Map<String, Routine> routines() {
        return Collections.unmodifiableMap(routines);
    }

    /** All that a statement can call. */
    public Functions functions() {
        return Functions.installed().with(routines);
    }

    public int nextQueryNumber() {
        return lastQueryNumber + 1;
    }

    private static <V> SortedMap<String, V> with(SortedMap<String, V> map, String name, V value) {
        SortedMap<String, V> copy = new TreeMap<>(map);
        copy.put(name, value);
        return copy;
    }

    private static <V> SortedMap<String, V> without(SortedMap<String, V> map, String name) {
        SortedMap<String, V> copy = new TreeMap<>(map);
        copy.remove(name);
        return copy;
    }

    private final class Applier implements CatalogChange.Visitor<Catalog> {
        @Override
        public Catalog putSource(CatalogChange.PutSource change) {
            return new Catalog(
                    with(sources, change.source().name(), change.source()),
                    queries,
                    types,
                    views,
                    routines,
                    lastQueryNumber);
        }

        @Override
        public Catalog dropSource(CatalogChange.DropSource change) {
            return new Catalog(without(sources, change.name()), queries, types, views, routines, lastQueryNumber);
        }

        @Override
        public Catalog startQuery(CatalogChange.StartQuery change) {
            PersistentQuery query = change.query();
            return new Catalog(
                    sources,
                    with(queries, query.id(), query),
                    types,
                    views,
                    routines,
                    Math.max(lastQueryNumber, query.number()));
        }

        @Override
        public Catalog stopQuery(CatalogChange.StopQuery change) {
            return new Catalog(sources, without(queries, change.id()), types, views, routines, lastQueryNumber);
        }

        @Override
        public Catalog pauseQuery(CatalogChange.PauseQuery change) {
            return Catalog.this;
        }

        @Override
        public Catalog putView(CatalogChange.PutView change) {
            return new Catalog(
                    sources,
                    queries,
                    types,
                    with(views, change.view().name(), change.view()),
                    routines,
                    lastQueryNumber);
        }

        @Override
        public Catalog dropView(CatalogChange.DropView change) {
            return new Catalog(sources, queries, types, without(views, change.name()), routines, lastQueryNumber);
        }

        @Override
        public Catalog putRoutine(CatalogChange.PutRoutine change) {
            return new Catalog(
                    sources,
                    queries,
                    types,
                    views,
                    with(routines, change.routine().name(), change.routine()),
                    lastQueryNumber);
        }

        @Override
        public Catalog dropRoutine(CatalogChange.DropRoutine change) {
            return new Catalog(sources, queries, types, views, without(routines, change.name()), lastQueryNumber);
        }

        @Override
        public Catalog putType(CatalogChange.PutType change) {
            return new Catalog(
                    sources, queries, with(types, change.name(), change.type()), views, routines, lastQueryNumber);
        }

        @Override
        public Catalog dropType(CatalogChange.DropType change) {
            return new Catalog(sources, queries, without(types, change.name()), views, routines, lastQueryNumber);
        }
    }
}
