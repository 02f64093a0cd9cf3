package io.millrace.runtime.operator;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import org.jspecify.annotations.Nullable;

/**
 * Puts a stream in order of event time, by holding each row until the input's clock is a grace period past it. A row
 * that is later than that goes on at once. The output's clock stays behind the rows that are held.
 *
 * <pre>store id | 06 | time | arrival | the row  ->  nothing</pre>
 */
final class TimeOrder implements Operator, Backlog {
    private static final int LANE = 6;

    private final long graceMillis;
    private final EventClock input;
    private final TaskContext context;
    private final Operator next;
    private final Timers held;
    private final Arrivals arrivals;
    private final RowCodec codec;
    private final ByteWriter payload = new ByteWriter();
    private final Row released;

    /** The context has the output's clock. */
    TimeOrder(Traits stream, int storeId, long graceMillis, EventClock input, TaskContext context, Operator next) {
        this.graceMillis = graceMillis;
        this.input = input;
        this.context = context;
        this.next = next;
        this.held = new Timers(context.store(), storeId, LANE, this::release);
        this.arrivals = new Arrivals(context.store(), storeId);
        this.released = new Row(stream.schema().size());
        this.codec = RowCodec.forValue(stream.types(), RowCodec.leading(released.width()));
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        input.observe(row);
        if (row.isTombstone() || (row.timeMillis() <= dueMillis() && row.timeMillis() < held.earliestMillis())) {

            next.accept(row, null);
        } else {
            held.set(row.timeMillis(), codec.write(row, RowCodec.writeLong(arrivals.next(), payload.clear())));
        }
    }

    private long dueMillis() {
        return input.announcedMillis() - graceMillis;
    }

    private int release(long timeMillis, ByteReader stored) {
        RowCodec.readLong(stored);
        codec.read(stored, released);
        released.stamp(timeMillis, false);
        next.accept(released, null);
        return 1;
    }

    @Override
    public boolean isBehind() {
        return held.mayBeDue(dueMillis()) || context.clock().nowMillis() < dueMillis();
    }

    @Override
    public void catchUp(int budget) {
        held.fire(dueMillis(), budget);
        context.clock().advanceTo(Math.min(dueMillis(), held.earliestMillis()));
    }

    @Override
    public void flush() {
        arrivals.flush();
    }
}
