package io.millrace.planner;

import io.millrace.planner.Action.ListCatalog.Entry;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.plan.Parts;
import io.millrace.planner.settings.Setting;
import io.millrace.sql.Identifiers;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The statements that would recreate a catalog, each after those that it needs. */
final class CatalogScript {
    private final Context context;
    private final Catalog catalog;
    private final List<Entry> entries = new ArrayList<>();
    private final Set<String> functionsSeen = new HashSet<>();
    private final Set<String> relationsSeen = new HashSet<>();
    private Map<String, String> settings = Map.of();

    private CatalogScript(Context context) {
        this.context = context;
        this.catalog = context.catalog();
    }

    static List<Entry> of(Context context) {
        CatalogScript script = new CatalogScript(context);
        script.addAll();
        return List.copyOf(script.entries);
    }

    private void addAll() {
        catalog.types()
                .forEach((name, type) -> add("CREATE TYPE " + SqlPrinter.identifier(name) + " AS " + type + ";"));
        catalog.routines().keySet().forEach(this::addFunction);
        catalog.sources().stream()
                .filter(source -> creator(source).isEmpty())
                .forEach(source -> addRelation(source.name()));
        catalog.views().forEach(view -> addRelation(view.name()));
        catalog.sources().forEach(source -> addRelation(source.name()));
        // Last, so that the readers of a stream are running before anything is inserted into it.
        for (PersistentQuery query : catalog.queries()) {
            if (query.kind() == PersistentQuery.Kind.INSERT) {
                addQuery(query);
            }
        }
        use(Map.of());
    }

    private void addFunction(String name) {
        if (catalog.routines().containsKey(name) && functionsSeen.add(name)) {
            Statement statement = Definitions.parse(catalog.routines().get(name).sql());
            Parts.of(statement, Expression.Call.class)
                    .forEach(call -> addFunction(call.name().name().toUpperCase(Locale.ROOT)));
            addChecked(
                    statement,
                    () -> Routines.create(
                            (Statement.CreateFunction) Definitions.withFlags(statement, true, false), context));
        }
    }

    private void addRelation(String name) {
        if (!relationsSeen.add(name)) {
            return;
        }
        catalog.view(name).ifPresent(view -> {
            view.uses().forEach(this::addRelation);
            addChecked(view.statement(), () -> context.queries().view(view.statement()));
        });
        catalog.source(name)
                .ifPresent(source -> creator(source).ifPresentOrElse(this::addQuery, () -> {
                    // A server makes the processing log's stream by itself.
                    boolean mayExist = context.settings()
                            .get(Setting.LOG_STREAM)
                            .filter(log -> Identifiers.fold(log).equals(name))
                            .isPresent();
                    use(Map.of());
                    add(SqlPrinter.print(Definitions.withFlags(Definitions.declaration(source), false, mayExist)));
                }));
    }

    private Optional<PersistentQuery> creator(Source source) {
        return catalog.writers(source.name()).stream()
                .filter(query -> query.kind() == PersistentQuery.Kind.CREATE_AS)
                .findFirst();
    }

    private void addQuery(PersistentQuery query) {
        Statement statement = Definitions.parse(query.sql());
        query.sources().forEach(this::addRelation);
        Parts.of(statement, Relation.Named.class).stream()
                .flatMap(relation -> catalog.view(relation.name().name()).stream())
                .filter(view -> !view.uses().contains(query.sink())) // Then the name is that of a common table.
                .forEach(view -> addRelation(view.name()));
        use(query.settings());
        entries.add(new Entry(Definitions.plain(statement), drift(query, statement)));
    }

    /** A query keeps the sources, views and functions as they were, so its text may have come to mean something else. */
    private @Nullable String drift(PersistentQuery query, Statement statement) {
        Source sink = catalog.source(query.sink()).orElseThrow();
        try {
            Context own =
                    new Context(catalog, context.topics(), context.settings().with(query.settings()));
            List<SourceColumn> columns = PersistentQueries.columns(
                    statement instanceof Statement.CreateAsSelect create
                            ? own.with(WithClause.of(create)).queries().persistent(create.query(), create.kind())
                            : own.with(WithClause.of((Statement.InsertSelect) statement))
                                    .queries()
                                    .persistent(((Statement.InsertSelect) statement).query(), sink.kind()));
            return columns.size() == sink.columns().size()
                    ? null
                    : "query " + query.id() + " would now give other columns than " + sink.describe() + " has";
        } catch (SqlException e) {
            return "query " + query.id() + " can no longer be created as it was written: " + e.getMessage();
        }
    }

    private void addChecked(Statement statement, Runnable planning) {
        String warning = null;
        try {
            planning.run();
        } catch (SqlException e) {
            warning = "a view or function can no longer be created as it was written: " + e.getMessage();
        }
        entries.add(new Entry(Definitions.plain(statement), warning));
    }

    private void use(Map<String, String> wanted) {
        settings.keySet().stream()
                .filter(name -> !wanted.containsKey(name))
                .sorted()
                .forEach(name -> add("UNSET " + SqlPrinter.string(name) + ";"));
        new TreeMap<>(wanted).forEach((name, value) -> {
            if (!value.equals(settings.get(name))) {
                add("SET " + SqlPrinter.string(name) + " = " + SqlPrinter.string(value) + ";");
            }
        });
        settings = wanted;
    }

    private void add(String sql) {
        entries.add(new Entry(sql, null));
    }
}
