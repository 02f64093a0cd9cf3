package io.millrace.planner.analyze;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Within;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans what a query reads: one source, or several joined from left to right. */
final class FromClause {

    private final Catalog catalog;
    private final Dialect dialect;
    private final ExpressionAnalyzer analyzer;
    private final Leaves leaves;

    FromClause(Catalog catalog, Dialect dialect, ExpressionAnalyzer analyzer, Leaves leaves) {
        this.catalog = catalog;
        this.dialect = dialect;
        this.analyzer = analyzer;
        this.leaves = leaves;
    }

    /** Decides how a source is read. */
    interface Leaves {
        /** The source is looked up when it is a table that only supplies matches for the rows of earlier sources. */
        PlanNode read(Source source, boolean lookedUp);
    }

    /**
     * The rows that a FROM clause yields, their names and their key.
     *
     * @param windowBounds the start and end that follow the key, or nothing
     * @param equated what the joins so far have compared with the key
     */
    record Input(PlanNode node, Rows rows, List<KeyPart> key, List<Expr> windowBounds, List<Expr> equated) {}

    Input plan(Relation relation) {
        Input input = joined(relation);
        if (input.key().size() != 1 || !input.key().get(0).spellings().isEmpty()) {
            return input;
        }
        // No column of a source stands for the key, so it gets a name of its own.
        ColumnRef key = (ColumnRef) input.key().get(0).value();
        RowScope scope = input.rows().scope().withSyntheticKey(key);
        return new Input(
                input.node(),
                new Rows(analyzer, scope),
                List.of(new KeyPart(List.of(scope.syntheticKey(relation.span()).orElseThrow()), key)),
                input.windowBounds(),
                input.equated());
    }

    private Input joined(Relation relation) {
        return relation.accept(new Relation.Visitor<>() {
            @Override
            public Input named(Relation.Named node) {
                return single(node, false);
            }

            @Override
            public Input derived(Relation.Derived node) {
                throw unsupported(node);
            }

            @Override
            public Input function(Relation.Function node) {
                throw unsupported(node);
            }

            @Override
            public Input setOperation(Relation.SetOperation node) {
                throw unsupported(node);
            }

            @Override
            public Input nothing(Relation.Nothing node) {
                throw unsupported(node);
            }

            @Override
            public Input join(Relation.Join node) {
                return pair(joined(node.left()), node);
            }
        });
    }

    private Input single(Relation.Named relation, boolean onlyMatches) {
        if (relation.asOf() != null) {
            throw unsupported(relation);
        }
        Source source = catalog.require(relation.name());
        PlanNode leaf = leaves.read(source, onlyMatches && source.isTable());
        Binding binding = Binding.of(relation, source, leaf, 0);
        RowScope scope = new RowScope(List.of(binding));
        List<KeyPart> key = binding.keyNames().stream()
                .map(name -> binding.reference(name, relation.span()))
                .map(column -> new KeyPart(List.of(column), scope.column(column)))
                .toList();
        List<Expr> bounds = source.window() == null
                ? List.of()
                : SystemColumns.WINDOW_BOUNDS.stream()
                        .<Expr>map(name -> requireNonNull(binding.columns().get(name)))
                        .toList();
        return new Input(leaf, new Rows(analyzer, scope), key, bounds, List.of());
    }

    private Input pair(Input left, Relation.Join written) {
        if (!(written.right() instanceof Relation.Named relation) || written.condition() == null) {
            throw unsupported(written);
        }
        Join.Kind kind = Join.Kind.valueOf(written.kind().name());
        Input right = single(relation, !kind.keepsRight());
        Binding unplaced = right.rows().scope().bindings().get(0);
        JoinChecks checks = new JoinChecks(written, left, right);
        checks.requireDistinctSources();
        Equality on = Equality.of(written.condition(), extended(left, unplaced), unplaced);
        Expr earlier = left.rows().analyze(on.earlier());
        Expr joined = right.rows().analyze(on.joined());
        boolean sameKey = left.equated().contains(earlier);
        Expr leftValue = sameKey && (dialect.joinsOnKeyOfMissingRow() || !hasOuterJoin(left.node()))
                ? left.key().get(0).value()
                : earlier;
        checks.requireJoinable(on, leftValue, joined);

        // Windowed keys are equal if their windows start together; and end together, unless their sizes differ.
        int bounds = sizeMillis(left) == sizeMillis(right) ? left.windowBounds().size() : 1;
        Widening leftRows = new Widening(left.node());
        Widening rightRows = new Widening(right.node());
        List<Integer> leftKey = columns(leftRows, leftValue, left.windowBounds().subList(0, bounds));
        List<Integer> rightKey = columns(rightRows, joined, right.windowBounds().subList(0, bounds));
        Within within = written.within() == null ? null : Windows.resolve(written.within(), kind, dialect);
        Join join =
                new Join(leftRows.node(), rightRows.node(), leftKey, rightKey, kind, within, dialect.repeatsDeletes());

        int leftWidth = join.left().traits().schema().size();
        Rows rows =
                new Rows(analyzer, extended(left, Binding.of(relation, unplaced.source(), right.node(), leftWidth)));
        if (join.method() == Join.Method.FOREIGN_KEY) {
            checks.requireForeignKeyJoin();
            return new Input(join, rows, left.key(), List.of(), left.equated());
        }
        List<Expression> spellings = new ArrayList<>();
        List<Expr> equated = new ArrayList<>();
        if (kind != Join.Kind.FULL) {
            spellings.addAll(sameKey ? left.key().get(0).spellings() : spelling(on.earlier(), left));
            spellings.addAll(spelling(on.joined(), right));
            equated.addAll(sameKey ? left.equated() : List.of(earlier));
            equated.add(joined.substitute(column -> new ColumnRef(leftWidth + column.index(), column.type())));
        }
        List<Expr> key = keyOf(join, window(left));
        return new Input(join, rows, List.of(new KeyPart(spellings, key.get(0))), key.subList(1, key.size()), equated);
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

    private static @Nullable KeyWindow window(Input input) {
        return input.rows().scope().bindings().get(0).source().window();
    }

    private static long sizeMillis(Input input) {
        KeyWindow window = window(input);
        return window == null ? 0 : window.sizeMillis();
    }

    private static RowScope extended(Input left, Binding right) {
        return new RowScope(Stream.concat(left.rows().scope().bindings().stream(), Stream.of(right))
                .toList());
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

    private static boolean hasOuterJoin(PlanNode plan) {
        return plan.walk().anyMatch(node -> node instanceof Join join && join.kind() != Join.Kind.INNER);
    }

    private static SqlException unsupported(Relation relation) {
        return SqlException.at(relation.span(), ErrorCode.NOT_SUPPORTED).because("this form of FROM is not supported");
    }
}
