package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Where columns end up when only some of them are kept. */
final class Positions {
    private final int[] kept;

    Positions(BitSet kept) {
        this.kept = kept.stream().toArray();
    }

    /** The old positions of the columns that are kept. */
    BitSet kept() {
        BitSet columns = new BitSet();
        Arrays.stream(kept).forEach(columns::set);
        return columns;
    }

    /** The new position of a column, which is negative if it is not kept. */
    int of(int column) {
        return Arrays.binarySearch(kept, column);
    }

    /** The new positions of those of the columns that are kept. */
    List<Integer> ofKept(List<Integer> columns) {
        return columns.stream().map(this::of).filter(position -> position >= 0).toList();
    }

    /** From a list with an element for each column, those of the kept ones. */
    <T> List<T> select(List<T> perColumn) {
        return Arrays.stream(kept).mapToObj(perColumn::get).toList();
    }

    Expr rebind(Expr expression) {
        return expression.substitute(column -> new ColumnRef(of(column.index()), column.type()));
    }
}
