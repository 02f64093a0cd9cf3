package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.ALREADY_EXISTS;
import static io.millrace.sql.error.ErrorCode.INVALID_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static io.millrace.sql.error.ErrorCode.INVALID_WINDOW;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;
import static io.millrace.sql.error.ErrorCode.WRONG_KIND;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.analyze.AnalyzedQuery;
import io.millrace.planner.analyze.Dialect;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.plan.TimeColumn;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.rule.Optimizer;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans CREATE ... AS SELECT and INSERT INTO ... SELECT. */
final class PersistentQueries {
    private static final Pattern CHOSEN_ID =
            Pattern.compile("(?!CSAS_|CTAS_|CST_|INSERTQUERY_|TRANSIENT_)[A-Z0-9_]{1,100}");

    private final Context context;
    private final int number;

    PersistentQueries(Context context) {
        this.context = context;
        this.number = context.catalog().nextQueryNumber();
    }

    Action create(Statement.CreateAsSelect statement) {
        Identifier name = statement.name();
        Source existing = context.catalog().source(name.name()).orElse(null);
        if (existing == null) {
            return create(statement, null, null);
        }
        if (!statement.orReplace() || statement.ifNotExists()) {
            return Commands.nameTaken(existing, statement.kind(), name, statement.ifNotExists());
        }
        Replacement replacement =
                Replacement.of(existing, context.catalog(), name.span()).orElse(null);
        Settings settings = replacement == null ? context.settings() : replacement.settings(context.settings());
        return new PersistentQueries(new Context(context.catalog(), context.topics(), settings))
                .create(statement, existing, replacement);
    }

    private Action create(
            Statement.CreateAsSelect statement, @Nullable Source existing, @Nullable Replacement replacement) {
        Identifier name = statement.name();
        WithClause with = WithClause.of(statement);
        AnalyzedQuery query = context.with(with).queries().persistent(statement.query(), statement.kind());
        requireKind(statement, query);
        Source parent = query.sources().get(0);
        List<SourceColumn> columns = columns(query);
        Encoding encoding = new Encoding(with, context.settings(), parent);
        List<Column> keys = SourceColumn.withRole(columns, Role.KEY);
        boolean removesKey = keys.isEmpty() && !statement.query().partitionBy().isEmpty();
        TopicChoice topic = TopicChoice.derived(
                with, statement, parent, query.window() == null ? 0 : windowRetentionMillis(query), context);
        Source sink = new Source(
                name.name(),
                statement.kind(),
                columns,
                topic.name(),
                topic.partitions(),
                removesKey ? encoding.noKey() : encoding.keyFormat(keys, name.name(), query.derivesKey()),
                query.window(),
                encoding.valueFormat(SourceColumn.withRole(columns, Role.VALUE)),
                encoding.eventTime(columns),
                Source.Origin.DERIVED,
                "");
        context.requireWritable(sink, with.span(Name.KAFKA_TOPIC));
        sink = SchemaChoice.settle(sink, with, context.topics().schemas())
                .withHandling(new Source.Handling(with.partitioner(), Strictness.Policy.NONE, 0, with.global(sink)));
        sink = sink.withSql(SqlPrinter.print(new Statement.CreateAsSelect(
                statement.kind(),
                name,
                with.completed(sink),
                withEmit(statement.query()),
                statement.orReplace(),
                statement.ifNotExists(),
                statement.span())));
        TimeColumn time = sink.time() == null
                ? null
                : sink.time().in(query.root().traits().schema());
        Surveys surveys = new Surveys(context.with(with));
        PlanNode rows = replacement == null ? surveys.persistent(query.root()) : replacement.surveyed(query.root());
        rows = with.has(Name.VALUE_SCHEMA_ID) ? rows : SchemaChoice.asWritten(rows, sink);
        Sink root = new Sink(rows, sink.topic(), sink.partitions(), sink.layout(), time, surveys.hashToWrite(sink));
        String id = (sink.isTable() ? "CTAS_" : "CSAS_") + sink.name().toUpperCase(Locale.ROOT) + "_" + number;
        PersistentQuery started = persistent(id, PersistentQuery.Kind.CREATE_AS, sink.sql(), with, query, sink, root);
        if (existing != null) {
            Replacement.requireCompatible(existing, sink, name.span());
        }
        requireNoCycle(query, sink, name.span());
        if (replacement != null) {
            StagedPlan plan = replacement.check(started.plan(), started.sources(), Dialect.of(context.settings()));
            started = started.inPlaceOf(replacement.running(), plan);
        }
        return command(Commands.put(sink, context.catalog()), started, sink, topic.toCreate());
    }

