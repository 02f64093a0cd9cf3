package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.Processor;
import io.millrace.extension.Struct;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.plan.ProcessorCall;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.FunctionFailures;
import io.millrace.runtime.expr.JavaValues;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.StateException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls a user's processor for the key in hand. Each call takes effect as a whole, or not at all. */
final class ProcessorRunner implements Processor.Context<Object> {
    private final String name;
    private final Processor<Object, Object> processor;
    private final Conversions.Conversion toJava;
    private final Conversions.Conversion toSql;
    private final ProcessorStore states;
    private final KeyTimers timers;
    private final TaskContext context;
    private final Operator next;
    private final List<SqlType.Column> keyColumns;
    private final List<SqlType> outputTypes;
    private final RowCodec keyCodec;
    private final Row output;
    private final ByteReader in = new ByteReader();
    private final List<Struct> emitted = new ArrayList<>();
    private ByteWriter group = new ByteWriter();
    private boolean keyIsRead;
    private boolean calling;
    private long timeMillis;
    private long nowMillis;
    private KeyTimers.@Nullable Timer firing;

    ProcessorRunner(ProcessorCall node, ProcessorStore states, KeyTimers timers, TaskContext context, Operator next) {
        Overload overload = Functions.installed().overloadOf(node.call());
        JavaValues values = JavaValues.of(overload);
        this.name = node.call().name();
        this.processor = overload.processor(
                new ProcessorStates(states, values, 0), node.call().arguments());
        this.toJava = values.toJava(overload.typeArgument(0), node.row().type());
        this.toSql = values.toSql(overload.javaResult(), node.call().type());
        this.states = states;
        this.timers = timers;
        this.context = context;
        this.next = next;
        this.keyColumns = node.traits().schema().subList(0, node.groupBy().size());
        this.outputTypes = node.traits().types();
        this.keyCodec = RowCodec.forKey(outputTypes, node.traits().key());
        this.output = new Row(outputTypes.size());
    }

    /** Makes a key the one in hand. The writer must not change while it is. */
    void turnTo(ByteWriter key) {
        group = key;
        keyIsRead = false;
        timers.load(key);
    }

    void process(Object row, long rowMillis, long nowMillis) {
        call(row, null, rowMillis, nowMillis);
    }

    /** A timer for a time that had already passed does not take its key's states back to then. */
    void fire(KeyTimers.Timer timer, long eventMillis) {
        timers.cancel(timer.name());
        call(null, timer, eventMillis, Math.max(eventMillis, timer.setMillis()));
    }

    private void call(@Nullable Object row, KeyTimers.@Nullable Timer timer, long eventMillis, long nowMillis) {
        timeMillis = eventMillis;
        this.nowMillis = nowMillis;
        firing = timer;
        emitted.clear();
        states.begin(group, nowMillis);
        calling = true;
        try {
            if (timer == null) {
                processor.process(toJava.apply(requireNonNull(row)), this);
            } else {
                processor.onTimer(timer.name(), this);
            }
        } catch (StateException disk) {
            throw disk;
        } catch (Throwable thrown) {
            undo(FunctionFailures.of(name, thrown), timer);
            return;
        } finally {
            calling = false;
        }
        states.end(true);
        timers.save();
        for (Struct result : emitted) {
            readKey();
            for (int column = keyColumns.size(); column < output.width() - 1; column++) {
                output.set(column, outputTypes.get(column), result.get(column - keyColumns.size()));
            }
            output.setLong(output.width() - 1, eventMillis);
            output.stamp(eventMillis, false);
            next.accept(output, null);
        }
    }

    private void undo(EvaluationException failure, KeyTimers.@Nullable Timer timer) {
        states.end(false);
        timers.load(group);
        if (timer != null) {
            timers.cancel(timer.name());
            timers.save();
        }
        Supplier<String> detail = () ->
                failure.getMessage() + (timer == null ? "" : ", at timer " + EvaluationException.quote(timer.name()));
        if (timer != null || !context.skips().divertsFailedRow(detail)) {
            context.skips().skipped(SkipReason.FAILED_EXPRESSION, detail);
        }
    }

    private void readKey() {
        if (!keyIsRead) {
            keyCodec.read(in.reset(group.array(), 0, group.length()), output);
            keyIsRead = true;
        }
    }

    private void requireCall() {
        if (!calling) {
            throw new IllegalStateException("a context can be used only during the call that it was given to");
        }
    }

    @Override
    public Struct key() {
        requireCall();
        readKey();
        @Nullable Object[] values = new Object[keyColumns.size()];
        Arrays.setAll(values, at -> output.get(at, outputTypes.get(at)));
        return new Struct(keyColumns.stream().map(SqlType.Column::name).toList(), values);
    }

    @Override
    public long timeMillis() {
        return timeMillis;
    }

    @Override
    public long wallClockMillis() {
        return context.wallClock().nowMillis();
    }

    @Override
    public List<Processor.Header> headers() {
        return context.origin().headers.stream()
                .map(header -> new Processor.Header(
                        header.name(),
                        header.value() == null
                                ? null
                                : ByteBuffer.wrap(header.value().clone())))
                .toList();
    }

    @Override
    public void emit(Object row) {
        requireCall();
        emitted.add((Struct) toSql.apply(requireNonNull(row, "it emitted null")));
    }

    @Override
    public void setTimer(String timer, long eventTimeMillis) {
        set(false, timer, eventTimeMillis);
    }

    @Override
    public void setWallClockTimer(String timer, long wallClockMillis) {
        set(true, timer, wallClockMillis);
    }

    /** A timer that sets another on its own clock moves time on, or the two could fire for ever. */
    private void set(boolean wall, String timer, long millis) {
        requireCall();
        long earliest = firing != null && firing.wall() == wall ? firing.timeMillis() + 1 : 0;
        long dueMillis = Math.max(earliest, millis);
        long setMillis = wall || dueMillis < nowMillis ? nowMillis : 0;
        timers.set(new KeyTimers.Timer(wall, dueMillis, setMillis, requireNonNull(timer, "a timer needs a name")));
    }

    @Override
    public void cancelTimer(String timer) {
        requireCall();
        timers.cancel(timer);
    }
}
