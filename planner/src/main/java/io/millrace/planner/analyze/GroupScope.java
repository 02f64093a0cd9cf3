package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.INVALID_AGGREGATE;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ResolvedAggregate;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.SqlException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What SELECT and HAVING see in an aggregating query: the grouping expressions, the window's bounds and aggregate
 * calls. It collects the calls as it meets them, so {@link #aggregate} comes last.
 */
final class GroupScope implements Scope {
    private final PlanNode input;
    private final boolean overTable;
    private final Rows rows;
    private final Dialect dialect;
    private final List<KeyPart> groups;
    private final @Nullable WindowSpec window;
    private final boolean seeded;
    private final boolean plain;
    private final Map<ResolvedAggregate, ColumnRef> calls = new LinkedHashMap<>();

    /**
     * {@code seeded} says whether a result without GROUP BY has its row before any input, and {@code plain} whether
     * ksqlDB could run the statement, so that its way with emptied groups matters.
     */
    GroupScope(
            PlanNode input,
            Rows rows,
            Dialect dialect,
            List<Expression> groupBy,
            @Nullable WindowSpec window,
            boolean seeded,
            boolean plain) {
        this.plain = plain;
        this.seeded = seeded;
        this.input = input;
        this.overTable = input.traits().table();
        this.rows = rows;
        this.dialect = dialect;
        // A window is carried by a key, so it needs one.
        this.groups = groupBy.isEmpty() && window != null
                ? List.of(new KeyPart(List.of(), Expr.Literal.of(0, SqlType.INTEGER)))
                : rows.key(groupBy, "GROUP BY");
        this.window = window;
    }

    /** The grouping columns of the aggregate's output. */
    List<KeyPart> key() {
        return IntStream.range(0, groups.size())
                .mapToObj(index -> new KeyPart(groups.get(index).spellings(), groupColumn(index)))
                .toList();
    }

    /** The start and end in the aggregate's output, or nothing if it has no window. */
    List<Expr> windowBounds() {
        return window == null
                ? List.of()
                : List.of(
                        new ColumnRef(groups.size(), SqlType.BIGINT), new ColumnRef(groups.size() + 1, SqlType.BIGINT));
    }

    Aggregate aggregate() {
        Widening widened = new Widening(input);
        List<Integer> groupBy =
                groups.stream().map(group -> widened.column(group.value())).toList();
        List<AggregateCall> placed = calls.keySet().stream()
                .map(resolved -> resolved.call()
                        .withArguments(resolved.arguments().stream()
                                .map(widened::column)
                                .toList()))
                .toList();
        Integer windowedBy =
                overTable && window != null ? Lineage.windowStart(input).orElseThrow() : null;
        return new Aggregate(
                widened.node(),
                groupBy,
                window,
                placed,
                Aggregate.Phase.WHOLE,
                dialect.dropsNullGroups(),
                empty(),
                windowedBy,
                0);
    }

    /** Only a table takes rows back. With no GROUP BY there is one result, even of no rows. */
    private Aggregate.Empty empty() {
        if (groups.isEmpty()) {
            return seeded ? Aggregate.Empty.SEEDED : Aggregate.Empty.KEPT;
        }
        return overTable && !(plain && dialect.keepsEmptiedGroups() && !calls.isEmpty())
                ? Aggregate.Empty.REMOVED
                : Aggregate.Empty.KEPT;
    }

    @Override
    public @Nullable Expr intercept(Expression expression) {
        if (expression instanceof Expression.Call call && rows.isAggregate(call)) {
            return call(call);
        }
        if (expression instanceof Expression.Column column && isWindowBound(column)) {
            return windowBound(column);
        }
        for (int index = 0; index < groups.size(); index++) {
            // A literal means itself, and functions may need to see that it is one.
            if (!(expression instanceof Expression.Literal)
                    && groups.get(index).spellings().stream().anyMatch(known -> rows.same(known, expression))) {
                return groupColumn(index);
            }
        }
        return null;
    }

    @Override
    public Expr column(Expression.Column column) {
        // An unknown name is the worse fault, so it is reported first.
        rows.scope().column(column);
        throw SqlException.at(column.span(), INVALID_AGGREGATE)
                .because("column %s has no single value in a group", SqlPrinter.print(column))
                .hint("Add it to GROUP BY, or use it inside an aggregate function such as MAX.");
    }

    @Override
    public Collection<String> columnNames() {
        return rows.scope().columnNames();
    }

    @Override
    public boolean isEpochMillis(Expression.Column column) {
        return rows.scope().isEpochMillis(column);
    }

    private Expr groupColumn(int index) {
        return new ColumnRef(index, groups.get(index).value().type());
    }

    private boolean isWindowBound(Expression.Column column) {
        return window != null
                && SystemColumns.WINDOW_BOUNDS.contains(column.name().name());
    }

    private Expr windowBound(Expression.Column column) {
        String name = column.name().name();
        if (column.source() != null) {
            rows.scope().binding(column.source());
        } else if (rows.scope().isJoin() && dialect.qualifiesWindowBoundsInJoins()) {
            throw SqlException.at(column.span(), COLUMN_NOT_FOUND)
                    .because("%s needs a qualifier in a join", name)
                    .hint(
                            "Write %s.",
                            SqlPrinter.print(rows.scope().bindings().get(0).reference(name, column.span())));
        }
        return windowBounds().get(SystemColumns.WINDOW_BOUNDS.indexOf(name));
    }

    private Expr call(Expression.Call call) {
        if (call.arguments().stream().anyMatch(rows::containsAggregate)) {
            throw SqlException.at(call.span(), INVALID_AGGREGATE).because("aggregate functions cannot be nested");
        }
        Function<Expression.Call, ResolvedAggregate> analyzer =
                written -> rows.analyzer().aggregate(written, rows.scope());
        boolean sessions = window != null && window.kind() == WindowSpec.Kind.SESSION;
        ResolvedAggregate resolved = overTable
                ? Upkeep.ofTable(call, analyzer.apply(call), dialect, analyzer)
                : sessions
                        ? Upkeep.selfContained(call, analyzer.apply(call))
                        : Upkeep.ofStream(call, analyzer.apply(call));
        AggregateCall function = resolved.call();

        if (sessions && !function.merges()) {
            throw SqlException.at(call.span(), NOT_SUPPORTED)
                    .because("%s cannot aggregate sessions, because it cannot merge two of them", function.function());
        }
        int next = groups.size() + windowBounds().size() + calls.size();
        return calls.computeIfAbsent(resolved, added -> new ColumnRef(next, function.type()));
    }
}
