package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.COLUMN_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.INVALID_ARGUMENTS;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;
import static java.util.Objects.requireNonNull;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.FunctionDescription;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.function.TypeBindings;
import io.millrace.planner.function.TypePattern;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fits a stream's columns and a call's constants to a processor. */
public final class ProcessorCalls {
    /** As {@code ProcessorCall} holds them. */
    public record Resolved(Expr row, Expr.Call call) {}

    private final Functions functions;
    private final Identifier written;
    private final String name;
    private final Map<String, Expr> columns;
    private final Span span;

    ProcessorCalls(Functions functions, Identifier name, Map<String, Expr> columns, Span span) {
        this.functions = functions;
        this.written = name;
        this.name = name.name().toUpperCase(Locale.ROOT);
        this.columns = columns;
        this.span = span;
    }

    Resolved resolve(List<Expr> constants) {
        FunctionDescription function = functions.describe(name).orElseThrow(() -> functions.unknown(written));
        List<Overload> overloads = functions.overloads(name).stream()
                .filter(overload -> overload.processed() != null)
                .toList();
        if (overloads.isEmpty()) {
            throw SqlException.at(written.span(), INVALID_ARGUMENTS)
                    .because("%s is not a processor, so it takes no TABLE", name);
        }
        if (!constants.stream()
                .allMatch(constant -> constant instanceof Expr.Literal literal && literal.text() != null)) {
            throw SqlException.at(span, INVALID_ARGUMENTS)
                    .because("the arguments of %s must be literals, and not NULL", name);
        }
        SqlException refusal = null;
        for (Overload overload : overloads) {
            TypeBindings bindings = new TypeBindings();
            try {
                if (overload.takes(constants.size())
                        && IntStream.range(0, constants.size())
                                .allMatch(at -> bindings.accept(
                                        overload.parameter(at).pattern(),
                                        constants.get(at).type()))) {
                    return fit(overload, bindings, constants);
                }
            } catch (SqlException unfit) {
                refusal = unfit;
            }
        }
        List<String> given = Stream.concat(
                        Stream.of("TABLE"),
                        constants.stream().map(constant -> constant.type().toString()))
                .toList();
        throw refusal != null ? refusal : ScalarCalls.refusal(function, String.join(", ", given), span);
    }

    private Resolved fit(Overload overload, TypeBindings bindings, List<Expr> constants) {
        TypePattern wanted = requireNonNull(overload.processed());
        Expr row;
        if (wanted instanceof TypePattern.RecordOf record) {
            List<Expr> parts = IntStream.range(0, record.names().size())
                    .mapToObj(
                            at -> column(record.names().get(at), record.fields().get(at), bindings))
                    .toList();
            row = Constructors.struct(
                    record.names(),
                    IntStream.range(0, parts.size())
                            .mapToObj(at -> Coercions.convert(
                                    parts.get(at),
                                    bindings.resolve(record.fields().get(at)),
                                    span))
                            .toList());
        } else {
            row = Constructors.struct(List.copyOf(columns.keySet()), List.copyOf(columns.values()));
            bindings.accept(wanted, row.type());
        }
        List<Expr> settings = IntStream.range(0, constants.size())
                .mapToObj(at -> Coercions.convert(
                        constants.get(at),
                        bindings.resolve(overload.parameter(at).pattern()),
                        span))
                .toList();
        try {
            overload.processor(new DeclaredStates(), settings);
        } catch (EvaluationException unfit) {
            throw SqlException.at(span, INVALID_ARGUMENTS).because("%s: %s", name, unfit.getMessage());
        }
        return new Resolved(
                row, new Expr.Call(name, overload.signature(), settings, overload.resultType(bindings), false));
    }

    private Expr column(String column, TypePattern wanted, TypeBindings bindings) {
        Expr value = columns.get(column);
        if (value == null) {
            throw SqlException.at(span, COLUMN_NOT_FOUND)
                    .because("%s reads a column %s, which its TABLE lacks", name, column)
                    .hint("A subquery can supply it: TABLE (SELECT ... AS %s FROM ...).", column);
        } else if (!bindings.accept(wanted, value.type())) {
            throw SqlException.at(span, TYPE_MISMATCH)
                    .because("%s reads %s as %s, but it is %s", name, column, wanted, value.type());
        }
        return value;
    }
}
