package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_VALUE;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.expr.Expr.Comparison.Operator;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Narrows the read of a pull query to the keys and windows that its WHERE clause can match. */
final class TableLookup {
    /** Bounds what AND makes of several lists. More keys than this are found by a scan. */
    private static final int MAX_KEYS = 100_000;
    /** One alternative that says nothing about the key. */
    private static final List<Map<Integer, Expr>> ANY_KEY = List.of(Map.of());

    private final int keyColumns;
    private final @Nullable KeyWindow window;
    private final List<Expr> bounds = new ArrayList<>();

    private TableLookup(Source table) {
        this.keyColumns = table.columns(Role.KEY).size();
        this.window = table.window();
    }

    static TableRead narrow(TableRead read, Source table, Expr condition) {
        TableLookup lookup = new TableLookup(table);
        List<List<Expr>> keys = lookup.keys(condition);
        lookup.addBounds(
                condition, keys == null || keys.isEmpty() ? 0 : keys.get(0).size());
        return new TableRead(read.table(), keys, List.copyOf(lookup.bounds), read.traits());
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

    /** Whether some AND compares one key column twice, which ksqlDB counts as a scan. */
    static boolean comparesKeyTwice(Source table, Expr condition) {
        if (condition instanceof Expr.And and) {
            List<Integer> compared = and.operands().stream()
                    .filter(operand -> operand instanceof Expr.Comparison || operand instanceof Expr.In)
                    .flatMap(operand -> operand.columns().stream().boxed())
                    .filter(column -> column < table.columns(Role.KEY).size())
                    .toList();
            if (Set.copyOf(compared).size() < compared.size()) {
                return true;
            }
        }
        return (condition instanceof Expr.And || condition instanceof Expr.Or)
                && condition.children().stream().anyMatch(operand -> comparesKeyTwice(table, operand));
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
        int width = IntStream.range(0, keyColumns)
                .filter(column -> !alternatives.stream().allMatch(key -> key.containsKey(column)))
                .findFirst()
                .orElse(keyColumns);
        if (width == 0) {
            return null;
        }
        return alternatives.stream()
                .map(key -> List.copyOf(new TreeMap<>(key).headMap(width).values()))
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

    /** Of two conditions on one key column, the first is enough to find the rows. */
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
                    Map<Integer, Expr> both = new HashMap<>(right);
                    both.putAll(left);
                    product.add(both);
                }
            }
            all = product;
        }
        return all;
    }

    /** Bounds the window's start, and the first key column that has no known value. */
    private void addBounds(Expr condition, int open) {
        if (condition instanceof Expr.And and) {
            and.operands().forEach(operand -> addBounds(operand, open));
        } else if (condition instanceof Expr.Comparison comparison) {
            bound(comparison.left(), comparison.operator(), comparison.right(), open);
            bound(comparison.right(), comparison.operator().flipped(), comparison.left(), open);
        } else if (condition instanceof Expr.Like like
                && like.value() instanceof ColumnRef column
                && column.index() == open
                && open < keyColumns
                && like.pattern().isConstant()) {
            bounds.add(like);
        }
    }

    private void bound(Expr left, Operator operator, Expr value, int open) {
        if (!(left instanceof ColumnRef column)
                || !value.isConstant()
                || !value.type().equals(column.type())) {
            return;
        }
        boolean lower =
                operator == Operator.EQUAL || operator == Operator.GREATER || operator == Operator.GREATER_OR_EQUAL;
        boolean upper = operator == Operator.EQUAL || operator == Operator.LESS || operator == Operator.LESS_OR_EQUAL;
        ColumnRef start = new ColumnRef(keyColumns, SqlType.BIGINT);
        if (column.index() < keyColumns) {
            // BYTES compare as signed numbers, which is not the order that they are stored in.
            if (column.index() == open
                    && TypeRules.isOrdered(column.type())
                    && !column.type().equals(SqlType.BYTES)) {
                between(column, lower, upper, value);
            }
        } else if (window != null && column.index() == keyColumns) {
            between(start, lower, upper, value);
        } else if (window != null && column.index() == keyColumns + 1) {
            Expr size = Expr.Literal.of(window.sizeMillis(), SqlType.BIGINT);
            if (window.kind() == WindowSpec.Kind.SESSION) {
                between(start, false, upper, value); // A session that ends late may have started at any time.
            } else {
                between(
                        start,
                        lower,
                        upper,
                        new Expr.Arithmetic(Expr.Arithmetic.Operator.SUBTRACT, value, size, SqlType.BIGINT, false));
            }
        }
    }

    private void between(ColumnRef column, boolean lower, boolean upper, Expr value) {
        if (lower) {
            bounds.add(new Expr.Comparison(Operator.GREATER_OR_EQUAL, column, value));
        }
        if (upper) {
            bounds.add(new Expr.Comparison(Operator.LESS_OR_EQUAL, column, value));
        }
    }
}
