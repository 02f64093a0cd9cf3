package io.millrace.runtime.operator;

import io.millrace.planner.plan.Await;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.Awaiting;
import io.millrace.runtime.row.Row;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets rows wait for the futures in their expressions, and passes them on in order. The output's clock waits too. */
final class AwaitRows implements Operator, Backlog {
    private record Started(Row row, Awaiting.Attempt[] attempts) {}

    private final List<Awaiting> expressions;
    private final int inputWidth;
    private final int concurrency;
    private final EventClock input;
    private final TaskContext context;
    private final Operator next;
    private final QueuedRows held;
    /** The first of the held rows. */
    private final Deque<Started> started = new ArrayDeque<>();

    /** The context has the output's clock. */
    AwaitRows(Await node, int storeId, EventClock input, TaskContext context, Operator next) {
        this.expressions = node.expressions().stream().map(Awaiting::new).toList();
        this.inputWidth = node.input().traits().schema().size();
        this.concurrency =
                expressions.stream().mapToInt(Awaiting::concurrency).min().orElseThrow();
        this.input = input;
        this.context = context;
        this.next = next;
        this.held = new QueuedRows(
                context.store(),
                storeId,
                node.input().traits(),
                node.traits().schema().size());
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        held.add(row, context.origin(), input.observe(row), input.nowMillis());
    }

    @Override
    public boolean isFull() {
        return held.size() >= concurrency;
    }

    @Override
    public boolean isWaiting() {
        return held.size() > 0;
    }

    /** Tells from now on whether the rows that wait at present have all gone on. */
    BooleanSupplier markWaitingRows() {
        long end = held.nextNumber();
        return () -> held.size() == 0 || held.first().number() >= end;
    }

    @Override
    public boolean isBehind() {
        if (held.size() == 0) {
            return context.clock().nowMillis() < input.announcedMillis();
        }
        return started.size() < Math.min(concurrency, held.size())
                || started.stream()
                        .flatMap(each -> Arrays.stream(each.attempts()))
                        .anyMatch(Awaiting.Attempt::canAdvance);
    }

    @Override
    public void catchUp(int budget) {
        Iterator<QueuedRows.Held> rows = held.iterator();
        for (int position = 0; position < concurrency && rows.hasNext(); position++) {
            Row row = rows.next().row();
            if (position == started.size()) {
                Awaiting.Attempt[] attempts = new Awaiting.Attempt[row.isTombstone() ? 0 : expressions.size()];
                Arrays.setAll(attempts, at -> new Awaiting.Attempt());
                started.add(new Started(row, attempts));
            }
        }
        for (Started each : started) {
            for (int at = 0; at < each.attempts().length; at++) {
                if (each.attempts()[at].canAdvance()) {
                    expressions.get(at).advance(each.attempts()[at], each.row(), inputWidth + at);
                }
            }
        }
        while (!started.isEmpty()
                && Arrays.stream(started.getFirst().attempts()).allMatch(Awaiting.Attempt::isDone)) {
            release(held.removeFirst(), started.removeFirst());
        }
        if (held.size() == 0) {
            context.clock().advanceTo(input.announcedMillis());
        }
    }

    private void release(QueuedRows.Held row, Started evaluation) {
        context.origin().copy(row.origin());
        context.clock().advanceTo(row.clockMillis());
        for (Awaiting.Attempt attempt : evaluation.attempts()) {
            for (RuntimeException failure : attempt.failures()) {
                Supplier<String> detail = () -> String.valueOf(failure.getMessage());
                if (context.skips().divertsFailedRow(detail)) {
                    return;
                }
                context.skips().skipped(SkipReason.FAILED_EXPRESSION, detail);
            }
        }
        next.accept(row.row(), null);
    }

    @Override
    public void flush() {
        held.flush();
    }
}
