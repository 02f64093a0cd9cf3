package io.millrace.planner.typing;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import java.util.List;
import java.util.stream.Stream;

/**
 * An aggregate call and what it reads from each row.
 *
 * @param call numbers its arguments 0, 1, ... until {@link AggregateCall#withArguments} places them
 */
public record ResolvedAggregate(List<Expr> arguments, AggregateCall call) {
    /** The same call, of the rows that meet a condition. */
    ResolvedAggregate filtered(Expr condition) {
        // An argument is not computed for a row that is left out, since the condition may be there to keep it from
        // failing.
        Stream<Expr> guarded = arguments.stream()
                .map(value -> value.canFail()
                        ? new Expr.Case(List.of(condition), List.of(value), Expr.Literal.of(null, value.type()))
                        : value);
        return new ResolvedAggregate(
                Stream.concat(guarded, Stream.of(condition)).toList(), call.withFilter());
    }

    public ResolvedAggregate with(AggregateCall other) {
        return new ResolvedAggregate(arguments, other);
    }
}
