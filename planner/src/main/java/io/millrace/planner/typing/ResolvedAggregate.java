package io.millrace.planner.typing;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import java.util.List;

/**
 * An aggregate call and what it reads from each row.
 *
 * @param call numbers its arguments 0, 1, ... until {@link AggregateCall#withArguments} places them
 */
public record ResolvedAggregate(List<Expr> arguments, AggregateCall call) {}
