package io.millrace.runtime.expr;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ResolvedAggregate;
import io.millrace.planner.typing.Semantics;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.List;

/** One group of an aggregate over a column X. Its state starts at column 1, to show that offsets are heeded. */
final class Group {
    private static final int OFFSET = 1;

    final AggregateCall call;
    final Row state;

    private final Semantics semantics;
    private final String type;
    private final List<Expr> arguments;
    private final Accumulator accumulator;

    Group(Semantics semantics, String type, ResolvedAggregate resolved) {
        this.semantics = semantics;
        this.type = type;
        call = resolved.call();
        arguments = resolved.arguments();
        accumulator =
                Accumulators.create(call, arguments.stream().map(Expr::type).toList(), OFFSET);
        state = new Row(OFFSET + call.stateTypes().size());
        accumulator.initialize(state);
    }

    static Group of(Semantics semantics, String type, String call) {
        return new Group(
                semantics, type, new Sql(semantics).with("X", type, null).aggregate(call));
    }

    Group add(Object... values) {
        Arrays.stream(values).forEach(value -> accumulator.add(state, input(value)));
        return this;
    }

    Group retract(Object... values) {
        Arrays.stream(values).forEach(value -> accumulator.retract(state, input(value)));
        return this;
    }

    /** Takes the other's state through its declared types, as a repartition does. */
    Group merge(Group later) {
        int shift = 2;
        Row partial = new Row(state.width() + shift);
        for (int at = 0; at < call.stateTypes().size(); at++) {
            SqlType column = call.stateTypes().get(at);
            partial.set(OFFSET + shift + at, column, later.state.get(OFFSET + at, column));
        }
        Accumulators.create(call, List.of(), OFFSET).merge(state, partial, shift);
        return this;
    }

    Object result() {
        return resultOf(state);
    }

    Object resultOf(Row someState) {
        Row output = new Row(1);
        accumulator.result(someState, output, 0);
        return output.get(0, call.type());
    }

    private Row input(Object value) {
        Sql sql = new Sql(semantics).with("X", type, value);
        Row input = new Row(arguments.size());
        for (int at = 0; at < arguments.size(); at++) {
            input.set(at, arguments.get(at).type(), sql.value(arguments.get(at)));
        }
        return input;
    }
}
