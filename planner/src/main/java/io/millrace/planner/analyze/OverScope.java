package io.millrace.planner.analyze;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.SortKey;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.ResolvedAggregate;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What SELECT, QUALIFY and ORDER BY see: all that another scope has, and calls with OVER. Both scopes collect calls as
 * they meet them, so a call's column is only a placeholder until {@link #over} has built the nodes.
 */
final class OverScope implements Scope {
    /** Beyond any real column. The placeholder of the rank that is limited comes first. */
    private static final int FIRST_PLACEHOLDER = 1 << 20;

    private static final int MAX_ORDERINGS = 16;

    private record Ordering(List<Expr> partitionBy, List<SortKeys.Key> orderBy) {}

    private record Framed(ResolvedAggregate aggregate, Over.Frame frame) {}

    private record Top(Ordering ordering, Rank.Numbering numbering, long limit) {}

    private final Scope inner;
    private final ExpressionAnalyzer analyzer;
    private final boolean prefersTables;
    private final Map<Ordering, Map<Framed, ColumnRef>> calls = new LinkedHashMap<>();
    private final Map<Integer, Integer> places = new HashMap<>();

    /** How the user wrote what may become a key. */
    private final Map<Expr, Expression> spellings = new HashMap<>();

    private int placeholders = 1;
    private @Nullable Top top;

    /** With {@code prefersTables}, a result is a table even where it could be a stream. */
    OverScope(Scope inner, ExpressionAnalyzer analyzer, boolean prefersTables) {
        this.inner = inner;
        this.analyzer = analyzer;
        this.prefersTables = prefersTables;
    }

    Scope inner() {
        return inner;
    }

    /** Says, before anything is analysed, that rows whose rank is past the limit are not wanted. */
    void limit(RankLimit limit) {
        top = new Top(
                ordering(limit.call()), WindowFunctions.numbering(limit.call()).orElseThrow(), limit.greatest());
        spellings.put(limitedRank(), limit.call());
    }

    @Override
    public @Nullable Expr intercept(Expression expression) {
        if (!(expression instanceof Expression.Over over)) {
            return inner.intercept(expression);
        }
        Ordering ordering = ordering(over);
        if (top != null
                && top.ordering().equals(ordering)
                && WindowFunctions.numbering(over).equals(Optional.of(top.numbering()))) {
            return limitedRank();
        }
        Expr value = new WindowFunctions(
                        over,
                        ordering.orderBy(),
                        analyzer,
                        inner,
                        (aggregate, frame) -> calls.computeIfAbsent(ordering, added -> new LinkedHashMap<>())
                                .computeIfAbsent(
                                        new Framed(aggregate, frame),
                                        added -> new ColumnRef(
                                                FIRST_PLACEHOLDER + placeholders++,
                                                aggregate.call().type())))
                .value();
        if (calls.size() > MAX_ORDERINGS) {
            throw SqlException.at(over.span(), ErrorCode.LIMIT_EXCEEDED)
                    .because("one SELECT can partition and order its rows in at most %d ways", MAX_ORDERINGS);
        }
        return value;
    }

    private static ColumnRef limitedRank() {
        return new ColumnRef(FIRST_PLACEHOLDER, SqlType.BIGINT);
    }

    private Ordering ordering(Expression.Over over) {
        Set<Expr> partitionBy = new LinkedHashSet<>();
        for (Expression written : over.partitionBy()) {
            Expr value = analyzer.analyze(written, inner);
            ColumnTypes.requireKeyType(value.type(), written.span());
            spellings.putIfAbsent(value, written);
            partitionBy.add(value);
        }
        return new Ordering(
                List.copyOf(partitionBy), SortKeys.analyze(over.orderBy(), key -> analyzer.analyze(key, inner)));
    }

    /** Adds the calls' columns to the rows of the inner scope. Those whose results are final come first. */
    PlanNode over(PlanNode input) {
        PlanNode node = input;
        for (boolean appends : List.of(true, false)) {
            for (Ordering ordering : calls.keySet()) {
                if (appends == appends(input, ordering)) {
                    node = over(node, ordering, appends);
                }
            }
        }
        return top == null ? node : ranked(node, top);
    }

