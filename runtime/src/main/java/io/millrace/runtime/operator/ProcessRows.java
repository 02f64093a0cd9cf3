package io.millrace.runtime.operator;

import io.millrace.planner.plan.ProcessorCall;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a user's processor. When the clock fires timers depends on where epochs end and on other tasks. So before each
 * row, its key's timers are fired up to the stream time of the row's source partition, which the clock cannot have
 * passed. What a key sees then depends on its source alone.
 */
final class ProcessRows implements Operator, Backlog {
    /** If a key has more timers than this to fire before a row, the row waits. */
    private static final int TIMERS_PER_ROW = 1_000;

    private static final int WALL_LANE = 2;
    private static final int EVENT_LANE = 1;

    private final EventClock input;
    private final TaskContext context;
    private final Timers byEventTime;
    private final Timers byWallClock;
    private final ProcessorStore states;
    private final KeyTimers timers;
    private final ProcessorRunner calls;
    private final QueuedRows held;
    private final RowCodec keyCodec;
    private final Evaluator argument;
    private final Row evaluated = new Row(1);
    private final ByteWriter key = new ByteWriter();
    private final Origin rowOrigin = new Origin();

    /** The context has the output's clock, which stays behind every timer and held row. */
    ProcessRows(ProcessorCall node, int storeId, EventClock input, TaskContext context, Operator next) {
        Store store = context.store();
        Traits rows = node.input().traits();
        this.input = input;
        this.context = context;
        this.byEventTime = new Timers(store, storeId + 1, EVENT_LANE, (time, payload) -> wake(false, time, payload));
        this.byWallClock = new Timers(store, storeId + 1, WALL_LANE, (time, payload) -> wake(true, time, payload));
        this.states = new ProcessorStore(store, storeId, byEventTime);
        this.timers = new KeyTimers(store, storeId, byEventTime, byWallClock);
        this.calls = new ProcessorRunner(node, states, timers, context, next);
        this.held = new QueuedRows(store, storeId + 1, rows, rows.schema().size());
        this.keyCodec = RowCodec.forKey(rows.types(), node.groupBy());
        this.argument = new ExpressionCompiler(failure -> {
                    throw failure;
                })
                .evaluator(node.row());
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value for a processor");
            return;
        } else if (keyCodec.hasNull(row)) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "its PARTITION BY column is NULL");
            return;
        }
        long nowMillis = Math.max(input.observe(row), row.timeMillis());
        if (held.size() > 0 || !process(row, nowMillis, TIMERS_PER_ROW)) {
            held.add(row, context.origin(), nowMillis, input.nowMillis());
        }
    }

    /** Returns false if timers used up the budget before the row's turn came. */
    private boolean process(Row row, long nowMillis, int budget) {
        // Where one task sees all rows, those emitted here move the clock of later steps, so no key may run ahead.
        boolean allKeys = context.clock().followsRows() && byEventTime.mayBeDue(input.nowMillis());
        if (!allKeys) {
            calls.turnTo(keyCodec.write(row, key.clear()));
        }
        if (allKeys || timers.due(false, nowMillis) != null) {
            rowOrigin.copy(context.origin());
            context.origin().clear();
            if (allKeys) {
                byEventTime.fire(input.nowMillis(), budget);
                calls.turnTo(keyCodec.write(row, key.clear()));
            }
            boolean caughtUp = fire(false, nowMillis, budget) < budget;
            context.origin().copy(rowOrigin);
            if (!caughtUp) {
                return false;
            }
        }
        argument.evaluate(row, evaluated, 0);
        context.origin().streamTimeMillis = nowMillis;
        calls.process(evaluated.getObject(0), row.timeMillis(), nowMillis);
        return true;
    }

    private int fire(boolean wall, long nowMillis, int budget) {
        int fired = 0;
        for (KeyTimers.Timer timer; fired < budget && (timer = timers.due(wall, nowMillis)) != null; fired++) {
            calls.fire(timer, wall ? Math.max(0, input.announcedMillis()) : timer.timeMillis());
        }
        return fired;
    }

    private int wake(boolean wall, long timeMillis, ByteReader payload) {
        if (payload.readByte() == ProcessorStore.LANE) {
            states.onTimer(
                    timeMillis,
                    key.clear()
                            .writeByte(ProcessorStore.LANE)
                            .write(payload.array(), payload.position(), payload.remaining()));
            return 1;
        }
        calls.turnTo(key.clear().write(payload.array(), payload.position(), payload.remaining()));
        int fired = fire(wall, timeMillis, Integer.MAX_VALUE);
        timers.woke(wall);
        timers.save();
        return fired;
    }

    @Override
    public List<Timers> wallTimers() {
        return List.of(byWallClock);
    }

    @Override
    public boolean isFull() {
        return held.size() > 0;
    }

    @Override
    public boolean isBehind() {
        long nowMillis = input.announcedMillis();
        return held.size() > 0
                || byEventTime.mayBeDue(nowMillis)
                || context.clock().nowMillis() < nowMillis;
    }

    @Override
    public void catchUp(int budget) {
        while (held.size() > 0) {
            QueuedRows.Held first = held.first();
            context.origin().copy(first.origin());
            if (!process(first.row(), first.origin().streamTimeMillis, budget)) {
                return;
            }
            held.removeFirst();
        }
        context.origin().clear();
        long nowMillis = input.announcedMillis();
        byEventTime.fire(nowMillis, budget);
        context.clock().advanceTo(byEventTime.mayBeDue(nowMillis) ? byEventTime.earliestMillis() - 1 : nowMillis);
    }

    @Override
    public void flush() {
        held.flush();
    }
}
