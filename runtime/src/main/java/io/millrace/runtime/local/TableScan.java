package io.millrace.runtime.local;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.Pipeline;
import io.millrace.runtime.operator.TableView;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.Store;
import io.millrace.runtime.state.StoreView;
import io.millrace.runtime.task.KeyPlacement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a pull query over a snapshot of a table's state, done a few rows at a time. */
final class TableScan {
    private static final Logger LOG = LoggerFactory.getLogger(TableScan.class);

    /** What to read in one task's state: a key, or everything. */
    record Part(int partition, @Nullable Row key) {}

    private final TableRead read;
    private final RowSink sink;
    private final ResultRows result;
    private final TableView view;
    private final Deque<Part> parts = new ArrayDeque<>();
    private final Deque<KeyRange> ranges = new ArrayDeque<>();
    private int partition;
    private int budget;

    TableScan(TransientPlan plan, Stage keeper, RowSink sink) {
        Origin origin = new Origin();
        TaskContext context = new TaskContext(
                new Store(new MemoryState()),
                new EventClock(false, EventClock.UNSET, origin),
                origin,
                (reason, detail) -> LOG.debug("A pull query gave NULL for a value: {}", detail.get()));
        this.sink = sink;
        this.result = new ResultRows(plan, sink);
        Pipeline.Entry entry =
                new Pipeline(plan.root(), context, result, false).entries().get(0);
        this.read = (TableRead) entry.leaf();
        this.view = new TableView(keeper, entry.operator());
        List<List<Expr>> keys = read.keys();
        if (keys == null) {
            IntStream.range(0, keeper.partitions()).forEach(each -> parts.add(new Part(each, null)));
        } else {
            addLookups(keys, keeper.partitions());
        }
    }

    private void addLookups(List<List<Expr>> keys, int partitions) {
        Traits stored = view.storedTraits();
        Partitioning placement = stored.partitioning();
        boolean computable = placement.hash() == Partitioning.Hash.MURMUR2
                && !placement.columns().isEmpty();
        PayloadWriter hashed = computable ? KeyPlacement.keyWriter(stored, placement) : null;
        Set<List<@Nullable Object>> seen = new HashSet<>();
        for (List<Expr> expressions : keys) {
            List<@Nullable Object> values = new ArrayList<>();
            Row key = new Row(expressions.size());
            Row storedRow = new Row(stored.schema().size());
            for (int column = 0; column < key.width(); column++) {
                values.add(ExpressionCompiler.constant(expressions.get(column)));
                key.set(column, read.traits().schema().get(column).type(), values.get(column));
                storedRow.copy(stored.key().get(column), key, column);
            }
            if (!seen.add(values)) {
                continue;
            }
            if (hashed == null) {
                IntStream.range(0, partitions).forEach(each -> parts.add(new Part(each, key)));
            } else {
                parts.add(new Part(KeyPlacement.partitionOf(storedRow, hashed, new ByteWriter(), partitions), key));
            }
        }
    }

    String table() {
        return read.table();
    }

    /** The tasks whose state it has yet to read. */
    Set<Integer> partitions() {
        return parts.stream().map(Part::partition).collect(Collectors.toSet());
    }

    boolean isLimitReached() {
        return result.isLimitReached();
    }

    /** Reads about {@code entries} more entries. Returns whether it has finished. */
    boolean advance(IntFunction<StoreView> states, IntToLongFunction clocks, int entries) {
        budget = entries;
        while (budget > 0 && !isLimitReached() && !sink.isFull()) {
            KeyRange range = ranges.poll();
            if (range != null) {
                readRange(range, states.apply(partition), clocks.applyAsLong(partition));
                continue;
            }
            Part part = parts.poll();
            if (part == null) {
                return true;
            }
            partition = part.partition();
            ranges.addAll(
                    view.ranges(states.apply(partition), part.key(), read.minWindowStart(), read.maxWindowStart()));
        }
        return isLimitReached();
    }

    private void readRange(KeyRange range, StoreView state, long clockMillis) {
        budget--;
        if (range.isSingleKey()) {
            byte[] value = state.get(new ByteWriter().write(range.from()));
            if (value != null) {
                view.emit(range.from(), value, clockMillis);
            }
            return;
        }
        state.scan(range, (key, value) -> {
            view.emit(key, value, clockMillis);
            budget = sink.isFull() ? 0 : budget - 1;
            if (budget <= 0) {
                ranges.push(range.after(key));
            }
            return budget > 0 && !isLimitReached();
        });
    }
}
