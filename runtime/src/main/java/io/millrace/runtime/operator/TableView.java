package io.millrace.runtime.operator;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.expr.Condition;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.StoreView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the entries in a store into the rows of the table that a query keeps, by putting them through the query's own
 * last filters and projections. So a result is stored once, not again for readers. Used by one thread at a time.
 */
public final class TableView {
    private final StoredTable stored;
    private final PlanNode storing;
    private final Operator first;

    /** Passes rows to {@code next} with the columns of a {@link TableRead}. */
    public TableView(Stage lastStage, Operator next) {
        this(lastStage, next, false);
    }

    /** If {@code deletesHidden}, a row that is filtered out is passed on as a tombstone. */
    TableView(Stage lastStage, Operator next, boolean deletesHidden) {
        PlanNode node = lastStage.root() instanceof Sink sink ? sink.input() : lastStage.root();
        // The query reported these failures when it computed the rows.
        Compilers compilers = Compilers.reportingTo((reason, detail) -> {});
        Operator operator = appendingTime(node.traits().schema().size(), next);
        while (true) {
            if (node instanceof Filter filter) {
                operator = deletesHidden
                        ? deleting(compilers.quiet().condition(filter.condition()), operator)
                        : new FilterRows(filter, compilers, (reason, detail) -> {}, operator);
            } else if (node instanceof Project project) {
                operator = new ProjectRows(project, compilers, operator);
            } else {
                break;
            }
            node = node.inputs().get(0);
        }
        int storeId = Pipeline.storeId(lastStage.statefulNodes(), node);
        this.stored = node instanceof Aggregate aggregate
                ? new GroupLayout(aggregate, storeId)
                : new TableRows(node.traits(), storeId);
        this.storing = node;
        this.first = operator;
    }

    private static Operator deleting(Condition condition, Operator next) {
        return (row, before) -> {
            row.stamp(row.timeMillis(), row.isTombstone() || !condition.test(row));
            next.accept(row, null);
        };
    }

    private static Operator appendingTime(int width, Operator next) {
        Row output = new Row(width + 1);
        return (row, before) -> {
            output.copy(0, row, 0, width);
            output.setLong(width, row.timeMillis());
            output.stamp(row.timeMillis(), row.isTombstone());
            next.accept(output, null);
        };
    }

    /** Of the node whose state is read. */
    public Traits storedTraits() {
        return storing.traits();
    }

    /** As {@link StoredTable#ranges}. */
    public List<KeyRange> ranges(StoreView state, @Nullable Row key, long minWindowStart, long maxWindowStart) {
        return stored.ranges(state, key, minWindowStart, maxWindowStart);
    }

    /** As {@link #ranges} for every key, narrowed to the entries whose encoded key columns lie in a range. */
    public List<KeyRange> rangesWithin(StoreView state, KeyRange keys, long minWindowStart, long maxWindowStart) {
        return stored.ranges(state, null, minWindowStart, maxWindowStart).stream()
                .map(all -> new KeyRange(
                        new ByteWriter().write(all.from()).write(keys.from()).toArray(),
                        new ByteWriter().write(all.from()).write(keys.to()).toArray()))
                .toList();
    }

    /** Passes on the entry's row, unless it has expired or is filtered out. */
    public void emit(byte[] key, byte[] value, long clockMillis) {
        Row row = stored.read(key, value, clockMillis);
        if (row != null) {
            first.accept(row, null);
        }
    }
}
