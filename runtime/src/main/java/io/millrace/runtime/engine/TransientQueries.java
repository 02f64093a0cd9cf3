package io.millrace.runtime.engine;

import io.millrace.planner.Action;
import io.millrace.planner.Action.RunQuery;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.command.CommandLog;
import io.millrace.runtime.node.TaskRuntime;
import io.millrace.runtime.read.PullProgram;
import io.millrace.runtime.read.ReadPolicy;
import io.millrace.runtime.read.SystemTable;
import io.millrace.runtime.row.Row;
import io.millrace.sql.Limit;
import io.millrace.sql.Parameters;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Opens this node's push and pull queries, and keeps track of those that read topics. Thread-safe. */
public final class TransientQueries {
    private final CommandLog log;
    private final Topics topics;
    private final CatalogWriter writer;
    private final TaskRuntime runtime;
    private final PlanCache plans = new PlanCache();
    private final Map<String, SystemTable> systemTables = new ConcurrentHashMap<>();
    private final Semaphore pushRoom = new Semaphore(Limit.PUSH_QUERIES.get());
    private final Semaphore pullRoom = new Semaphore(Limit.PULL_QUERIES.get());
    private final ConcurrentMap<String, TransientQuery> open =
            new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);

    TransientQueries(CommandLog log, Topics topics, CatalogWriter writer, TaskRuntime runtime) {
        this.log = log;
        this.topics = topics;
        this.writer = writer;
        this.runtime = runtime;

        offer(runtime.reads().running());
    }

    /** Null unless it is a pull query whose plan is at hand. Does not block. */
    public @Nullable TransientQuery openIfCached(QueryRequest request) {
        PlanCache.Bound known = plans.find(request, log.state().offset());
        return known == null ? null : pull(request, request.sql(), known.plan(), known.arguments());
    }

    Description describe(QueryRequest request) {
        RunQuery action = plan(request.parse(false), request, log.state());
        Parameters.Usage usage = Parameters.Usage.in(request.sql());
        List<SqlType> types = PullPlan.typesOf(PullPlan.parametersOf(action), usage.highest(), request.values());
        usage.rowCounts().forEach(number -> types.set(number - 1, SqlType.BIGINT));
        return new Description(types, action.columns());
    }

    TransientQuery open(QueryRequest request) {
        TransientQuery cached = openIfCached(request);
        if (cached != null) {
            return cached;
        }
        ParsedStatement select = request.parse(true);
        ClusterState state = log.state();
        RunQuery action = plan(select, request, state);
        TransientPlan.Kind kind = action.plan().kind();
        if (kind == TransientPlan.Kind.PUSH || kind == TransientPlan.Kind.PRINT) {
            return follow(select, action, request.session().settings(), sink -> runtime.run(action.plan(), sink));
        }
        PullPlan plan = ready(select, action, List.of(), request, state);
        if (kind == TransientPlan.Kind.STREAM_PULL) { // Its plan knows its topics' partitions, so it is not kept.
            return follow(select, action, request.session().settings(), launcher(plan, new Row(0)));
        }
        plans.learn(request, plan, state.offset(), general -> {
            ParsedStatement unbound = general.parse(false);
            RunQuery prepared = plan(unbound, general, state);
            return ready(unbound, prepared, PullPlan.parametersOf(prepared), general, state);
        });
        return pull(request, select.text(), plan, new Row(0));
    }

    /** The rows that an UPDATE or DELETE changes, once the table reflects all earlier writes. */
    TransientQuery open(ParsedStatement statement, Action.ChangeRows change, Session session) {
        Settings current = session.settings()
                .override(Setting.PULL_WAIT_MILLIS, Long.toString(RowChanges.PATIENCE.toMillis()))
                .override(Setting.STANDBY_READS, "false");
        QueryRequest request = new QueryRequest(statement.text(), session.with(current), List.of());
        return pull(
                request,
                statement.text(),
                ready(statement, change.rows(), List.of(), request, log.state()),
                new Row(0));
    }

    private RunQuery plan(ParsedStatement select, QueryRequest request, ClusterState state) {
        return (RunQuery) Planner.plan(
                select.statement(),
                state.catalog(),
                view(state),
                request.session().settings());
    }

    private PullPlan ready(
            ParsedStatement select,
            RunQuery action,
            List<Expr.Parameter> parameters,
            QueryRequest request,
            ClusterState state) {
        List<SqlType> types = PullPlan.typesOf(
                parameters, parameters.isEmpty() ? 0 : request.values().size(), List.of());
        return new PullPlan(
                select.statement(),
                action,
                parameters,
                types,
                ReadPolicy.of(request.session().settings()),
                new PullProgram(select.text(), action.plan(), types, new Leaves(state)));
    }

    private TransientQuery pull(QueryRequest request, String sql, PullPlan plan, Row arguments) {
        if (!pullRoom.tryAcquire()) {
            throw Limit.PULL_QUERIES.reached("This node already runs %d pull queries");
        }
        return new TransientQuery(
                "query_" + System.currentTimeMillis(),
                sql,
                plan.statement(),
                plan.action(),
                request.session().settings(),
                launcher(plan, arguments),
                closed -> pullRoom.release());
    }

    private Function<RowSink, Running> launcher(PullPlan plan, Row arguments) {
        return sink -> runtime.reads().pull(plan.program(), arguments, plan.policy(), sink);
    }

    private final class Leaves implements PullProgram.Leaves {
        private final ClusterState state;

        Leaves(ClusterState state) {
            this.state = state;
        }

        @Override
        public Deployment keeper(String name) {
            Source table = state.catalog().source(name).orElseThrow();
            return TransientQueries.keeper(state, table).orElseGet(() -> startKeeper(table));
        }

        @Override
        public Supplier<List<List<@Nullable Object>>> systemTable(String name) {
            SystemTable table = Objects.requireNonNull(systemTables.get(name));
            return () -> table.rows().apply(log.state().catalog());
        }
    }

    /** Makes a system table readable on this node. */
    public void offer(SystemTable table) {
        systemTables.put(table.name(), table);
    }

    /** What a statement that may be or explain a pull query is planned against. */
    TopicView view(ClusterState state) {
        return new TopicView(
                topics,
                state,
                systemTables.values().stream().collect(Collectors.toMap(SystemTable::name, SystemTable::columns)));
    }

    /** A query that reads topics, of which a node runs only so many. */
    private TransientQuery follow(
            ParsedStatement select, RunQuery action, Settings settings, Function<RowSink, Running> launcher) {
        if (!pushRoom.tryAcquire()) {
            throw Limit.PUSH_QUERIES.reached("This node already runs %d push queries and scans of streams");
        }
        TransientQuery query = new TransientQuery(
                "transient_" + action.alias() + "_"
                        + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE),
                select.text(),
                select.statement(),
                action,
                settings,
                launcher,
                closed -> {
                    open.remove(closed.id());
                    pushRoom.release();
                });
        open.put(query.id(), query);
        return query;
    }

    private static Optional<Deployment> keeper(ClusterState state, Source table) {
        if (state.catalog().source(table.name()).filter(table::equals).isEmpty()) {
            throw changed(table);
        }
        return state.catalog()
                .servingQuery(table.name())
                .map(PersistentQuery::number)
                .map(state::deployment);
    }

    private Deployment startKeeper(Source table) {
        writer.write(state -> keeper(state, table).isPresent()
                ? Optional.empty()
                : Optional.of(Planner.startReading(table, state.catalog(), new TopicView(topics, state))));
        return keeper(log.state(), table).orElseThrow(() -> changed(table));
    }

    private static SqlException changed(Source table) {
        return SqlException.of(ErrorCode.UNAVAILABLE)
                .because("%s was dropped or changed while the query was starting", table.describe());
    }

    public List<TransientQuery> pushQueries() {
        return open.values().stream()
                .filter(query -> query.kind() == TransientPlan.Kind.PUSH)
                .toList();
    }

    public Optional<TransientQuery> find(String id) {
        return Optional.ofNullable(open.get(id));
    }

    boolean isOpen(String id) {
        return open.containsKey(id);
    }

    /** Ends a query as if it had run out of rows. Returns false if none has the id. */
    public boolean stop(String id) {
        TransientQuery query = open.get(id);
        if (query != null) {
            query.stop();
        }
        return query != null;
    }
}
