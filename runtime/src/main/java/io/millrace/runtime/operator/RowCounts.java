package io.millrace.runtime.operator;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.runtime.row.Row;
import java.util.IdentityHashMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Counts the rows that each node of a plan passes on, with as few steps in their way as will do. */
final class RowCounts {
    private final IdentityHashMap<PlanNode, Counter> counters = new IdentityHashMap<>();

    private static final class Counter implements Operator {
        private final Operator next;
        private long rows;

        Counter(Operator next) {
            this.next = next;
        }

        @Override
        public void accept(Row row, @Nullable Row before) {
            rows++;
            next.accept(row, before);
        }
    }

    /** Where a node is to send the rows that are for {@code next}. The result only takes rows; it flushes nothing. */
    Operator from(PlanNode node, Operator next) {
        if (node.inputs().isEmpty() || node instanceof Project) {
            return next;
        }
        Counter counter = new Counter(next);
        counters.put(node, counter);
        return counter;
    }

    /** Leaves are counted by whoever feeds them, and a projection passes on what it gets. */
    long of(PlanNode node, ToLongFunction<PlanNode> leaves) {
        if (node.inputs().isEmpty()) {
            return leaves.applyAsLong(node);
        }
        Counter counter = counters.get(node);
        return counter == null ? of(node.inputs().get(0), leaves) : counter.rows;
    }
}
