package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.List;

/**
 * Pairs the rows of two inputs that end, on any conditions. Only in pull queries, where no row changes and so nothing
 * need be kept to take a pair back. The output is the left columns, then the right ones.
 *
 * @param conditions over the output's columns; a pair must meet all
 */
public record FiniteJoin(PlanNode left, PlanNode right, Join.Kind kind, List<Expr> conditions) implements PlanNode {
    /** Values that are equal and not NULL in every pair. Each is over the columns of its own input. */
    public record Equal(Expr left, Expr right) {}

    public int leftWidth() {
        return left.traits().schema().size();
    }

    public List<Equal> equalities() {
        int width = leftWidth();
        List<Equal> found = new ArrayList<>();
        for (Expr condition : conditions) {
            if (condition instanceof Expr.Comparison test
                    && test.operator() == Expr.Comparison.Operator.EQUAL
                    && test.isDeterministic()) {
                boolean inOrder = test.left().columns().length() <= width;
                Expr first = inOrder ? test.left() : test.right();
                Expr second = inOrder ? test.right() : test.left();
                if (!first.isConstant()
                        && first.columns().length() <= width
                        && second.columns().nextSetBit(0) >= width) {
                    found.add(new Equal(first, ofRight(second)));
                }
            }
        }
        return found;
    }

    /** An expression that uses only the right columns of the output, over the right input. */
    public Expr ofRight(Expr expression) {
        int width = leftWidth();
        return expression.substitute(column -> new Expr.ColumnRef(column.index() - width, column.type()));
    }

    @Override
    public Traits traits() {
        List<SqlType.Column> schema = new ArrayList<>(left.traits().schema());
        schema.addAll(right.traits().schema());
        return new Traits(List.copyOf(schema), List.of(), false, Partitioning.arbitrary(1));
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(left, right);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new FiniteJoin(inputs.get(0), inputs.get(1), kind, conditions);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.finiteJoin(this);
    }
}
