package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.INVALID_ARGUMENTS;
import static java.util.Objects.requireNonNull;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.function.CoreAggregate;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.function.TypeBindings;
import io.millrace.planner.function.TypePattern;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Types calls of aggregate functions and lays out their state. */
final class AggregateCalls {
    /** A group has fewer than 10^19 rows, so a sum with this many more digits never overflows. */
    private static final int SUM_DIGITS = 19;

    private static final int MIN_MEAN_SCALE = 6;
    private static final String REPEATS = "...";

    private final Functions functions;
    private final KsqlRewrites ksql;
    private final Expression.Call call;
    private final List<Expr> arguments;
    private final String name;

    private record Candidate(Overload overload, TypeBindings bindings, Expr input) {}

    AggregateCalls(Functions functions, KsqlRewrites ksql, Expression.Call call, List<Expr> arguments) {
        this.functions = functions;
        this.ksql = ksql;
        this.call = call;
        this.arguments = arguments;
        this.name = ksql.aggregateName(call.name().name().toUpperCase(Locale.ROOT));
    }

    ResolvedAggregate resolve() {
        return CoreAggregate.named(name).map(this::core).orElseGet(this::library);
    }

    private ResolvedAggregate core(CoreAggregate function) {
        if (function == CoreAggregate.COUNT && arguments.size() <= 1) {
            boolean everyRow = !call.distinct()
                    && arguments.stream().allMatch(value -> value instanceof Literal literal && literal.text() != null);
            return resolved(everyRow ? List.of() : arguments, List.of(), SqlType.BIGINT, List.of(SqlType.BIGINT), true);
        }
        SqlType input = arguments.size() == 1 ? arguments.get(0).type() : SqlType.NULL;
        if ((function == CoreAggregate.MIN || function == CoreAggregate.MAX) && TypeRules.isOrdered(input)) {
            return resolved(arguments, List.of(), input, List.of(input), false);
        }
        if (function == CoreAggregate.SUM && TypeRules.isNumber(input)) {
            SqlType type = ksql.sumType(input, total(input));
            List<Expr> nothing = ksql.resultOfNothing(type);
            List<SqlType> state = nothing.isEmpty() ? countedTotal(input, true) : List.of(total(input));
            return resolved(arguments, nothing, type, state, true);
        }
        if (function == CoreAggregate.AVG && TypeRules.isNumber(input)) {
            SqlType type = input instanceof DecimalType decimal
                    ? TypeRules.decimal(TypeRules.whole(decimal), Math.max(MIN_MEAN_SCALE, decimal.scale()))
                    : SqlType.DOUBLE;
            List<Expr> nothing = ksql.resultOfNothing(type);
            return resolved(arguments, nothing, type, countedTotal(input, nothing.isEmpty()), true);
        }
        throw refusal();
    }

    private static SqlType total(SqlType input) {
        if (input instanceof DecimalType decimal) {
            return new DecimalType(decimal.precision() + SUM_DIGITS, decimal.scale());
        }
        return input.kind() == Kind.DOUBLE ? input : SqlType.BIGINT;
    }

    /**
     * The total and the count. Integers add the multiples of 2^64 that the total has lost. Standard doubles add what
     * rounding has lost, and a count of each infinity.
     */
    private static List<SqlType> countedTotal(SqlType input, boolean standard) {
        if (standard && input.kind() == Kind.DOUBLE) {
            return List.of(input, SqlType.BIGINT, input, SqlType.BIGINT, SqlType.BIGINT);
        }
        return TypeRules.isInteger(input)
                ? List.of(SqlType.BIGINT, SqlType.BIGINT, SqlType.BIGINT)
                : List.of(total(input), SqlType.BIGINT);
    }

    private ResolvedAggregate resolved(
            List<Expr> inputs, List<Expr> settings, SqlType type, List<SqlType> state, boolean retracts) {
        List<Integer> columns = inputs.isEmpty() ? List.of() : List.of(0);
        return new ResolvedAggregate(inputs, new AggregateCall(name, columns, settings, type, state, true, retracts));
    }

    private ResolvedAggregate library() {
        Candidate best = functions.overloads(name).stream()
                .flatMap(overload -> fit(overload).stream())
                .min(Comparator.comparing(candidate -> candidate.bindings().cost()))
                .orElseThrow(this::refusal);
        Overload overload = best.overload();
        Overload.Aggregation aggregation = requireNonNull(overload.aggregation());
        TypeBindings bindings = best.bindings();
        List<Expr> settings = new ArrayList<>();
        for (int at = arguments.size() - overload.parameters().size(); at < arguments.size(); at++) {
            Overload.Slot slot = overload.parameter(settings.size());
            Span span = call.arguments().get(at).span();
            if (!(arguments.get(at) instanceof Literal literal) || literal.text() == null) {
                throw SqlException.at(span, INVALID_ARGUMENTS)
                        .because("the %s of %s must be a literal, and not NULL", slot.name(), name);
            }
            settings.add(Coercions.convert(literal, bindings.resolve(slot.pattern()), span));
        }
        try {
            overload.aggregator(settings);
        } catch (EvaluationException unfit) {
            throw SqlException.at(call.span(), INVALID_ARGUMENTS).because("%s: %s", name, unfit.getMessage());
        }
        SqlType state = bindings.resolve(aggregation.state());
        Constructors.checkSettled(state, call.span());
        return new ResolvedAggregate(
                List.of(Coercions.convert(best.input(), bindings.resolve(aggregation.input()), call.span())),
                new AggregateCall(
                        name,
                        List.of(0),
                        List.copyOf(settings),
                        overload.resultType(bindings),
                        List.of(state),
                        aggregation.merges(),
                        aggregation.retracts()));
    }

    private Optional<Candidate> fit(Overload overload) {
        int inputs = arguments.size() - overload.parameters().size();
        if (inputs < 1) {
            return Optional.empty();
        }
        TypePattern pattern = requireNonNull(overload.aggregation()).input();
        TypeBindings bindings = new TypeBindings();
        return pack(arguments.subList(0, inputs), List.of(overload.declared().inputs()), pattern)
                .filter(input -> bindings.accept(pattern, input.type())
                        && IntStream.range(inputs, arguments.size())
                                .allMatch(at -> bindings.accept(
                                        overload.parameter(at - inputs).pattern(),
                                        arguments.get(at).type())))
                .map(input -> new Candidate(overload, bindings, input));
    }

    /** Makes one value of all that the aggregate takes from a row. */
    private Optional<Expr> pack(List<Expr> values, List<String> declared, TypePattern pattern) {
        if (declared.isEmpty()) {
            return values.size() == 1 ? Optional.of(values.get(0)) : Optional.empty();
        }
        List<String> names = new ArrayList<>(declared);
        if (names.get(names.size() - 1).endsWith(REPEATS)) {
            String stem = names.remove(names.size() - 1).replace(REPEATS, "");
            IntStream.range(0, Math.max(1, values.size() - names.size())).forEach(number -> names.add(stem + number));
        }
        if (names.size() != values.size() || !TypeRules.isOrdered(values.get(0).type())) {
            return Optional.empty();
        }
        return Optional.of(
                pattern instanceof TypePattern.ArrayOf
                        ? Constructors.array(
                                values, at -> call.arguments().get(at).span())
                        : Constructors.struct(names, List.copyOf(values)));
    }

    private SqlException refusal() {
        return ScalarCalls.refusal(
                functions,
                call,
                arguments.stream().map(value -> value.type().toString()).toList());
    }
}