    /** Goes by topics, since several streams and tables can share one. */
    private void requireNoCycle(AnalyzedQuery query, Source sink, Span span) {
        Catalog catalog = context.catalog();
        Map<String, List<Source>> byTopic = catalog.sources().stream().collect(Collectors.groupingBy(Source::topic));
        Set<String> downstream = new HashSet<>(Set.of(sink.topic()));
        Deque<String> pending = new ArrayDeque<>(downstream);
        while (!pending.isEmpty()) {
            byTopic.getOrDefault(pending.remove(), List.of()).stream()
                    .flatMap(source -> catalog.dependents(source.name()).stream())
                    .map(name -> catalog.source(name).orElseThrow().topic())
                    .filter(downstream::add)
                    .forEach(pending::add);
        }
        for (Source source : query.sources()) {
            if (downstream.contains(source.topic())) {
                throw SqlException.at(span, INVALID_QUERY)
                        .because(
                                "the query would read its own output through %s, on topic %s",
                                source.describe(), source.topic())
                        .hint("Rows could go round for ever. Write to a topic that does not lead back to the query.");
            }
        }
    }

    Action insert(Statement.InsertSelect statement) {
        Source target = context.catalog().require(statement.target());
        Span span = statement.target().span();
        if (target.isTable()) {
            throw SqlException.at(span, WRONG_KIND)
                    .because("a query can only insert into a stream, and %s is a table", target.name());
        }
        context.requireWritable(target, span);
        target.requireWritableFormats(span);
        target = SchemaChoice.writable(target, context.topics().schemas());
        if (target.columns().stream().anyMatch(SourceColumn::isHeader)) {
            throw SqlException.at(span, NOT_SUPPORTED)
                    .because("a query cannot insert into %s, because it has header columns", target.describe());
        }
        WithClause with = WithClause.of(statement);
        String id = insertId(with);
        AnalyzedQuery query = context.with(with).queries().persistent(statement.query(), SourceKind.STREAM);
        if (query.root().traits().table()) {
            throw SqlException.at(statement.query().span(), WRONG_KIND)
                    .because("the result of this query is a table, so it cannot be inserted into a stream");
        }
        Project rows = fitted(query, target, statement.query().span());
        requireNoCycle(query, target, span);
        Surveys surveys = new Surveys(context.with(with));
        Sink root = new Sink(
                surveys.persistent(rows),
                target.topic(),
                context.topicOf(target).partitions(),
                target.layout(),
                null,
                surveys.hashToWrite(target));
        String sql = SqlPrinter.print(new Statement.InsertSelect(
                statement.target(), statement.properties(), withEmit(statement.query()), statement.span()));
        return command(
                List.of(),
                persistent(id, PersistentQuery.Kind.INSERT, sql, with, query, target, root),
                target,
                List.of());
    }

    private PersistentQuery persistent(
            String id,
            PersistentQuery.Kind kind,
            String sql,
            WithClause with,
            AnalyzedQuery query,
            Source sink,
            Sink root) {
        Strictness strictness = new ErrorPolicies(context).forQuery(with, query.sources(), sink);
        boolean merges = context.settings().mergesUpdates();
        // Records that have been summed up before a repartition can no longer become dead letters after it.
        boolean keepsRecordsApart = windowRetentionMillis(query) > 0
                && strictness.byTopic().values().stream()
                        .anyMatch(policy -> policy.to(Strictness.Fault.LATE) == Strictness.Reaction.DEAD_LETTER);
        StagedPlan plan = new StagedPlan(
                Optimizer.staged(root, merges && !keepsRecordsApart).stages(), merges);
        return new PersistentQuery(
                id,
                number,
                kind,
                sql,
                query.sources().stream().map(Source::name).toList(),
                sink.name(),
                WholeRows.apply(plan, root.input())
                        .withStrictness(strictness)
                        .withIdleTimeout(context.with(with).settings().millis(Setting.IDLE_TIMEOUT)),
                context.settings().overrides());
    }

    private Action command(List<CatalogChange> before, PersistentQuery query, Source sink, List<NewTopic> topics) {
        List<CatalogChange> changes = new ArrayList<>(before);
        changes.add(new CatalogChange.StartQuery(query));
        return new Action.ChangeCatalog(
                List.copyOf(changes),
                Stream.concat(
                                topics.stream(),
                                new ErrorPolicies(context)
                                                .topicsToCreate(
                                                        query.plan().strictness(),
                                                        context.catalog()
                                                                .source(query.sources()
                                                                        .get(0))
                                                                .orElseThrow())
                                                .stream())
                        .toList(),
                List.of(),
                Commands.createId(sink),
                "Created query with ID " + query.id(),
                query.sql());
    }

