package io.millrace.planner.analyze;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.View;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.GivenRows;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Within;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans what a query reads: one source, or several joined from left to right. */
final class FromClause implements Relation.Visitor<Input> {

    private final Environment environment;
    private final Query reader;
    private final Dialect dialect;
    private final ExpressionAnalyzer analyzer;

    FromClause(Environment environment, Query reader) {
        this.reader = reader;
        this.environment = environment;
        this.dialect = environment.dialect();
        this.analyzer = environment.expressions();
    }

    Input plan(Relation relation) {
        Input input = relation.accept(this);
        if (!input.named()
                || input.key().size() != 1
                || !input.key().get(0).spellings().isEmpty()) {
            return input;
        }
        // No column of a source stands for the key, so it gets a name of its own.
        ColumnRef key = (ColumnRef) input.key().get(0).value();
        RowScope scope = input.rows().scope().withSyntheticKey(key);
        return new Input(
                input.node(),
                new Rows(analyzer, scope),
                List.of(new KeyPart(List.of(scope.syntheticKey(relation.span()).orElseThrow()), key)),
                input.window(),
                input.windowBounds(),
                input.equated(),
                true);
    }

    @Override
    public Input named(Relation.Named node) {
        String name = node.name().name();
        String alias = node.alias() == null ? name : node.alias().name();
        if (node.asOf() != null) {
            throw unsupported(node);
        }
        Environment.CommonTable common = environment.commonTable(name).orElse(null);
        if (common != null) {
            return Subquery.plan(
                            RankLimit.pushed(
                                    reader,
                                    node,
                                    alias,
                                    common.written().query(),
                                    common.written().columns()),
                            environment.nested(common.environment(), node.span()))
                    .renamed(common.written().columns())
                    .as(alias, name, name, analyzer, node.span());
        }
        View view = environment.catalog().view(name).orElse(null);
        if (view != null) {
            return expanded(view, node, alias).as(alias, name, view.describe(), analyzer, node.span());
        }
        GivenRows given = environment.systemTable(name).orElse(null);
        if (given != null) {
            environment.countRead(node.span());
            List<String> names =
                    given.columns().stream().map(SqlType.Column::name).toList();
            return new Subquery(given, names, null).as(alias, name, "system table " + name, analyzer, node.span());
        }
        Source source = environment.catalog().require(node.name());
        PlanNode leaf = environment.read(source, node.span());
        Binding binding = Binding.of(alias, source, leaf);
        RowScope scope = new RowScope(List.of(binding));
        List<KeyPart> key = binding.keyNames().stream()
                .map(column -> binding.reference(column, node.span()))
                .map(column -> new KeyPart(List.of(column), scope.column(column)))
                .toList();
        List<Expr> bounds = source.window() == null
                ? List.of()
                : SystemColumns.WINDOW_BOUNDS.stream()
                        .<Expr>map(bound -> requireNonNull(binding.columns().get(bound)))
                        .toList();
        return new Input(leaf, new Rows(analyzer, scope), key, source.window(), bounds, List.of(), true);
    }

    /** The view's text is not the user's, so its errors are reported where it is named. */
    private Subquery expanded(View view, Relation node, String alias) {
        Span span = node.span();
        Statement.CreateView written = view.statement();
        Environment inner = environment.nested(null, span);
        inner.useView(view.name());
        try {
            return Subquery.plan(RankLimit.pushed(reader, node, alias, written.query(), written.columns()), inner)
                    .renamed(written.columns());
        } catch (SqlException e) {
            String cause = e.getMessage();
            SqlException here = SqlException.at(span, e.code())
                    .because("%s", cause.startsWith("in view ") ? cause : "in " + view.describe() + ", " + cause);
            throw e.hint() == null ? here : here.hint("%s", e.hint());
        }
    }

