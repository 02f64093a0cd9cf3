package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_VALUE;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Narrows the read of a pull query to the keys and windows that its WHERE clause can match. */
final class TableLookup {
    /** Bounds what AND makes of several lists. More keys than this are found by a scan. */
    private static final int MAX_KEYS = 100_000;
    /** One alternative that says nothing about the key. */
    private static final List<Map<Integer, Expr>> ANY_KEY = List.of(Map.of());

    private final int keyColumns;
    private final @Nullable KeyWindow window;
    private long minStart = Long.MIN_VALUE;
    private long maxStart = Long.MAX_VALUE;

    private TableLookup(Source table) {
        this.keyColumns = table.columns(Role.KEY).size();
        this.window = table.window();
    }

    static TableRead narrow(TableRead read, Source table, Expr condition) {
        TableLookup lookup = new TableLookup(table);
        lookup.boundWindows(condition);
        return new TableRead(read.table(), lookup.keys(condition), lookup.minStart, lookup.maxStart, read.traits());
    }

    /** Whether the condition bounds a text key on one side, which ksqlDB allows where scans are turned off. */
    static boolean isKeyRange(Source table, Expr condition) {
        List<Expr> onKey = (condition instanceof Expr.And and ? and.operands() : List.of(condition))
                .stream().filter(operand -> operand.columns().get(0)).toList();
        return table.window() == null
                && Column.types(table.columns(Role.KEY)).equals(List.of(SqlType.STRING))
                && onKey.size() == 1
                && onKey.get(0) instanceof Expr.Comparison bound
                && bound.operator() != bound.operator().flipped()
                && bound.children().stream().anyMatch(ColumnRef.class::isInstance)
                && bound.children().stream().anyMatch(Expr::isConstant);
    }

    /** Refuses {@code key IN (...)} with a literal that no key could be. */
    static void checkListedKeys(Expression condition, Rows rows) {
        if (condition instanceof Expression.Logical logical) {
            logical.operands().forEach(operand -> checkListedKeys(operand, rows));
        } else if (condition instanceof Expression.In in
                && in.value() instanceof Expression.Column column
                && rows.scope().owner(column).keyNames().contains(column.name().name())) {
            SqlType keyType = rows.scope().column(column).type();
            for (Expression item : in.items()) {
                if (item instanceof Expression.NullLiteral) {
                    throw SqlException.at(item.span(), INVALID_VALUE).because("a primary key cannot be NULL");
                }
                if (item instanceof Expression.Literal) {
                    rows.analyzer().coerce(rows.analyze(item), keyType, item.span());
                }
            }
        }
    }

    private @Nullable List<List<Expr>> keys(Expr condition) {
        List<Map<Integer, Expr>> alternatives = alternatives(condition);
        if (alternatives.stream().anyMatch(key -> key.size() < keyColumns)) {
            return null;
        }
        return alternatives.stream()
                .map(key -> List.copyOf(new TreeMap<>(key).values()))
                .distinct()
                .toList();
    }

    /** Each row that meets the condition has, in its key columns, the values of one of these. */
    private List<Map<Integer, Expr>> alternatives(Expr condition) {
        if (condition instanceof Expr.Comparison comparison
                && comparison.operator() == Expr.Comparison.Operator.EQUAL) {
            return comparison.left() instanceof ColumnRef
                    ? oneOf(comparison.left(), List.of(comparison.right()))
                    : oneOf(comparison.right(), List.of(comparison.left()));
        }
        if (condition instanceof Expr.In in) {
            return oneOf(in.value(), in.items());
        }
        if (condition instanceof Expr.Or or) {
            List<Map<Integer, Expr>> either = new ArrayList<>();
            for (Expr operand : or.operands()) {
                either.addAll(alternatives(operand));
                if (either.size() > MAX_KEYS) {
                    return ANY_KEY;
                }
            }
            return either.contains(Map.<Integer, Expr>of()) ? ANY_KEY : either;
        }
        return condition instanceof Expr.And and ? allOf(and.operands()) : ANY_KEY;
    }

    private List<Map<Integer, Expr>> oneOf(Expr value, List<Expr> constants) {
        if (!(value instanceof ColumnRef column)
                || column.index() >= keyColumns
                || !constants.stream()
                        .allMatch(constant ->
                                constant.isConstant() && constant.type().equals(column.type()))) {
            return ANY_KEY;
        }
        return constants.stream()
                .filter(constant -> !(constant instanceof Expr.Literal literal && literal.text() == null))
                .map(constant -> Map.of(column.index(), constant))
                .toList();
    }

    /** Two conditions on one key column are left to a scan. */
    private List<Map<Integer, Expr>> allOf(List<Expr> conditions) {
        List<Map<Integer, Expr>> all = ANY_KEY;
        for (Expr condition : conditions) {
            List<Map<Integer, Expr>> next = alternatives(condition);
            if (next.equals(ANY_KEY)) {
                continue;
            }
            if ((long) all.size() * next.size() > MAX_KEYS) {
                return ANY_KEY;
            }
            List<Map<Integer, Expr>> product = new ArrayList<>();
            for (Map<Integer, Expr> left : all) {
                for (Map<Integer, Expr> right : next) {
                    if (!Collections.disjoint(left.keySet(), right.keySet())) {
                        return ANY_KEY;
                    }
                    Map<Integer, Expr> both = new HashMap<>(left);
                    both.putAll(right);
                    product.add(both);
                }
            }
            all = product;
        }
        return all;
    }

    private void boundWindows(Expr condition) {
        if (condition instanceof Expr.And and) {
            and.operands().forEach(this::boundWindows);
        } else if (condition instanceof Expr.Comparison comparison) {
            bound(comparison.left(), comparison.operator(), comparison.right());
            bound(comparison.right(), comparison.operator().flipped(), comparison.left());
        }
    }

    private void bound(Expr left, Expr.Comparison.Operator operator, Expr right) {
        if (window == null
                || !(left instanceof ColumnRef column)
                || !(right instanceof Expr.Literal literal && literal.value() instanceof Number number)
                || (column.index() != keyColumns && column.index() != keyColumns + 1)) {
            return;
        }
        boolean isEnd = column.index() == keyColumns + 1;
        // Clamping keeps the arithmetic below from overflowing; no window lies that far out.
        long time = Math.max(Long.MIN_VALUE / 2, Math.min(number.longValue(), Long.MAX_VALUE / 2));
        long start = isEnd ? time - Math.min(window.sizeMillis(), Long.MAX_VALUE / 4) : time;
        // A session that ends late may have started at any time.
        boolean givesMinimum = !isEnd || window.kind() != WindowSpec.Kind.SESSION;
        switch (operator) {
            case EQUAL -> within(givesMinimum ? start : Long.MIN_VALUE, start);
            case LESS -> within(Long.MIN_VALUE, start - 1);
            case LESS_OR_EQUAL -> within(Long.MIN_VALUE, start);
            case GREATER -> within(givesMinimum ? start + 1 : Long.MIN_VALUE, Long.MAX_VALUE);
            case GREATER_OR_EQUAL -> within(givesMinimum ? start : Long.MIN_VALUE, Long.MAX_VALUE);
            case NOT_EQUAL, DISTINCT -> {}
        }
    }

    private void within(long min, long max) {
        minStart = Math.max(minStart, min);
        maxStart = Math.min(maxStart, max);
    }
}
