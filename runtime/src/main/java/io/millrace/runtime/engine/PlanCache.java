package io.millrace.runtime.engine;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.Arguments;
import io.millrace.runtime.read.BoundedCache;
import io.millrace.runtime.row.Row;
import io.millrace.sql.Parameters;
import io.millrace.sql.Template;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The plans of recent pull queries on tables. One plan serves all the queries that differ only in their parameters, or
 * in the literals of a {@link Template}, as long as the values fit the types that it has for them. Any command that the
 * node applies outdates them all. Thread-safe.
 */
final class PlanCache {
    private static final int CAPACITY = 512;
    private static final int MAX_SQL_CHARS = 8 << 10;

    /** A plan with the values that it is to run with. */
    record Bound(PullPlan plan, Row arguments) {}

    /** {@code lifted} says that the values were literals, which are read more strictly than parameters. */
    private record Key(String sql, Session session, List<Class<?>> types, boolean lifted) {
        static Key of(QueryRequest request, boolean lifted) {
            List<Class<?>> types = new ArrayList<>(request.values().size());
            request.values().forEach(value -> types.add(value == null ? Void.class : value.getClass()));
            return new Key(request.sql(), request.session(), types, lifted);
        }
    }

    /** Without a plan, it says that each set of values needs its own. */
    private record Entry(long commandOffset, @Nullable PullPlan plan) {}

    private final BoundedCache<Key, Entry> entries = new BoundedCache<>(CAPACITY);

    /** Does not block. */
    @Nullable
    Bound find(QueryRequest request, long commandOffset) {
        if (request.sql().length() > MAX_SQL_CHARS) {
            return null;
        }
        QueryRequest template = lifted(request);
        Bound shared = template == null ? null : bind(template, true, commandOffset);
        return shared == null ? bind(request, false, commandOffset) : shared;
    }

    /**
     * Keeps what can be kept of a request that has just been planned.
     *
     * @param prepare plans a request without binding its values
     */
    void learn(QueryRequest request, PullPlan plan, long commandOffset, Function<QueryRequest, PullPlan> prepare) {
        if (request.sql().length() > MAX_SQL_CHARS) {
            return;
        }
        QueryRequest template = lifted(request);
        QueryRequest general = template == null ? request : template;
        Key key = Key.of(general, template != null);
        if (!general.values().isEmpty() && current(key, commandOffset) == null) {
            entries.put(key, new Entry(commandOffset, generalised(general, plan, prepare)));
        }
        if (request.values().isEmpty() && (template == null || bind(template, true, commandOffset) == null)) {
            entries.put(Key.of(request, false), new Entry(commandOffset, plan));
        }
    }

    private static @Nullable PullPlan generalised(
            QueryRequest request, PullPlan special, Function<QueryRequest, PullPlan> prepare) {
        if (!Parameters.Usage.in(request.sql()).rowCounts().isEmpty()) {
            return null;
        }
        try {
            PullPlan general = prepare.apply(request);
            return general.canReplace(special) ? general : null;
        } catch (SqlException needsTheValues) {
            return null;
        }
    }

    private static @Nullable QueryRequest lifted(QueryRequest request) {
        if (!request.values().isEmpty()) {
            return null;
        }
        Template template = Template.of(request.sql());
        return template.values().isEmpty()
                ? null
                : new QueryRequest(template.sql(), request.session(), template.values());
    }

    private @Nullable Entry current(Key key, long commandOffset) {
        Entry entry = entries.get(key);
        return entry != null && entry.commandOffset() == commandOffset ? entry : null;
    }

    private @Nullable Bound bind(QueryRequest request, boolean lifted, long commandOffset) {
        Entry entry = current(Key.of(request, lifted), commandOffset);
        PullPlan plan = entry == null ? null : entry.plan();
        if (plan == null) {
            return null;
        }
        Row arguments = new Row(plan.parameterTypes().size());
        for (Expr.Parameter parameter : plan.parameters()) {
            Object value = request.values().get(parameter.index());
            if (value != null) {
                Object fitted = lifted && !isSpeltSo(value, parameter) ? null : Arguments.fit(value, parameter);
                if (fitted == null) {
                    return null;
                }
                arguments.set(parameter.index(), parameter.type(), fitted);
            }
        }
        return new Bound(plan, arguments);
    }

    /** A string literal stands for text or a time, where a parameter's text may stand for anything. */
    private static boolean isSpeltSo(Object literal, Expr.Parameter parameter) {
        SqlType type = parameter.type();
        return !(literal instanceof String)
                || type.kind() == SqlType.Kind.STRING
                || TypeRules.isTime(type)
                || parameter.epochMillis();
    }
}
