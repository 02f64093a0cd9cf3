package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Within;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses how two inputs are joined. */
final class Joins {
    /** Stands for the key of a join that has no equality. */
    private static final Expr ANY = Expr.Literal.of(0, SqlType.INTEGER);

    private final Environment environment;
    private final Span span;

    Joins(Environment environment, Span span) {
        this.environment = environment;
        this.span = span;
    }

    /**
     * Where the columns of each input start in a join's rows.
     *
     * @param equal pairs of its columns that have the same value in every row
     */
    record Joined(PlanNode node, int leftOffset, int rightOffset, List<List<Expr>> equal) {
        Joined flipped() {
            return new Joined(node, rightOffset, leftOffset, equal);
        }
    }

    /**
     * Two streams give a stream, unless an outer join has no bound in time and so must take its padding back. A stream
     * and what is made of tables give a stream, unless the table's rows are kept. All else gives a table.
     */
    Joined connect(Join.Kind kind, PlanNode left, PlanNode right, JoinCondition on, @Nullable Within within) {
        if (environment.isFinite()) {
            int leftWidth = width(left);
            List<Expr> all = Stream.concat(
                            on.equalities().stream().map(each -> each.over(leftWidth)), on.rest().stream())
                    .toList();
            return new Joined(new FiniteJoin(left, right, kind, all), 0, leftWidth, List.of());
        }
        boolean leftTable = left.traits().table();
        boolean rightTable = right.traits().table();
        if (!leftTable && !rightTable && (within != null || kind == Join.Kind.INNER)) {
            return build(
                    kind,
                    left,
                    right,
                    on.withDistinctSides(width(left)),
                    Join.Strategy.ofStreams(within == null ? Within.upTo(Within.FOR_EVER) : within));
        }
        if (!leftTable && !kind.keepsRight() && isMadeOfTables(right)) {
            return lookUp(kind, left, right, on, false);
        }
        if (!rightTable && !kind.keepsLeft() && isMadeOfTables(left)) {
            return lookUp(kind.flipped(), right, fromBeginning(left), on.flipped(width(left), width(right)), false)
                    .flipped();
        }
        return maintain(kind, left, right, on);
    }

    /** Joins a stream to a table's rows as they then stood, or to their {@code versions} by event time. */
    Joined lookUp(Join.Kind kind, PlanNode stream, PlanNode table, JoinCondition on, boolean versions) {
        Optional<JoinCondition> byKey = on.onKeyOf(table.traits(), width(stream));
        if (versions && (byKey.isEmpty() || !isStored(table))) {
            throw SqlException.at(span, ErrorCode.INVALID_JOIN)
                    .because(
                            "FOR SYSTEM_TIME AS OF needs a table that is stored in a topic, and an equality for each column of its primary key");
        }
        Join.Supply supply = isGlobal(table)
                ? Join.Supply.COPIED
                : isStored(table) && !versions ? Join.Supply.IN_STEP : Join.Supply.FIRST;
        Join.Method method =
                versions ? Join.Method.VERSIONED : byKey.isPresent() ? Join.Method.LOOKUP : Join.Method.MANY;
        return build(
                kind,
                stream,
                versions ? everyVersion(table) : table,
                byKey.orElseGet(() -> on.withDistinctSides(width(stream))),
                Join.Strategy.ofLookup(method, supply));
    }

    /** Versions come in any order, so one that a filter rejects is a delete whichever came before it. */
    private static PlanNode everyVersion(PlanNode table) {
        PlanNode node = table.withInputs(
                table.inputs().stream().map(Joins::everyVersion).toList());
        return node instanceof Filter filter ? new Filter(filter.input(), filter.condition(), true) : node;
    }

    /** Where each row of one table has at most one match, the result keeps that table's key. */
    private Joined maintain(Join.Kind kind, PlanNode left, PlanNode right, JoinCondition on) {
        Traits ofLeft = left.traits();
        int leftWidth = ofLeft.schema().size();
        JoinCondition flipped = on.flipped(leftWidth, width(right));
        JoinCondition byKey =
                kind.keepsRight() ? null : on.onKeyOf(right.traits(), leftWidth).orElse(null);
        if (kind == Join.Kind.RIGHT
                || (kind == Join.Kind.INNER
                        && byKey == null
                        && flipped.onKeyOf(ofLeft, width(right)).isPresent())) {
            return maintain(kind.flipped(), right, left, flipped).flipped();
        }
        if (byKey == null || !ofLeft.table()) {
            return build(
                    kind,
                    left,
                    right,
                    on.withDistinctSides(leftWidth),
                    Join.Strategy.ofTables(Join.Method.MANY, false));
        }
        List<Expr> refers = byKey.equalities().stream()
                .map(each -> Columns.widened(each.left(), common(each)))
                .toList();
        List<Expr> leftKey = ofLeft.key().stream()
                .<Expr>map(column -> Columns.at(ofLeft, column))
                .toList();
        boolean withinKey = !refers.isEmpty()
                && leftKey.containsAll(refers)
                && Set.copyOf(refers).size() == refers.size();
        Join.Method method = refers.equals(leftKey)
                ? Join.Method.PRIMARY_KEY
                : withinKey ? Join.Method.MANY : Join.Method.FOREIGN_KEY;
        return build(kind, left, right, byKey, Join.Strategy.ofTables(method, false));
    }