    private String insertId(WithClause with) {
        Optional<String> chosen = with.text(Name.QUERY_ID).map(id -> id.toUpperCase(Locale.ROOT));
        if (chosen.isEmpty()) {
            return "INSERTQUERY_" + number;
        }
        String id = chosen.get();
        if (!CHOSEN_ID.matcher(id).matches()) {
            throw SqlException.at(with.span(Name.QUERY_ID), INVALID_NAME)
                    .because("'%s' cannot be the id of a query", id)
                    .hint("Use up to 100 letters, digits and underscores, and do not start with CSAS_, CTAS_, CST_,"
                            + " INSERTQUERY_ or TRANSIENT_.");
        }
        if (context.catalog().query(id).isPresent()) {
            throw SqlException.at(with.span(Name.QUERY_ID), ALREADY_EXISTS).because("query %s already exists", id);
        }
        return id;
    }

    /** The query's columns with the target's types, which they must have already but for the size of a decimal. */
    private Project fitted(AnalyzedQuery query, Source target, Span span) {
        Project root = query.root();
        List<SourceColumn> wanted = Stream.concat(
                        target.columns(Role.KEY).stream().map(SourceColumn::key),
                        target.columns(Role.VALUE).stream().map(SourceColumn::value))
                .toList();
        List<SourceColumn> given = columns(query);
        SqlException mismatch = SqlException.at(span, TYPE_MISMATCH)
                .because("the query gives (%s), but %s has (%s)", display(given), target.describe(), display(wanted))
                .hint("Names, order, types and keys must agree. AS renames a column, and CAST converts one.");
        if (!Objects.equals(query.window(), target.window())) {
            throw SqlException.at(span, INVALID_WINDOW)
                    .because("the query's keys do not have the same window as those of %s", target.describe());
        }
        if (given.size() != wanted.size()) {
            throw mismatch;
        }
        List<Expr> expressions = new ArrayList<>(root.expressions());
        for (int i = 0; i < wanted.size(); i++) {
            SourceColumn column = wanted.get(i);
            if (!given.get(i).name().equals(column.name()) || given.get(i).role() != column.role()) {
                throw mismatch;
            }
            int position = column.role() == Role.KEY ? i : i + expressions.size() - wanted.size();
            Expr value = expressions.get(position);
            if (!value.type().equals(column.type())) {
                if (!adapts(value, column.type())) {
                    throw mismatch;
                }
                expressions.set(position, context.expressions().coerce(value, column.type(), span));
            }
        }
        return new Project(root.input(), List.copyOf(expressions), root.names(), root.key());
    }

    private static boolean adapts(Expr value, SqlType type) {
        if (!(type instanceof SqlType.DecimalType target)) {
            return false;
        }
        return value instanceof Expr.Literal literal
                ? literal.value() instanceof Number
                : value.type() instanceof SqlType.DecimalType given
                        && given.scale() <= target.scale()
                        && given.precision() - given.scale() <= target.precision() - target.scale();
    }

    private static String display(List<SourceColumn> columns) {
        return columns.stream()
                .map(column -> column.column() + (column.role() == Role.KEY ? " KEY" : ""))
                .collect(Collectors.joining(", "));
    }

    static List<SourceColumn> columns(AnalyzedQuery query) {
        Traits traits = query.root().traits();
        List<Column> schema = traits.schema();
        int firstValue = traits.key().size();
        int keys = query.window() == null ? firstValue : firstValue - 2;
        return Stream.concat(
                        schema.subList(0, keys).stream().map(SourceColumn::key),
                        schema.subList(firstValue, schema.size()).stream().map(SourceColumn::value))
                .toList();
    }

    private static long windowRetentionMillis(AnalyzedQuery query) {
        return query.root()
                .walk()
                .mapToLong(node -> node instanceof Aggregate aggregate && aggregate.window() != null
                        ? aggregate.window().retentionMillis()
                        : 0)
                .max()
                .orElse(0);
    }

    private static void requireKind(Statement.CreateAsSelect statement, AnalyzedQuery query) {
        SourceKind result = query.root().traits().table() ? SourceKind.TABLE : SourceKind.STREAM;
        if (result != statement.kind()) {
            throw SqlException.at(statement.name().span(), WRONG_KIND)
                    .because(
                            "the result of this query is a %s, not a %s",
                            Context.word(result), Context.word(statement.kind()))
                    .hint(
                            "Write CREATE %s. A query gives a table when it aggregates, ranks, or reads only tables.",
                            result);
        }
    }

    static Query withEmit(Query query) {
        return query.emit() == null ? query.withEmit(Query.Emit.CHANGES) : query;
    }
}
