package io.millrace.runtime.engine;

import io.millrace.planner.Action.RunQuery;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.command.CommandLog;
import io.millrace.runtime.node.TaskRuntime;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;

/** Opens this node's push and pull queries, and keeps track of those that read topics. Thread-safe. */
public final class TransientQueries {
    private final CommandLog log;
    private final Topics topics;
    private final CatalogWriter writer;
    private final TaskRuntime runtime;
    private final int limit;
    private final Semaphore room;
    private final ConcurrentMap<String, TransientQuery> open =
            new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The node runs as many queries over topics as it may. */
    public static final class TooManyException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        TooManyException(int limit) {
            super("This node already runs " + limit + " push queries and scans of streams. Close some, or raise"
                    + " ksql.max.push.queries.");
        }
    }

    TransientQueries(CommandLog log, Topics topics, CatalogWriter writer, TaskRuntime runtime, int limit) {
        this.log = log;
        this.topics = topics;
        this.writer = writer;
        this.runtime = runtime;
        this.limit = limit;
        this.room = new Semaphore(limit);
    }

    TransientQuery open(ParsedStatement select, Settings settings) {
        ClusterState state = log.state();
        if (!(Planner.plan(select.statement(), state.catalog(), new TopicView(topics, state), settings)
                instanceof RunQuery action)) {
            throw new IllegalArgumentException("not a query: " + select.text());
        }
        TransientPlan plan = action.plan();
        if (plan.kind() == TransientPlan.Kind.TABLE_PULL) {
            Source table = action.sources().get(0);
            Deployment keeper = keeper(state, table).orElseGet(() -> startKeeper(table));
            return new TransientQuery(
                    "query_" + System.currentTimeMillis(),
                    select.text(),
                    action,
                    settings.overrides(),
                    sink -> runtime.read(plan, keeper, settings, sink),
                    closed -> {});
        }
        if (!room.tryAcquire()) {
            throw new TooManyException(limit);
        }
        TransientQuery query = new TransientQuery(
                "transient_" + action.alias() + "_"
                        + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE),
                select.text(),
                action,
                settings.overrides(),
                sink -> runtime.run(plan, sink),
                closed -> {
                    open.remove(closed.id());
                    room.release();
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