    private Joined build(Join.Kind kind, PlanNode left, PlanNode right, JoinCondition on, Join.Strategy strategy) {
        List<JoinCondition.Equality> equalities =
                on.equalities().isEmpty() ? List.of(new JoinCondition.Equality(ANY, ANY)) : on.equalities();
        boolean many = strategy.method() == Join.Method.MANY;
        boolean streams = strategy.method() == Join.Method.STREAMS;
        boolean maintained = left.traits().table() || (many && (kind.keepsRight() || !isMadeOfTables(right)));
        Side ofLeft = Side.of(
                left,
                equalities.stream()
                        .map(each -> Columns.widened(each.left(), common(each)))
                        .toList(),
                strategy.method() == Join.Method.PRIMARY_KEY,
                maintained);
        Side ofRight = Side.of(
                right,
                equalities.stream()
                        .map(each -> Columns.widened(each.right(), common(each)))
                        .toList(),
                !many && !streams,
                maintained);
        int rightOffset = width(ofLeft.node());
        int leftWidth = width(left);
        List<Expr> rest = on.rest().stream()
                .map(each -> each.substitute(column ->
                        column.index() < leftWidth ? column : Columns.shifted(column, rightOffset - leftWidth)))
                .toList();
        Expr condition = rest.isEmpty() ? null : rest.size() == 1 ? rest.get(0) : new Expr.And(rest);
        boolean tested = kind != Join.Kind.INNER && (many || streams);
        Join join = new Join(
                ofLeft.node(), ofRight.node(), ofLeft.key(), ofRight.key(), kind, tested ? condition : null, strategy);
        PlanNode node = condition == null || tested
                ? join
                : kind == Join.Kind.INNER ? new Filter(join, condition) : padded(join, condition, rightOffset);
        if ((maintained || many) && !(maintained ? node : join.right()).walk().allMatch(PlanNode::isDeterministic)) {
            throw SqlException.at(span, ErrorCode.INVALID_JOIN)
                    .because(
                            "this join must take back rows as it added them, so its inputs and condition cannot depend on the clock or on chance")
                    .hint("Keep those rows with CREATE ... AS SELECT, and join that.");
        }
        List<List<Expr>> equal = kind != Join.Kind.INNER
                ? List.of()
                : equalities.stream()
                        .filter(each -> each.left().type().equals(each.right().type()))
                        .map(each -> List.of(each.left(), Columns.shifted(each.right(), rightOffset)))
                        .toList();
        return new Joined(node, 0, rightOffset, equal);
    }

    /** An input, and the columns that it is joined on. */
    private record Side(PlanNode node, List<Integer> key) {
        /** If they are {@code unique} they become its key: they are that already, or of a wider type, or a constant for its one row. */
        static Side of(PlanNode input, List<Expr> values, boolean unique, boolean asTable) {
            Widening widening = new Widening(input);
            List<Integer> key = values.stream().map(widening::column).toList();
            PlanNode node = widening.node();
            Traits traits = node.traits();
            if (asTable && !traits.table()) {
                return new Side(new Numbered(node, key), key);
            }
            return new Side(
                    unique && node instanceof Project wide && !key.equals(traits.key())
                            ? new Project(wide.input(), wide.expressions(), wide.names(), key)
                            : node,
                    key);
        }
    }

    /** A left row has one match at most, so where that fails the condition, its columns need only become NULL. */
    private static PlanNode padded(Join join, Expr condition, int rightOffset) {
        Traits traits = join.traits();
        List<Expr> columns = Columns.all(traits);
        Project tested = Columns.project(
                join, Stream.concat(columns.stream(), Stream.of(condition)).toList(), traits.key());
        List<Expr> matched = List.of(new ColumnRef(columns.size(), SqlType.BOOLEAN));
        List<Expr> values = new ArrayList<>(columns.subList(0, rightOffset));
        columns.subList(rightOffset, columns.size())
                .forEach(column ->
                        values.add(new Expr.Case(matched, List.of(column), Expr.Literal.of(null, column.type()))));
        return new Project(tested, List.copyOf(values), tested.names().subList(0, columns.size()), traits.key());
    }

    private static SqlType common(JoinCondition.Equality equality) {
        return TypeRules.common(equality.left().type(), equality.right().type()).orElseThrow();
    }

    static boolean isMadeOfTables(PlanNode node) {
        return node.traits().table()
                && node.walk().allMatch(below -> below.traits().table());
    }

    /** Whether its rows are those of a topic, but for filters and projections. */
    private static boolean isStored(PlanNode table) {
        return table.walk()
                .allMatch(node -> node instanceof Scan
                        || node instanceof Filter
                        || node instanceof Project
                        || node instanceof Materialize);
    }

    boolean isGlobal(PlanNode table) {
        return isStored(table)
                && table.walk()
                        .anyMatch(node -> node instanceof Scan scan
                                && environment
                                        .catalog()
                                        .source(scan.source())
                                        .orElseThrow()
                                        .handling()
                                        .global());
    }

    /** A table that is looked up is always read whole. */
    private static PlanNode fromBeginning(PlanNode node) {
        return node instanceof Scan scan
                ? scan.startingAt(true, List.of())
                : node.withInputs(
                        node.inputs().stream().map(Joins::fromBeginning).toList());
    }

    private static int width(PlanNode node) {
        return node.traits().schema().size();
    }
}
