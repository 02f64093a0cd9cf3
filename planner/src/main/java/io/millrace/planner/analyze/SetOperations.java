package io.millrace.planner.analyze;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Union;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Plans UNION, INTERSECT and EXCEPT. Columns go by position, and take the names of the first query. */
final class SetOperations {
    private final Relation.SetOperation written;
    private final Environment environment;
    private final List<Subquery> operands;
    private final List<String> names;
    private final List<SqlType> types;

    SetOperations(Relation.SetOperation written, Environment environment) {
        this.written = written;
        this.environment = environment;
        this.operands = written.operands().stream()
                .map(query -> Subquery.plan(query, environment.nested(environment, query.span())))
                .toList();
        this.names = operands.get(0).names();
        this.types = new ArrayList<>(Collections.nCopies(names.size(), SqlType.NULL));
        for (int operand = 0; operand < operands.size(); operand++) {
            admit(operands.get(operand), written.operands().get(operand).span());
        }
    }

    private void admit(Subquery operand, Span span) {
        if (operand.names().size() != names.size()) {
            throw SqlException.at(span, ErrorCode.TYPE_MISMATCH)
                    .because(
                            "this query has %d columns, but the first of the %s has %d",
                            operand.names().size(), written.kind(), names.size());
        }
        List<SqlType> own = operand.node().traits().types();
        for (int column = 0; column < names.size(); column++) {
            SqlException.Builder mismatch = SqlException.at(span, ErrorCode.TYPE_MISMATCH);
            Optional<SqlType> common = TypeRules.common(types.get(column), own.get(column));
            if (common.isEmpty()) {
                throw mismatch.because(
                                "column %s is %s here, but %s before",
                                names.get(column), own.get(column), types.get(column))
                        .hint("Columns go by position. Reorder them, or add a CAST.");
            }
            types.set(column, common.get());
        }
    }

    Subquery plan() {
        if (written.all() && written.kind() != Relation.SetOperation.Kind.UNION) {
            throw SqlException.at(written.span(), ErrorCode.NOT_SUPPORTED)
                    .because("Millrace does not have %s ALL", written.kind())
                    .hint("Leave out ALL, or number equal rows with ROW_NUMBER first.");
        }
        if (written.all()) {
            return operands.stream().anyMatch(operand -> operand.node().traits().table())
                    ? unionOfTables()
                    : unionOfStreams();
        }
        types.forEach(type -> ColumnTypes.requireKeyType(type, written.span()));
        if (written.kind() == Relation.SetOperation.Kind.UNION
                && operands.stream()
                        .noneMatch(operand -> operand.node().traits().table())) {
            return distinct(unionOfStreams().node(), List.of());
        }
        return compared();
    }

