package io.millrace.runtime.read;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The keys that the rows of one side of a join ask of a table on the other, so that it need not be scanned. */
final class WantedKeys {
    /** Beyond this, planning the lookups costs about as much as scanning a table of 100,000 rows. */
    private static final int MOST = 2_000;

    private final Fragment fragment;
    private final List<Expr> values;
    private final List<Evaluator> evaluators;
    private final Set<List<Expr>> keys = new HashSet<>();
    private final Row cell = new Row(1);

    private WantedKeys(Fragment fragment, List<Expr> values, Row arguments) {
        this.fragment = fragment;
        this.values = values;
        this.evaluators = values.stream()
                .map(new ExpressionCompiler(failure -> {}, arguments)::evaluator)
                .toList();
    }

    /** Null unless the step would scan a table, and the join gives each of that table's key columns a value. */
    static @Nullable WantedKeys of(PullProgram.Step step, FiniteJoin join, boolean isLeft, Row arguments) {
        if (!(step instanceof PullProgram.Read read) || read.fragment().read.keys() != null) {
            return null;
        }
        Fragment fragment = read.fragment();
        Map<Integer, Expr> byColumn = new TreeMap<>();
        for (FiniteJoin.Equal equal : join.equalities()) {
            Expr own = isLeft ? equal.left() : equal.right();
            Expr other = isLeft ? equal.right() : equal.left();
            int column = storedColumn(fragment.plan.root(), own);
            boolean alike = own.type().equals(other.type())
                    ? TypeRules.isOrdered(own.type()) || own.type().equals(SqlType.BOOLEAN)
                    : TypeRules.isInteger(own.type()) && TypeRules.isInteger(other.type());
            if (column >= 0 && column < fragment.read.keyWidth() && alike) {
                byColumn.put(column, other);
            }
        }
        return byColumn.size() < fragment.read.keyWidth() || byColumn.isEmpty()
                ? null
                : new WantedKeys(fragment, List.copyOf(byColumn.values()), arguments);
    }

    /** The table's column that a value of the node's rows is a copy of, or -1. */
    private static int storedColumn(PlanNode node, Expr value) {
        if (!(value instanceof Expr.ColumnRef column)) {
            return -1;
        }
        if (node instanceof Project project) {
            return storedColumn(project.input(), project.expressions().get(column.index()));
        }
        if (node instanceof Filter filter) {
            return storedColumn(filter.input(), value);
        }
        return node instanceof TableRead ? column.index() : -1;
    }

    boolean areTooMany() {
        return keys.size() > MOST;
    }

    void add(Row row) {
        if (areTooMany()) {
            return;
        }
        List<Expr> key = new ArrayList<>(values.size());
        for (int column = 0; column < values.size(); column++) {
            SqlType type = fragment.read.traits().schema().get(column).type();
            evaluators.get(column).evaluate(row, cell, 0);
            if (cell.isNull(0)) {
                return;
            }
            // A BIGINT that is cut to an INTEGER finds a row that the join's own test then drops.
            key.add(Expr.Literal.of(cell.get(0, type), type));
        }
        keys.add(key);
    }

    /** The read of just these keys, or of the whole table if they are too many. */
    PullProgram.Read read() {
        return new PullProgram.Read(
                areTooMany()
                        ? fragment
                        : new Fragment(
                                new Fragment.Plan(narrowed(fragment.plan.root()), fragment.plan.parameters()),
                                fragment.keeper));
    }

    private PlanNode narrowed(PlanNode node) {
        return node instanceof TableRead all
                ? new TableRead(all.table(), List.copyOf(keys), all.boundsOn(all.keyWidth()), all.traits())
                : node.withInputs(List.of(narrowed(node.inputs().get(0))));
    }
}
