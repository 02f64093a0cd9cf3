package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.IN_USE;
import static io.millrace.sql.error.ErrorCode.WRONG_KIND;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Plans DROP STREAM, DROP TABLE, TERMINATE, PAUSE and RESUME. */
final class Removals {
    private static final String PUSH_QUERY_PREFIX = "TRANSIENT_";

    private final Context context;
    private final Catalog catalog;

    Removals(Context context) {
        this.context = context;
        this.catalog = context.catalog();
    }

    Action drop(Statement.DropSource statement) {
        String name = statement.name().name();
        String commandId = Context.word(statement.kind()) + "/" + name + "/drop";
        if (statement.ifExists() && catalog.source(name).isEmpty()) {
            return Commands.of(List.of(), commandId, "Source `" + name + "` does not exist.", statement);
        }
        Source source = context.require(statement.name(), statement.kind());
        Span span = statement.name().span();
        requireUnused(source, span);
        Views.requireUnused(source.describe(), statement.name(), catalog);
        if (statement.deleteTopic()) {
            context.requireWritable(source, span);
            requireOwnTopic(source, span);
        }
        List<CatalogChange> changes = new ArrayList<>();
        for (PersistentQuery query : catalog.allQueries()) {
            if (query.sink().equals(name)) {
                changes.add(new CatalogChange.StopQuery(query.id()));
            }
        }
        changes.add(new CatalogChange.DropSource(name));
        boolean deletes = statement.deleteTopic()
                && context.topics().describe(source.topic()).isPresent();
        return new Action.ChangeCatalog(
                List.copyOf(changes),
                List.of(),
                deletes ? List.of(source.topic()) : List.of(),
                commandId,
                "Source `" + name + "` (topic: " + source.topic() + ") was dropped.",
                SqlPrinter.print(statement));
    }

    Action control(Statement.ControlQuery statement) {
        Identifier id = statement.queryId();
        if (id == null) {
            return control(
                    catalog.queries().stream().filter(PersistentQuery::writes).toList(), "ALL", statement);
        }
        if (id.name().toUpperCase(Locale.ROOT).startsWith(PUSH_QUERY_PREFIX)) {
            if (statement.action() != Statement.ControlQuery.Action.TERMINATE) {
                throw SqlException.at(id.span(), WRONG_KIND)
                        .because("%s takes only persistent queries", statement.action());
            }
            return new Action.StopPushQuery(id.name());
        }
        PersistentQuery query = catalog.requireQuery(id);
        if (!query.writes()) {
            throw SqlException.at(id.span(), IN_USE)
                    .because("query %s keeps SOURCE TABLE %s readable", query.id(), query.sink())
                    .hint("It stops when the table is dropped.");
        }
        return control(List.of(query), query.id(), statement);
    }

    private static Action control(List<PersistentQuery> queries, String subject, Statement.ControlQuery statement) {
        List<CatalogChange> changes = queries.stream()
                .<CatalogChange>map(query -> switch (statement.action()) {
                    case TERMINATE -> new CatalogChange.StopQuery(query.id());
                    case PAUSE -> new CatalogChange.PauseQuery(query.id(), true);
                    case RESUME -> new CatalogChange.PauseQuery(query.id(), false);
                })
                .toList();
        String verb = statement.action().name().toLowerCase(Locale.ROOT);
        return Commands.of(changes, verb + "/" + subject + "/execute", "Query " + verb + "d.", statement);
    }

    private void requireUnused(Source source, Span span) {
        List<String> inserts = Stream.concat(
                        catalog.readers(source.name()).stream(), catalog.writers(source.name()).stream())
                .filter(query -> query.kind() == PersistentQuery.Kind.INSERT)
                .map(PersistentQuery::id)
                .distinct()
                .toList();
        if (!inserts.isEmpty()) {
            throw SqlException.at(span, IN_USE)
                    .because("%s is read or written by %s", source.describe(), String.join(", ", inserts))
                    .hint("Use TERMINATE first.");
        }
        List<String> dependents = catalog.dependents(source.name());
        if (!dependents.isEmpty()) {
            throw SqlException.at(span, IN_USE)
                    .because("%s is read by the queries of %s", source.describe(), String.join(", ", dependents))
                    .hint("Drop those first.");
        }
    }

    private void requireOwnTopic(Source source, Span span) {
        for (Source other : catalog.sources()) {
            if (other.topic().equals(source.topic()) && !other.name().equals(source.name())) {
                throw SqlException.at(span, IN_USE)
                        .because("topic %s cannot be deleted, because %s uses it too", source.topic(), other.describe())
                        .hint("Leave out DELETE TOPIC, or drop %s first.", other.name());
            }
        }
    }
}