    private boolean appends(PlanNode input, Ordering ordering) {
        return followsTime(input, ordering)
                && requireNonNull(calls.get(ordering)).keySet().stream()
                        .allMatch(call -> call.frame().end() <= 0);
    }

    private boolean followsTime(PlanNode input, Ordering ordering) {
        List<SortKeys.Key> keys = ordering.orderBy();
        return !prefersTables
                && keys.size() == 1
                && !keys.get(0).descending()
                && Lineage.isEventTime(input, keys.get(0).value());
    }

    private PlanNode over(PlanNode input, Ordering ordering, boolean appends) {
        Widening rows = new Widening(input);
        List<Integer> groupBy = groupBy(ordering, rows);
        List<SortKey> orderBy =
                ordering.orderBy().stream().map(key -> key.in(rows)).toList();
        Map<Framed, ColumnRef> own = requireNonNull(calls.get(ordering));
        List<Over.Call> placed = own.keySet().stream()
                .map(call -> new Over.Call(
                        call.aggregate()
                                .call()
                                .withArguments(call.aggregate().arguments().stream()
                                        .map(rows::column)
                                        .toList()),
                        call.frame()))
                .toList();
        int next = rows.node().traits().schema().size();
        for (ColumnRef placeholder : own.values()) {
            places.put(placeholder.index(), next++);
        }
        return new Over(rows.node(), groupBy, orderBy, placed, appends, 0, 0);
    }

    private PlanNode ranked(PlanNode input, Top wanted) {
        Ordering ordering = wanted.ordering();
        boolean byArrival = ordering.orderBy().isEmpty()
                && !prefersTables
                && !input.traits().table();
        boolean appends = wanted.numbering() == Rank.Numbering.ROW_NUMBER
                && wanted.limit() == 1
                && (byArrival || followsTime(input, ordering));
        Widening rows = new Widening(input);
        List<Integer> groupBy = groupBy(ordering, rows);
        List<SortKey> orderBy =
                ordering.orderBy().stream().map(key -> key.in(rows)).toList();
        places.put(FIRST_PLACEHOLDER, rows.node().traits().schema().size());
        return new Rank(rows.node(), groupBy, orderBy, wanted.numbering(), wanted.limit(), appends, 0, 0);
    }

    private List<Integer> groupBy(Ordering ordering, Widening rows) {
        List<Integer> columns = new ArrayList<>();
        for (Expr value : ordering.partitionBy()) {
            int column = rows.column(value);
            columns.add(column);
            spellings.putIfAbsent(new ColumnRef(column, value.type()), requireNonNull(spellings.get(value)));
        }
        return List.copyOf(columns);
    }

    /** An expression of this scope as one over the rows of {@link #over}. */
    Expr placed(Expr expression) {
        return places.isEmpty()
                ? expression
                : expression.substitute(
                        column -> new ColumnRef(places.getOrDefault(column.index(), column.index()), column.type()));
    }

    /** The key of the table that {@link #over} returned, given that of its input. */
    List<KeyPart> key(PlanNode table, List<KeyPart> below) {
        Traits traits = table.traits();
        return traits.key().stream()
                .map(column -> {
                    Expr value =
                            new ColumnRef(column, traits.schema().get(column).type());
                    Expression written = spellings.get(value.equals(placed(limitedRank())) ? limitedRank() : value);
                    return below.stream()
                            .filter(part -> part.value().equals(value))
                            .findFirst()
                            .orElseGet(() -> new KeyPart(written == null ? List.of() : List.of(written), value));
                })
                .toList();
    }

    @Override
    public Expr column(Expression.Column column) {
        return inner.column(column);
    }

    @Override
    public Collection<String> columnNames() {
        return inner.columnNames();
    }

    @Override
    public boolean isEpochMillis(Expression.Column column) {
        return inner.isEpochMillis(column);
    }
}
