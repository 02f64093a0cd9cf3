package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_JOIN;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.StreamTableJoin;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans what a query reads: one source, or a stream joined to tables from left to right. */
final class FromClause {
    private static final int MAX_SOURCES = 32;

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
        /** The source is looked up when it is the table of a stream-table join. */
        PlanNode read(Source source, boolean lookedUp);
    }

    /** The rows that a FROM clause yields, their names and their key. */
    record Input(PlanNode node, Rows rows, List<KeyPart> key) {}

    Input plan(Relation relation) {
        return relation.accept(new Relation.Visitor<>() {
            @Override
            public Input named(Relation.Named node) {
                return single(node);
            }

            @Override
            public Input join(Relation.Join node) {
                return streamTableJoin(plan(node.left()), node);
            }
        });
    }

    private Input single(Relation.Named relation) {
        Source source = catalog.require(relation.name());
        PlanNode leaf = leaves.read(source, false);
        Binding binding = Binding.of(relation, source, leaf, 0);
        RowScope scope = new RowScope(List.of(binding));
        List<KeyPart> key = binding.keyNames().stream()
                .map(name -> binding.reference(name, relation.span()))
                .map(column -> new KeyPart(List.of(column), scope.column(column)))
                .toList();
        return new Input(leaf, new Rows(analyzer, scope), key);
    }

    private Input streamTableJoin(Input left, Relation.Join join) {
        if (!(join.right() instanceof Relation.Named relation)) {
            throw new IllegalStateException("joins nest to the left");
        }
        Source source = catalog.require(relation.name());
        PlanNode table = leaves.read(source, true);
        Binding unplaced = Binding.of(relation, source, table, 0);
        requireDistinct(left, unplaced, relation);
        Equality on = Equality.of(join.condition(), extended(left, unplaced), unplaced);
        requireStreamAndTable(left, join, source);
        requireOneStart(left.node(), table, relation);

        Expr streamKey = left.rows().analyze(on.earlier());
        requireTableKey(on, streamKey.type(), unplaced);
        List<Expression> spellings = new ArrayList<>();
        if (left.rows().scope().isJoin() && isSpelling(left, on.earlier())) {
            KeyPart previous = left.key().get(0);
            spellings.addAll(previous.spellings());
            if (dialect.joinsOnKeyOfMissingRow() || !hasOuterJoin(left.node())) {
                streamKey = previous.value();
            }
        } else if (on.earlier() instanceof Expression.Column column) {
            spellings.add(qualified(column, left.rows().scope()));
        }
        spellings.add(unplaced.reference(unplaced.keyNames().get(0), on.joined().span()));

        Widening stream = new Widening(left.node());
        int keyColumn = stream.column(streamKey);
        PlanNode keyed = stream.node();
        Binding binding =
                Binding.of(relation, source, table, keyed.traits().schema().size());
        return new Input(
                new StreamTableJoin(keyed, table, List.of(keyColumn), join.kind() == Relation.Join.Kind.LEFT),
                new Rows(analyzer, extended(left, binding)),
                List.of(new KeyPart(spellings, new ColumnRef(keyColumn, streamKey.type()))));
    }

    private static RowScope extended(Input left, Binding right) {
        return new RowScope(Stream.concat(left.rows().scope().bindings().stream(), Stream.of(right))
                .toList());
    }

    /** So that a source joined later cannot make it ambiguous. */
    private static Expression qualified(Expression.Column column, RowScope scope) {
        return scope.owner(column).reference(column.name().name(), column.span());
    }

    private static boolean isSpelling(Input left, Expression expression) {
        return left.key().get(0).spellings().stream()
                .anyMatch(spelling -> left.rows().same(spelling, expression));
    }

    private static boolean hasOuterJoin(PlanNode plan) {
        return plan.walk().anyMatch(node -> node instanceof StreamTableJoin join && join.outer());
    }

    private static void requireDistinct(Input left, Binding right, Relation.Named relation) {
        List<Binding> earlier = left.rows().scope().bindings();
        if (earlier.size() == MAX_SOURCES) {
            throw SqlException.at(relation.span(), LIMIT_EXCEEDED)
                    .because("a query can join at most %d sources", MAX_SOURCES);
        }
        for (Binding binding : earlier) {
            if (binding.source().name().equals(right.source().name())) {
                throw SqlException.at(relation.span(), NOT_SUPPORTED)
                        .because(
                                "Millrace cannot read %s twice in one query",
                                right.source().describe());
            }
            if (binding.alias().equals(right.alias())) {
                throw SqlException.at(relation.span(), DUPLICATE_NAME)
                        .because("two sources of this query are called %s", right.alias());
            }
        }
    }

    private static void requireStreamAndTable(Input left, Relation.Join join, Source right) {
        Source first = left.rows().scope().bindings().get(0).source();
        if (first.isTable() || !right.isTable()) {
            throw SqlException.at(join.right().span(), NOT_SUPPORTED)
                    .because("Millrace cannot join %s to %s", first.describe(), right.describe())
                    .hint("A join reads a stream first, and then tables.");
        }
        if (join.kind() == Relation.Join.Kind.RIGHT || join.kind() == Relation.Join.Kind.FULL) {
            throw SqlException.at(join.span(), INVALID_JOIN)
                    .because("a stream cannot be %s joined to a table, because only its rows give results", join.kind())
                    .hint("Use JOIN or LEFT JOIN.");
        }
        if (join.within() != null) {
            throw SqlException.at(join.within().span(), INVALID_JOIN)
                    .because("a join to a table takes no WITHIN, because it uses the table's current row");
        }
        for (Source source : List.of(first, right)) {
            if (source.window() != null) {
                throw SqlException.at(join.span(), NOT_SUPPORTED)
                        .because("Millrace cannot join %s, because it is windowed", source.describe());
            }
        }
    }

    /** A query has one position in each topic. */
    private static void requireOneStart(PlanNode left, PlanNode right, Relation.Named relation) {
        if (right instanceof Scan table
                && left.walk()
                        .anyMatch(node -> node instanceof Scan scan
                                && scan.topic().equals(table.topic())
                                && scan.fromBeginning() != table.fromBeginning())) {
            throw SqlException.at(relation.span(), INVALID_JOIN)
                    .because("this join would read topic %s both from its beginning and from its end", table.topic())
                    .hint("Run SET 'auto.offset.reset'='earliest'; first.");
        }
    }

    private static void requireTableKey(Equality on, SqlType streamType, Binding table) {
        List<Column> key = table.source().columns(Role.KEY);
        if (key.size() > 1) {
            throw SqlException.at(on.joined().span(), NOT_SUPPORTED)
                    .because(
                            "Millrace cannot join %s, because its key has several columns",
                            table.source().describe());
        }
        Column keyColumn = key.get(0);
        if (!(on.joined() instanceof Expression.Column column
                && column.name().name().equals(keyColumn.name()))) {
            throw SqlException.at(on.joined().span(), INVALID_JOIN)
                    .because(
                            "%s can only be joined on its primary key, %s",
                            table.source().describe(), keyColumn.name());
        }
        if (!streamType.equals(keyColumn.type())) {
            throw SqlException.at(on.earlier().span(), TYPE_MISMATCH)
                    .because(
                            "this is %s, but the key of %s is %s",
                            streamType, table.source().describe(), keyColumn.type())
                    .hint("The sides of a join must have the same type. Use CAST.");
        }
    }

    /** A join condition, with its sides told apart: one over an earlier source, one over the source being joined. */
    private record Equality(Expression earlier, Expression joined) {
        static Equality of(Expression condition, RowScope scope, Binding joined) {
            if (!(condition instanceof Expression.Comparison equality
                    && equality.operator() == Expression.Comparison.Operator.EQUAL)) {
                throw SqlException.at(condition.span(), NOT_SUPPORTED)
                        .because("Millrace joins only on a single equality")
                        .hint("Move other conditions to WHERE.");
            }
            boolean leftIsJoined = side(equality.left(), scope).equals(joined.alias());
            if (leftIsJoined == side(equality.right(), scope).equals(joined.alias())) {
                throw SqlException.at(condition.span(), INVALID_JOIN)
                        .because(
                                "one side of this condition must use %s, and the other an earlier source",
                                joined.alias());
            }
            return leftIsJoined
                    ? new Equality(equality.right(), equality.left())
                    : new Equality(equality.left(), equality.right());
        }

        private static String side(Expression side, RowScope scope) {
            Set<String> aliases = new HashSet<>();
            collect(side, Set.of(), scope, aliases);
            if (aliases.size() != 1) {
                throw SqlException.at(side.span(), INVALID_JOIN)
                        .because("each side of a join condition must use the columns of exactly one source");
            }
            return aliases.iterator().next();
        }

        private static void collect(
                Expression expression, Set<String> parameters, RowScope scope, Set<String> aliases) {
            if (expression instanceof Expression.Column column
                    && (column.source() != null
                            || !parameters.contains(column.name().name()))) {
                aliases.add(scope.owner(column).alias());
            }
            Set<String> inner = parameters;
            if (expression instanceof Expression.Lambda lambda) {
                inner = Stream.concat(
                                parameters.stream(),
                                lambda.parameters().stream().map(Identifier::name))
                        .collect(Collectors.toSet());
            }
            for (Expression child : expression.children()) {
                collect(child, inner, scope, aliases);
            }
        }
    }
}
