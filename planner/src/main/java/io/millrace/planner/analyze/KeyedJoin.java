package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_JOIN;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The joins that ksqlDB runs too: of named sources, on one equality, to a stream WITHIN a time or to a table's key. Their
 * result is keyed by what they join on, under ksqlDB's names, and windowed keys are equal only if their windows are.
 */
final class KeyedJoin {
    private final Relation.Join written;
    private final Join.Kind kind;
    private final Input left;
    private final Input right;
    private final Dialect dialect;

    KeyedJoin(Relation.Join written, Input left, Input right, Dialect dialect) {
        this.written = written;
        this.kind = Join.Kind.valueOf(written.kind().name());
        this.left = left;
        this.right = right;
        this.dialect = dialect;
    }

    /** Empty if it is another join. {@code both} has the left columns and then the right ones. */
    Optional<Input> plan(Rows both) {
        if (!(left.named()
                && right.named()
                && written.condition() instanceof Expression.Comparison on
                && on.operator() == Expression.Comparison.Operator.EQUAL)) {
            return Optional.empty();
        }
        Set<String> first = sources(both, on.left());
        Set<String> second = sources(both, on.right());
        Set<String> joined = Set.of(right.first().alias());
        if (first.size() == 1 && second.size() == 1 && first.equals(joined) != second.equals(joined)) {
            return first.equals(joined) ? plan(on.right(), on.left()) : plan(on.left(), on.right());
        }
        if (dialect.refusesAsKsqlDb()) {
            throw SqlException.at(on.span(), INVALID_JOIN)
                    .because(
                            "one side of this condition must use only %s, and the other one earlier source",
                            right.first().alias());
        }
        return Optional.empty();
    }

    private static Set<String> sources(Rows both, Expression side) {
        BitSet used = both.analyze(side).columns();
        return both.scope().bindings().stream()
                .filter(binding -> binding.columns().values().stream().anyMatch(column -> used.get(column.index())))
                .map(Binding::alias)
                .collect(Collectors.toSet());
    }

    private Optional<Input> plan(Expression earlierSide, Expression joinedSide) {
        Expr earlier = left.rows().analyze(earlierSide);
        Expr joined = right.rows().analyze(joinedSide);
        boolean sameKey = left.equated().contains(earlier);
        Expr leftValue = sameKey ? left.key().get(0).value() : earlier;
        if (!runs(leftValue, joined)) {
            return Optional.empty();
        }
        ColumnTypes.requireKeyType(leftValue.type(), earlierSide.span());

        // Windowed keys are equal if their windows start together; and end together, unless their sizes differ.
        int bounds = sizeMillis(left) == sizeMillis(right) ? left.windowBounds().size() : 1;
        Widening leftRows = new Widening(left.node());
        Widening rightRows = new Widening(right.node());
        List<Integer> leftKey = columns(leftRows, leftValue, left.windowBounds().subList(0, bounds));
        List<Integer> rightKey = columns(rightRows, joined, right.windowBounds().subList(0, bounds));
        Join join = new Join(leftRows.node(), rightRows.node(), leftKey, rightKey, kind, null, strategy(leftKey));

        int leftWidth = join.left().traits().schema().size();
        Rows rows = new Rows(
                left.rows().analyzer(),
                left.rows().scope().beside(right.rows().scope().shifted(leftWidth)));
        if (join.method() == Join.Method.FOREIGN_KEY) {
            return Optional.of(new Input(join, rows, left.key(), null, List.of(), left.equated(), true));
        }
        List<Expression> spellings = new ArrayList<>();
        List<Expr> equated = new ArrayList<>();
        boolean either = kind != Join.Kind.FULL && dialect.joinsOnKeyOfMissingRow();
        if (either || !kind.keepsRight()) {
            spellings.addAll(sameKey ? left.key().get(0).spellings() : spelling(earlierSide, left));
            equated.addAll(sameKey ? left.equated() : List.of(earlier));
        }
        if (either || !kind.keepsLeft()) {
            spellings.addAll(spelling(joinedSide, right));
            equated.add(Columns.shifted(joined, leftWidth));
        }
        List<Expr> key = keyOf(join, left.window());
        return Optional.of(new Input(
                join,
                rows,
                List.of(new KeyPart(spellings, key.get(0))),
                left.window(),
                key.subList(1, key.size()),
                equated,
                true));
    }

    private boolean runs(Expr leftValue, Expr rightValue) {
        boolean onKeys = isKey(left, leftValue) && isKey(right, rightValue);
        KeyWindow ofLeft = left.window();
        KeyWindow ofRight = right.window();
        boolean windowsMatch = (ofLeft == null || ofRight == null)
                ? ofLeft == null && ofRight == null
                : onKeys
                        && isSession(ofLeft) == isSession(ofRight)
                        && (!right.isTable() || ofLeft.sizeMillis() == ofRight.sizeMillis());
        boolean shaped = right.isTable()
                ? isKey(right, rightValue) && (!kind.keepsRight() || (left.isTable() && onKeys))
                : !left.isTable() && written.within() != null;
        return shaped && windowsMatch && leftValue.type().equals(rightValue.type());
    }

    private Join.Strategy strategy(List<Integer> leftKey) {
        if (written.within() != null) {
            return Join.Strategy.ofStreams(Windows.resolve(written.within(), kind, dialect));
        }
        return left.isTable()
                ? Join.Strategy.ofTables(
                        leftKey.equals(left.node().traits().key()) ? Join.Method.PRIMARY_KEY : Join.Method.FOREIGN_KEY,
                        dialect.repeatsDeletes())
                : Join.Strategy.ofLookup(Join.Method.LOOKUP, Join.Supply.IN_STEP);
    }

    private static boolean isKey(Input input, Expr value) {
        return input.key().size() == 1 && input.key().get(0).value().equals(value);
    }

    private static boolean isSession(KeyWindow window) {
        return window.kind() == WindowSpec.Kind.SESSION;
    }

    private static List<Integer> columns(Widening rows, Expr value, List<Expr> windowBounds) {
        return Stream.concat(Stream.of(value), windowBounds.stream())
                .map(rows::column)
                .toList();
    }

    /** The join's key, followed by both bounds if it has a window. */
    private static List<Expr> keyOf(Join join, @Nullable KeyWindow window) {
        Traits traits = join.traits();
        List<Expr> key = new ArrayList<>();
        traits.key()
                .forEach(column -> key.add(
                        new ColumnRef(column, traits.schema().get(column).type())));
        if (window != null && key.size() == 2) {
            Expr size = Expr.Literal.of(window.sizeMillis(), SqlType.BIGINT);
            key.add(new Expr.Arithmetic(Expr.Arithmetic.Operator.ADD, key.get(1), size, SqlType.BIGINT, true));
        }
        return key;
    }

    private static long sizeMillis(Input input) {
        KeyWindow window = input.window();
        return window == null ? 0 : window.sizeMillis();
    }

    /** A plain column can stand for the key. It is qualified, so that a source joined later cannot make it ambiguous. */
    private static List<Expression> spelling(Expression side, Input input) {
        return side instanceof Expression.Column column
                ? List.of(input.rows()
                        .scope()
                        .owner(column)
                        .reference(column.name().name(), column.span()))
                : List.of();
    }
}
