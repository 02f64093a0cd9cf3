package io.millrace.planner.analyze;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.View;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.GivenRows;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;

/** Plans what a query reads: one source, or several joined from left to right. */
final class FromClause implements Relation.Visitor<Input> {

    private final Environment environment;
    private final Query reader;
    private final ExpressionAnalyzer analyzer;
    /** What all its rows will have to meet, which gives commas their equalities. */
    private final List<Expression> where;

    FromClause(Environment environment, Query reader) {
        this(environment, reader, Conjuncts.of(reader.where()));
    }

    private FromClause(Environment environment, Query reader, List<Expression> where) {
        this.reader = reader;
        this.environment = environment;
        this.where = where;
        this.analyzer = environment.expressions();
    }

    Input plan(Relation relation) {
        requireNoVersions(relation);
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
        String name = node.kind().name();
        return new SetOperations(node, environment).plan().as(name, name, "the " + name, analyzer, node.span());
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
        // Under a join that pads the left, a row that fails WHERE still matters, as a match.
        boolean padsLeft = node.kind() == Relation.Join.Kind.RIGHT || node.kind() == Relation.Join.Kind.FULL;
        requireNoVersions(node.left());
        Input left = node.left().accept(padsLeft ? new FromClause(environment, reader, List.of()) : this);
        Input right = node.right().accept(new FromClause(padsLeft ? environment : environment.lookingUp(), reader));
        return new JoinClause(node, left, right, environment).plan(where);
    }

    private static void requireNoVersions(Relation relation) {
        if (relation instanceof Relation.Named named && named.asOf() != null) {
            throw SqlException.at(relation.span(), ErrorCode.INVALID_JOIN)
                    .because("FOR SYSTEM_TIME AS OF is for a table on the right of a join to a stream");
        }
    }
}