    private List<Expr> values(Traits operand) {
        return IntStream.range(0, names.size())
                .mapToObj(column -> Columns.widened(Columns.at(operand, column), types.get(column)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** The result has a key, a window and a ROWTIME where all the streams have them alike. */
    private Subquery unionOfStreams() {
        Traits first = operands.get(0).node().traits();
        List<Traits> all =
                operands.stream().map(operand -> operand.node().traits()).toList();
        boolean keyed = sameWindows()
                && all.stream()
                        .allMatch(each -> each.key().equals(first.key())
                                && first.key().stream()
                                        .allMatch(column ->
                                                Columns.at(each, column).equals(Columns.at(first, column))));
        boolean timed = operands.stream().allMatch(operand -> operand.rowTime() != null);
        List<PlanNode> inputs = new ArrayList<>();
        for (Subquery operand : operands) {
            Traits traits = operand.node().traits();
            List<Expr> values = values(traits);
            traits.key().stream()
                    .filter(column -> keyed && column >= names.size())
                    .forEach(column -> values.add(Columns.at(traits, column)));
            Optional.ofNullable(operand.rowTime()).filter(time -> timed).ifPresent(values::add);
            inputs.add(Columns.project(operand.node(), values, keyed ? first.key() : List.of()));
        }
        return new Subquery(new Union(inputs), names, keyed ? operands.get(0).window() : null);
    }

    private boolean sameWindows() {
        return operands.stream()
                .allMatch(operand ->
                        Objects.equals(operand.window(), operands.get(0).window()));
    }

    private Subquery unionOfTables() {
        KeyWindow window = sameWindows()
                        && operands.stream()
                                .allMatch(operand -> operand.node().traits().table())
                ? operands.get(0).window()
                : null;
        List<PlanNode> tables = operands.stream()
                .map(Subquery::node)
                .map(node -> node.traits().table()
                        ? node
                        : new Numbered(node, node.traits().key()))
                .toList();
        return new Subquery(united(tables, this::values, window == null ? 0 : 2), names, window);
    }

    /**
     * The key is each table's own, then the table's number, then the window's bounds. The tables share key columns as
     * far as their types allow, and a selected column is one if it is in the key of them all.
     */
    private static PlanNode united(List<PlanNode> tables, Function<Traits, List<Expr>> selected, int bounds) {
        List<Traits> all = tables.stream().map(PlanNode::traits).toList();
        List<List<Expr>> rows = all.stream()
                .<List<Expr>>map(traits -> new ArrayList<>(selected.apply(traits)))
                .toList();
        List<List<Expr>> keys = all.stream()
                .<List<Expr>>map(traits -> traits.key().subList(0, traits.key().size() - bounds).stream()
                        .<Expr>map(column -> Columns.at(traits, column))
                        .collect(Collectors.toCollection(ArrayList::new)))
                .toList();
        List<Integer> each = IntStream.range(0, tables.size()).boxed().toList();
        List<Integer> key = new ArrayList<>();
        for (int column : IntStream.range(0, rows.get(0).size()).toArray()) {
            if (each.stream()
                    .allMatch(table -> keys.get(table).contains(rows.get(table).get(column)))) {
                key.add(column);
                each.forEach(table -> keys.get(table).remove(rows.get(table).get(column)));
            }
        }
        Consumer<IntFunction<Expr>> addKeyColumn = value -> {
            key.add(rows.get(0).size());
            each.forEach(table -> rows.get(table).add(value.apply(table)));
        };
        for (List<Expr> unplaced : keys) {
            while (!unplaced.isEmpty()) {
                SqlType type = unplaced.get(0).type();
                addKeyColumn.accept(table -> take(keys.get(table), type));
            }
        }
        int branch = rows.get(0).size();
        addKeyColumn.accept(table -> Expr.Literal.of(table + 1, SqlType.INTEGER));
        for (int fromEnd :
                IntStream.iterate(bounds, left -> left > 0, left -> left - 1).toArray()) {
            addKeyColumn.accept(table -> Columns.at(
                    all.get(table),
                    all.get(table).key().get(all.get(table).key().size() - fromEnd)));
        }
        return new Union(each.stream()
                .<PlanNode>map(table -> {
                    List<String> named = new ArrayList<>(Columns.project(tables.get(table), rows.get(table), key)
                            .names());
                    named.set(branch, "$BRANCH");
                    return new Project(
                            tables.get(table), List.copyOf(rows.get(table)), List.copyOf(named), List.copyOf(key));
                })
                .toList());
    }

    private static Expr take(List<Expr> unplaced, SqlType type) {
        Optional<Expr> found =
                unplaced.stream().filter(column -> column.type().equals(type)).findFirst();
        found.ifPresent(unplaced::remove);
        return found.orElseGet(() -> Expr.Literal.of(null, type));
    }

    /** Counts how many rows of each query have each value. */
    private Subquery compared() {
        List<PlanNode> marked = new ArrayList<>();
        int marks = written.kind() == Relation.SetOperation.Kind.UNION ? 0 : operands.size();
        for (Subquery operand : operands) {
            // A stream's repeats are dropped at once, so that it costs no more than its distinct rows.
            PlanNode table = operand.node().traits().table()
                    ? operand.node()
                    : distinct(operand.node(), List.of()).node();
            Traits traits = table.traits();
            List<Expr> values = values(traits);
            IntStream.range(0, marks)
                    .forEach(mark -> values.add(Expr.Literal.of(mark == marked.size() ? true : null, SqlType.BOOLEAN)));
            List<Integer> key = IntStream.range(
                            values.size(), values.size() + traits.key().size())
                    .boxed()
                    .toList();
            traits.key().forEach(column -> values.add(Columns.at(traits, column)));
            marked.add(Columns.project(table, values, key));
        }
        PlanNode all = united(marked, traits -> Columns.all(traits).subList(0, names.size() + marks), 0);
        if (!all.walk().allMatch(PlanNode::isDeterministic)) {
            throw SqlException.at(written.span(), ErrorCode.INVALID_QUERY)
                    .because(
                            "%s must take back rows as it added them, so they cannot depend on the clock or on chance",
                            written.kind())
                    .hint("Keep those rows with CREATE TABLE ... AS SELECT first.");
        }
        PlanNode counts = distinct(
                        all,
                        IntStream.range(0, marks)
                                .mapToObj(mark -> Columns.count(names.size() + mark, environment.expressions()))
                                .toList())
                .node();
        List<Expr> tests = IntStream.range(0, marks)
                .<Expr>mapToObj(mark -> new Expr.Comparison(
                        mark > 0 && written.kind() == Relation.SetOperation.Kind.EXCEPT
                                ? Expr.Comparison.Operator.EQUAL
                                : Expr.Comparison.Operator.GREATER,
                        new ColumnRef(names.size() + mark, SqlType.BIGINT),
                        Expr.Literal.of(0L, SqlType.BIGINT)))
                .toList();
        Traits traits = counts.traits();
        return new Subquery(
                marks == 0
                        ? counts
                        : Columns.project(new Filter(counts, new Expr.And(tests)), values(traits), traits.key()),
                names,
                null);
    }

    private Subquery distinct(PlanNode rows, List<AggregateCall> calls) {
        List<Integer> selected = IntStream.range(0, names.size()).boxed().toList();
        return new Subquery(Aggregate.plain(rows, selected, calls), names, null);
    }
}