    @Override
    public Input derived(Relation.Derived node) {
        String alias = node.alias() == null
                ? "SUBQUERY_" + (environment.subqueries() + 1)
                : node.alias().name();
        return Subquery.plan(
                        RankLimit.pushed(reader, node, alias, node.query(), node.columns()),
                        environment.nested(environment, node.span()))
                .renamed(node.columns())
                .as(alias, alias, node.alias() == null ? "the subquery" : "subquery " + alias, analyzer, node.span());
    }

    @Override
    public Input function(Relation.Function node) {
        if (node.table() != null) {
            return Processed.of(
                    node,
                    node.table().accept(new FromClause(environment.nested(environment, node.span()), reader)),
                    analyzer);
        }
        return TableChanges.plan(node, new FromClause(environment.lookingUp(), reader));
    }

    @Override
    public Input setOperation(Relation.SetOperation node) {
        throw unsupported(node);
    }

    @Override
    public Input nothing(Relation.Nothing node) {
        if (!environment.isFinite()) {
            throw SqlException.at(node.span(), ErrorCode.INVALID_QUERY)
                    .because("only a pull query can do without FROM");
        }
        environment.countRead(node.span());
        return new Subquery(new GivenRows(null, List.of()), List.of(), null)
                .as("", "", "a SELECT without FROM", analyzer, node.span());
    }

    @Override
    public Input join(Relation.Join node) {
        Input left = node.left().accept(this);
        return environment.isFinite() ? finite(left, node.right().accept(this), node) : pair(left, node);
    }

    private Input finite(Input left, Input right, Relation.Join written) {
        if (written.within() != null || !written.using().isEmpty()) {
            throw SqlException.at(written.span(), ErrorCode.INVALID_JOIN)
                    .because("a pull query joins all the rows that there are, so it takes no WITHIN")
                    .hint("Compare the times in ON, or add EMIT CHANGES.");
        }
        Binding joined = right.first();
        if (left.rows().scope().bindings().stream()
                .anyMatch(earlier -> earlier.alias().equals(joined.alias()))) {
            throw SqlException.at(written.right().span(), ErrorCode.DUPLICATE_NAME)
                    .because("two sources of this query are called %s", joined.alias());
        }
        RowScope scope =
                extended(left, joined.shifted(left.node().traits().schema().size()));
        List<Expr> on =
                written.condition() == null ? List.of() : List.of(analyzer.condition(written.condition(), scope));
        FiniteJoin join = new FiniteJoin(
                left.node(), right.node(), Join.Kind.valueOf(written.kind().name()), on);
        return new Input(join, new Rows(analyzer, scope), List.of(), null, List.of(), List.of(), false);
    }

    private Input pair(Input left, Relation.Join written) {
        if (written.condition() == null) {
            throw unsupported(written);
        }
        Join.Kind kind = Join.Kind.valueOf(written.kind().name());
        Input right =
                written.right().accept(kind.keepsRight() ? this : new FromClause(environment.lookingUp(), reader));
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
        Rows rows = new Rows(analyzer, extended(left, unplaced.shifted(leftWidth)));
        if (join.method() == Join.Method.FOREIGN_KEY) {
            checks.requireForeignKeyJoin();
            return new Input(join, rows, left.key(), null, List.of(), left.equated(), true);
        }
        List<Expression> spellings = new ArrayList<>();
        List<Expr> equated = new ArrayList<>();
        if (kind != Join.Kind.FULL) {
            spellings.addAll(sameKey ? left.key().get(0).spellings() : spelling(on.earlier(), left));
            spellings.addAll(spelling(on.joined(), right));
            equated.addAll(sameKey ? left.equated() : List.of(earlier));
            equated.add(joined.substitute(column -> new ColumnRef(leftWidth + column.index(), column.type())));
        }
        List<Expr> key = keyOf(join, left.window());
        return new Input(
                join,
                rows,
                List.of(new KeyPart(spellings, key.get(0))),
                left.window(),
                key.subList(1, key.size()),
                equated,
                true);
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
