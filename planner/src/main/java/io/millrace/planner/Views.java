package io.millrace.planner;

import io.millrace.planner.analyze.QueryAnalyzer;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.View;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans CREATE VIEW and DROP VIEW. A running query keeps the views as they were when it was created. */
final class Views {
    private Views() {}

    static Action create(Statement.CreateView statement, Context context) {
        Catalog catalog = context.catalog();
        Identifier name = statement.name();
        Optional<String> taken = catalog.source(name.name())
                .map(Source::describe)
                .or(() -> catalog.view(name.name())
                        .filter(old -> !statement.orReplace() || statement.ifNotExists())
                        .map(View::describe));
        if (taken.isPresent() && statement.ifNotExists()) {
            return new Action.Warn("Cannot add view `" + name.name() + "`: " + taken.get() + " already exists.");
        }
        taken.ifPresent(existing -> {
            throw alreadyExists(existing, name);
        });
        View view = context.queries().view(statement);
        if (view.uses().contains(view.name())) {
            throw SqlException.at(name.span(), ErrorCode.INVALID_QUERY)
                    .because("%s would read itself", view.describe());
        }
        List<CatalogChange> changes = new ArrayList<>(List.of(new CatalogChange.PutView(view)));
        QueryAnalyzer after = new Context(catalog.apply(changes), context.topics(), context.settings()).queries();
        for (View user : users(name.name(), catalog)) {
            try {
                changes.add(new CatalogChange.PutView(after.view(user.statement())));
            } catch (SqlException e) {
                throw SqlException.at(name.span(), ErrorCode.INCOMPATIBLE_REPLACEMENT)
                        .because("%s would no longer work: %s", user.describe(), e.getMessage())
                        .causedBy(e);
            }
        }
        return Commands.of(changes, "view/`" + name.name() + "`/create", "View created", statement);
    }

    static Action drop(Statement.DropView statement, Catalog catalog) {
        Identifier name = statement.name();
        String commandId = "view/" + name.name() + "/drop";
        View view = catalog.view(name.name()).orElse(null);
        if (view != null) {
            requireUnused(view.describe(), name, catalog);
            return Commands.of(
                    List.of(new CatalogChange.DropView(view.name())),
                    commandId,
                    "View `" + view.name() + "` was dropped.",
                    statement);
        }
        catalog.source(name.name()).ifPresent(source -> {
            throw SqlException.at(name.span(), ErrorCode.WRONG_KIND)
                    .because("%s is not a view", source.describe())
                    .hint("Write %s in place of VIEW.", source.kind());
        });
        if (!statement.ifExists()) {
            throw SqlException.at(name.span(), ErrorCode.SOURCE_NOT_FOUND)
                    .because("view %s does not exist", name.name())
                    .suggest(
                            name.name(),
                            catalog.views().stream().map(View::name).toList());
        }
        return Commands.of(List.of(), commandId, "View `" + name.name() + "` does not exist.", statement);
    }

    /** Views share their names with streams and tables. */
    static void requireNoView(Identifier name, Catalog catalog) {
        catalog.view(name.name()).ifPresent(view -> {
            throw alreadyExists(view.describe(), name);
        });
    }

    static void requireUnused(String description, Identifier name, Catalog catalog) {
        List<String> users =
                users(name.name(), catalog).stream().map(View::describe).toList();
        if (!users.isEmpty()) {
            throw SqlException.at(name.span(), ErrorCode.IN_USE)
                    .because("%s is read by %s", description, String.join(", ", users))
                    .hint("Use DROP VIEW first.");
        }
    }

    private static List<View> users(String name, Catalog catalog) {
        return catalog.views().stream()
                .filter(view -> view.uses().contains(name))
                .toList();
    }

    private static SqlException alreadyExists(String description, Identifier name) {
        return SqlException.at(name.span(), ErrorCode.ALREADY_EXISTS)
                .because("%s already exists", description)
                .hint("Choose another name, or drop it first.");
    }
}
