package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.ALREADY_EXISTS;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;

/** Answers that several statements share, in the words that ksqlDB's clients look for. */
final class Commands {
    private Commands() {}

    /** A command that touches no topic. */
    static Action.ChangeCatalog of(List<CatalogChange> changes, String commandId, String message, Statement statement) {
        return new Action.ChangeCatalog(
                List.copyOf(changes), List.of(), List.of(), commandId, message, SqlPrinter.print(statement));
    }

    static String createId(Source source) {
        return Context.word(source.kind()) + "/`" + source.name() + "`/create";
    }

    /** A warning if the statement allows for it, else an error. */
    static Action nameTaken(Source existing, SourceKind kind, Identifier name, boolean ifNotExists) {
        if (!ifNotExists) {
            throw SqlException.at(name.span(), ALREADY_EXISTS)
                    .because("%s already exists", existing.describe())
                    .hint("Choose another name, or drop it first.");
        }
        return new Action.Warn("Cannot add " + Context.word(kind) + " `" + name.name() + "`: A "
                + Context.word(existing.kind()) + " with the same name already exists.");
    }

    /** A hidden query holds rows with the old columns, so it stops; the next pull starts another. */
    static List<CatalogChange> put(Source source, Catalog catalog) {
        List<CatalogChange> changes = new ArrayList<>();
        for (PersistentQuery query : catalog.allQueries()) {
            if (!query.writes() && query.sink().equals(source.name())) {
                changes.add(new CatalogChange.StopQuery(query.id()));
            }
        }
        changes.add(new CatalogChange.PutSource(source));
        return changes;
    }
}
