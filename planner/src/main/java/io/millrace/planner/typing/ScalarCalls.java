package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.INVALID_ARGUMENTS;
import static java.util.stream.Collectors.joining;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.function.FunctionDescription;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.function.Routine;
import io.millrace.planner.function.TypeBindings;
import io.millrace.planner.function.TypePattern;
import io.millrace.planner.function.TypePattern.LambdaOf;
import io.millrace.planner.function.builtin.Regex;
import io.millrace.planner.function.time.DatePart;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses the overload that a call of a scalar function means, and brings the arguments to its types. */
final class ScalarCalls {
    private static final Set<String> SINGULAR_UNITS = Set.of("MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY");

    private final Functions functions;
    private final KsqlRewrites ksql;
    private final Translation translation;

    private record Candidate(Overload overload, TypeBindings bindings) {}

    ScalarCalls(Functions functions, KsqlRewrites ksql, Translation translation) {
        this.functions = functions;
        this.ksql = ksql;
        this.translation = translation;
    }

    Expr resolve(Expression.Call call) {
        String name = call.name().name().toUpperCase(Locale.ROOT);
        List<Overload> overloads = functions.overloads(name);
        if (overloads.isEmpty()) {
            return inlined(functions.routine(name).orElseThrow(() -> functions.unknown(call.name())), call);
        } else if (overloads.get(0).processed() != null) {
            throw SqlException.at(call.span(), INVALID_ARGUMENTS)
                    .because("%s is a processor, which is called in FROM", name)
                    .hint("Write FROM %s(TABLE stream PARTITION BY column, ...).", name);
        }
        // Lambdas wait until the other arguments have settled the types of their parameters.
        Map<Integer, Expr> values = new HashMap<>();
        List<Expression> written = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            Expression read = name.equals("DATE_BIN") && argument instanceof Expression.IntervalLiteral length
                    ? new Expression.IntegerLiteral(TimeSyntax.millis(length), length.span())
                    : asUnit(argument, written.size(), overloads);
            if (!(read instanceof Expression.Lambda || read instanceof Expression.IntervalUnit)) {
                values.put(written.size(), ksql.argument(translation.translate(read)));
            }
            written.add(read);
        }
        Candidate best = overloads.stream()
                .filter(overload -> !call.star() && overload.takes(written.size()))
                .map(overload -> new Candidate(overload, new TypeBindings()))
                .filter(candidate -> fits(candidate, written, values))
                .min(Comparator.comparing(
                                (Candidate candidate) -> candidate.bindings().cost())
                        .thenComparing(candidate -> candidate.overload().isVariadic()))
                .orElseThrow(() -> refusal(functions, call, describe(written, values)));
        List<Expr> arguments = IntStream.range(0, written.size())
                .mapToObj(at -> argument(best, at, written.get(at), values.get(at)))
                .toList();
        Overload overload = best.overload();
        SqlType type = overload.resultType(best.bindings());
        return new Expr.Call(
                name,
                overload.signature(),
                arguments,
                type,
                !overload.declared().deterministic() || overload.returnsFuture());
    }

    private Expr inlined(Routine routine, Expression.Call call) {
        List<Expr> values =
                call.arguments().stream().map(translation::translate).toList();
        if (call.star() || values.size() != routine.parameters().size()) {
            throw refusal(
                    functions,
                    call,
                    values.stream().map(value -> value.type().toString()).toList());
        }
        List<Expr> arguments = new ArrayList<>();
        for (SqlType.Column parameter : routine.parameters()) {
            Expression written = call.arguments().get(arguments.size());
            Expr value = Arguments.placed(written, values.get(arguments.size()), parameter.type(), false);
            arguments.add(Coercions.assign(value, parameter.type(), written.span()));
        }
        return routine.applyTo(arguments);
    }

    /** Where a unit is wanted, a singular such as DAY is one and not a column. */
    private static Expression asUnit(Expression argument, int position, List<Overload> overloads) {
        if (argument instanceof Expression.Column column
                && column.source() == null
                && SINGULAR_UNITS.contains(column.name().name())
                && overloads.stream()
                        .allMatch(overload -> position < overload.parameters().size()
                                && overload.parameter(position).pattern() instanceof TypePattern.Unit)) {
            return new Expression.IntervalUnit(TimeUnit.valueOf(column.name().name() + "S"), column.span());
        }
        return argument;
    }

    private static boolean fits(Candidate candidate, List<Expression> written, Map<Integer, Expr> values) {
        return IntStream.range(0, written.size()).allMatch(at -> {
            TypePattern pattern = candidate.overload().parameter(at).pattern();
            if (pattern instanceof LambdaOf wanted) {
                return written.get(at) instanceof Expression.Lambda lambda
                        && lambda.parameters().size() == wanted.parameters().size();
            }
            Expr value = values.get(at);
            return value == null
                    ? pattern instanceof TypePattern.Unit && written.get(at) instanceof Expression.IntervalUnit
                    : candidate.bindings().accept(pattern, value.type());
        });
    }

    private Expr argument(Candidate chosen, int position, Expression written, @Nullable Expr value) {
        TypePattern pattern = chosen.overload().parameter(position).pattern();
        if (value instanceof Literal literal
                && literal.text() != null
                && pattern instanceof TypePattern.Parsed parsed
                && parsed.parser().getReturnType() == DatePart.class) {
            try {
                return Literal.of(DatePart.of(literal.text()).name(), SqlType.STRING);
            } catch (EvaluationException unknown) {
                throw SqlException.at(written.span(), INVALID_ARGUMENTS).because("%s", unknown.getMessage());
            }
        }
        if (value instanceof Literal literal
                && literal.text() != null
                && pattern instanceof TypePattern.Parsed parsed
                && parsed.parser().getReturnType() == Regex.class) {
            try {
                var unused = Regex.of(literal.text());
            } catch (EvaluationException malformed) {
                throw SqlException.at(written.span(), INVALID_ARGUMENTS)
                        .because("%s", malformed.getMessage())
                        .causedBy(malformed);
            }
        }
        if (value != null) {
            return Coercions.convert(value, chosen.bindings().resolve(pattern), written.span());
        }
        return written instanceof Expression.IntervalUnit unit
                ? Literal.of(unit.unit().name(), SqlType.STRING)
                : lambda((Expression.Lambda) written, (LambdaOf) pattern, chosen.bindings());
    }

    private Expr lambda(Expression.Lambda written, LambdaOf pattern, TypeBindings bindings) {
        Expr.Lambda lambda = translation.lambda(
                written, pattern.parameters().stream().map(bindings::resolve).toList());
        SqlType wanted = bindings.resolve(pattern.result());
        Span span = written.body().span();
        if (wanted.kind() == Kind.NULL && !pattern.parameters().contains(pattern.result())) {
            bindings.accept(pattern.result(), lambda.type());
            return lambda;
        }
        if (wanted.kind() == Kind.DECIMAL && lambda.type().kind() == Kind.DECIMAL) {
            // Arithmetic on a decimal always widens it, so a running total could never fit otherwise.
            return new Expr.Lambda(lambda.parameters(), new Expr.Cast(lambda.body(), wanted, Expr.Cast.Mode.CHECKED));
        }
        return new Expr.Lambda(lambda.parameters(), Coercions.assign(lambda.body(), wanted, span));
    }

    private static List<String> describe(List<Expression> written, Map<Integer, Expr> values) {
        return IntStream.range(0, written.size())
                .mapToObj(at -> {
                    Expr value = values.get(at);
                    if (value != null) {
                        return value.type().toString();
                    }
                    return written.get(at) instanceof Expression.Lambda lambda
                            ? "lambda of " + lambda.parameters().size()
                            : "UNIT";
                })
                .toList();
    }

    /** Says that no form of a function takes the arguments, and lists the forms. */
    static SqlException refusal(Functions functions, Expression.Call call, List<String> argumentTypes) {
        return refusal(
                functions.describe(call.name().name()).orElseThrow(),
                call.star() ? "*" : String.join(", ", argumentTypes),
                call.span());
    }

    static SqlException refusal(FunctionDescription function, String arguments, Span span) {
        String forms = function.variants().stream()
                .map(variant -> variant.arguments().stream()
                        .map(argument -> argument.type() + (argument.variadic() ? "..." : ""))
                        .collect(joining(", ", "(", ")")))
                .collect(joining(" or "));
        return SqlException.at(span, INVALID_ARGUMENTS)
                .because("%s does not take (%s)", function.name(), arguments)
                .hint("It takes %s.", forms);
    }
}
