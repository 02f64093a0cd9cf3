package io.millrace.planner.expr;

import io.millrace.planner.type.SqlType;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/** A typed expression over one input row, with names resolved and every coercion spelled out. */
public sealed interface Expr {
    SqlType type();

    List<Expr> children();

    /** The same operation on other operands, given in the order of {@link #children()}. */
    Expr withChildren(List<Expr> children);

    /** The input columns that this reads. */
    default BitSet columns() {
        BitSet columns = new BitSet();
        if (this instanceof ColumnRef column) {
            columns.set(column.index());
        }
        children().forEach(child -> columns.or(child.columns()));
        return columns;
    }

    /** Replaces every reference to an input column. */
    default Expr substitute(Function<ColumnRef, Expr> replacement) {
        return this instanceof ColumnRef column
                ? replacement.apply(column)
                : withChildren(children().stream()
                        .map(child -> child.substitute(replacement))
                        .toList());
    }

    record ColumnRef(int index, SqlType type) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of();
        }

        @Override
        public Expr withChildren(List<Expr> children) {
            return this;
        }
    }
}
