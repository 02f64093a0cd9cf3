package io.millrace.planner;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Property;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A script that says what is to exist, and so can run any number of times, on any number of nodes. A statement does
 * nothing if the catalog holds the same definition already.
 */
public final class StandingScript {
    private static final Action UNCHANGED = new Action.Warn("It exists already, as it is defined here.");
    private static final int MAX_NAME_IN_ID = 80;

    private StandingScript() {}

    /**
     * Gives each INSERT INTO an id that stays when it is edited, and lets connectors exist already.
     *
     * @throws SqlException for a statement that would not be harmless a second time
     */
    public static List<ParsedStatement> prepare(List<ParsedStatement> script) {
        List<ParsedStatement> prepared = new ArrayList<>();
        Set<String> defined = new HashSet<>();
        Map<String, Integer> inserts = new HashMap<>();
        for (ParsedStatement parsed : script) {
            Statement statement = parsed.statement();
            if (statement instanceof Statement.InsertSelect insert
                    && !WithClause.of(insert).has(Name.QUERY_ID)) {
                String target = insert.target().name().toUpperCase(Locale.ROOT).replace('-', '_');
                String stem = "INSERT_" + target.substring(0, Math.min(MAX_NAME_IN_ID, target.length()));
                Property id = Definitions.property(Name.QUERY_ID, stem + "_" + inserts.merge(stem, 1, Integer::sum));
                List<Property> properties = Stream.concat(insert.properties().stream(), Stream.of(id))
                        .toList();
                statement = new Statement.InsertSelect(insert.target(), properties, insert.query(), insert.span());
            } else if (statement instanceof Statement.CreateConnector s) {
                statement = new Statement.CreateConnector(s.name(), s.source(), s.properties(), true, s.span());
            }
            Optional<Subject> subject = subjectOf(statement);
            if (subject.isPresent() && !defined.add(subject.get().toString())) {
                throw SqlException.at(parsed.span(), ErrorCode.DUPLICATE_NAME)
                        .because("the file defines %s twice", subject.get().name())
                        .hint("Keep only the last definition.");
            }
            if (subject.isEmpty() && !isHarmless(statement)) {
                throw SqlException.at(parsed.span(), ErrorCode.INVALID_QUERY)
                        .because("a queries file runs at every start, so it can only say what is to exist")
                        .hint(
                                "It takes CREATE, INSERT INTO ... SELECT, SET, DEFINE and ASSERT. 'millrace migrate' runs any statement once.");
            }
            prepared.add(new ParsedStatement(statement, parsed.text(), parsed.span()));
        }
        return prepared;
    }

    /** As {@link Planner#plan}, for a statement that {@link #prepare} has given. */
    public static Action plan(Statement statement, Catalog catalog, Topics topics, Settings settings) {
        try {
            if (exists(statement, new Context(catalog, topics, settings))) {
                return UNCHANGED;
            }
            return Planner.plan(statement, catalog, topics, settings);
        } catch (SqlException e) {
            if (e.code() != ErrorCode.ALREADY_EXISTS) {
                throw e;
            }
            throw SqlException.at(e.span().isKnown() ? e.span() : statement.span(), e.code())
                    .because("%s, with another definition", e.getMessage())
                    .hint(
                            statement instanceof Statement.InsertSelect
                                    ? "Start without the file and TERMINATE that query."
                                    : "Write CREATE OR REPLACE, or start without the file and drop it.");
        }
    }

    /** Streams, tables and views share their names. */
    private record Subject(String namespace, String name) {}

    private static Optional<Subject> subjectOf(Statement statement) {
        Subject subject = null;
        if (statement instanceof Statement.CreateSource s) {
            subject = new Subject("relation", s.name().name());
        } else if (statement instanceof Statement.CreateAsSelect s) {
            subject = new Subject("relation", s.name().name());
        } else if (statement instanceof Statement.CreateView s) {
            subject = new Subject("relation", s.name().name());
        } else if (statement instanceof Statement.CreateFunction s) {
            subject = new Subject("function", s.name().name().toUpperCase(Locale.ROOT));
        } else if (statement instanceof Statement.CreateType s) {
            subject = new Subject("type", s.name().name());
        } else if (statement instanceof Statement.InsertSelect s) {
            subject = new Subject(
                    "query", WithClause.of(s).text(Name.QUERY_ID).orElseThrow().toUpperCase(Locale.ROOT));
        }
        return Optional.ofNullable(subject);
    }

    private static boolean isHarmless(Statement statement) {
        return statement instanceof Statement.SetProperty
                || statement instanceof Statement.UnsetProperty
                || statement instanceof Statement.Define
                || statement instanceof Statement.Undefine
                || statement instanceof Statement.AssertTopic
                || statement instanceof Statement.AssertSchema
                || statement instanceof Statement.CreateConnector;
    }

    /** Goes by the text, since planning again could fail where nothing is to do, as for a start offset that has expired. */
    private static boolean exists(Statement statement, Context context) {
        Catalog catalog = context.catalog();
        String name = subjectOf(statement).map(Subject::name).orElse("");
        if (statement instanceof Statement.CreateType type) {
            return catalog.types().containsKey(name)
                    && catalog.types().get(name).equals(context.type(type.type()));
        } else if (statement instanceof Statement.CreateFunction) {
            return catalog.routines().containsKey(name)
                    && same(statement, catalog.routines().get(name).sql());
        } else if (statement instanceof Statement.CreateView) {
            return catalog.view(name)
                    .filter(view -> same(statement, view.sql()))
                    .isPresent();
        } else if (statement instanceof Statement.InsertSelect insert) {
            return catalog.writers(insert.target().name()).stream()
                    .filter(query -> query.kind() == PersistentQuery.Kind.INSERT)
                    .map(query -> (Statement.InsertSelect) Definitions.parse(query.sql()))
                    .anyMatch(running -> withoutId(running).equals(withoutId(insert)));
        }
        return catalog.source(name).filter(source -> defines(statement, source)).isPresent();
    }

    private static boolean defines(Statement statement, Source source) {
        if (statement instanceof Statement.CreateSource s && WithClause.of(s).agreesWith(source)) {
            Statement completed = new Statement.CreateSource(
                    s.kind(),
                    s.name(),
                    s.columns(),
                    WithClause.of(s).completed(source),
                    false,
                    false,
                    s.readOnly(),
                    s.span());
            return same(completed, source.sql()) || same(completed, Definitions.plain(Definitions.declaration(source)));
        }
        return statement instanceof Statement.CreateAsSelect s
                && WithClause.of(s).agreesWith(source)
                && same(
                        new Statement.CreateAsSelect(
                                s.kind(),
                                s.name(),
                                WithClause.of(s).completed(source),
                                PersistentQueries.withEmit(s.query()),
                                false,
                                false,
                                s.span()),
                        source.sql());
    }

    private static boolean same(Statement statement, String stored) {
        return Definitions.plain(statement).equals(Definitions.plain(Definitions.parse(stored)));
    }

    private static String withoutId(Statement.InsertSelect insert) {
        List<Property> properties = insert.properties().stream()
                .filter(property -> !property.name().name().equalsIgnoreCase(Name.QUERY_ID.name()))
                .toList();
        return SqlPrinter.print(new Statement.InsertSelect(
                insert.target(), properties, PersistentQueries.withEmit(insert.query()), Span.NONE));
    }
}
