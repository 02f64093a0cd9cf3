package io.millrace.planner.function;

import static java.util.stream.Collectors.joining;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.Aggregator;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One method of a function.
 *
 * @param parameters for an aggregate, its constants
 * @param aggregation null for a scalar function
 */
public record Overload(
        Method method,
        SqlFunction declared,
        List<Slot> parameters,
        TypePattern result,
        @Nullable Aggregation aggregation) {
    /**
     * A parameter. That of varargs has the pattern of one element.
     *
     * @param lazy whether it is a {@code Supplier} of the argument
     */
    public record Slot(String name, TypePattern pattern, boolean acceptsNull, boolean lazy) {}

    public record Aggregation(TypePattern input, TypePattern state, boolean merges, boolean retracts) {}

    static Overload of(Method method, SqlFunction declared) {
        if (!Modifier.isStatic(method.getModifiers())) {
            throw new IllegalArgumentException(method + " must be static");
        }
        List<Slot> parameters =
                Arrays.stream(method.getParameters()).map(Overload::slot).toList();
        Class<?> returned = method.getReturnType();
        if (declared.table() && !returned.equals(List.class)) {
            throw new IllegalArgumentException(method + " is a table function, so it must return a List");
        }
        if (Aggregator.class.isAssignableFrom(returned)
                && method.getGenericReturnType() instanceof ParameterizedType aggregator) {
            Type[] types = aggregator.getActualTypeArguments();
            Aggregation aggregation = new Aggregation(
                    JavaTypes.pattern(types[0]),
                    JavaTypes.pattern(types[1]),
                    Aggregator.Merging.class.isAssignableFrom(returned),
                    Aggregator.Retracting.class.isAssignableFrom(returned));
            return new Overload(method, declared, parameters, JavaTypes.pattern(types[2]), aggregation);
        }
        return new Overload(method, declared, parameters, JavaTypes.pattern(method.getGenericReturnType()), null);
    }

    private static Slot slot(Parameter parameter) {
        Type type = parameter.getParameterizedType();
        if (parameter.isVarArgs()) {
            type = type instanceof GenericArrayType array
                    ? array.getGenericComponentType()
                    : parameter.getType().getComponentType();
        }
        if (type instanceof ParameterizedType generic && generic.getRawType().equals(Supplier.class)) {
            return new Slot(parameter.getName(), JavaTypes.pattern(generic.getActualTypeArguments()[0]), true, true);
        }
        return new Slot(
                parameter.getName(), JavaTypes.pattern(type), parameter.isAnnotationPresent(AcceptsNull.class), false);
    }

    public boolean isVariadic() {
        return method.isVarArgs();
    }

    public boolean takes(int argumentCount) {
        return isVariadic() ? argumentCount >= parameters.size() - 1 : argumentCount == parameters.size();
    }

    /** The parameter that receives the argument at a position. */
    public Slot parameter(int position) {
        return parameters.get(Math.min(position, parameters.size() - 1));
    }

    /** Tells it from the other overloads in a stored plan. */
    public String signature() {
        return parameters.stream().map(slot -> slot.pattern().toString()).collect(joining(", "))
                + (isVariadic() ? "..." : "");
    }

    /** The type of the result, once the arguments have settled the type variables. */
    public SqlType resultType(TypeBindings bindings) {
        if (!result.equals(JavaTypes.DECIMAL)) {
            return bindings.resolve(result);
        }
        DecimalType arguments = TypeRules.asDecimal(bindings.resolve(result));
        int scale = declared.scale() < 0 ? arguments.scale() : declared.scale();
        return TypeRules.decimal(TypeRules.whole(arguments), scale);
    }

    /** Makes the aggregator for literal settings. Throws {@link EvaluationException} if the function refuses them. */
    @SuppressWarnings("unchecked") // Analysis has matched the SQL types to the aggregator's type arguments.
    public Aggregator<Object, Object, Object> aggregator(List<Expr> settings) {
        Object[] values = settings.stream()
                .map(setting -> ((Expr.Literal) setting).value())
                .toArray();
        try {
            return (Aggregator<Object, Object, Object>) method.invoke(null, values);
        } catch (ReflectiveOperationException failure) {
            throw failure.getCause() instanceof EvaluationException refusal
                    ? refusal
                    : new IllegalStateException(failure);
        }
    }

    public FunctionDescription.Variant describe() {
        List<FunctionDescription.Argument> arguments = new ArrayList<>();
        if (aggregation != null) {
            TypePattern input = aggregation.input();
            String each =
                    input instanceof TypePattern.ArrayOf array ? array.element().toString() : "ANY";
            for (String name : declared.inputs()) {
                arguments.add(new FunctionDescription.Argument(name.replace("...", ""), each, name.endsWith("...")));
            }
            if (arguments.isEmpty()) {
                arguments.add(new FunctionDescription.Argument("value", input.toString(), false));
            }
        }
        for (int at = 0; at < parameters.size(); at++) {
            Slot slot = parameters.get(at);
            boolean repeats = isVariadic() && at == parameters.size() - 1;
            arguments.add(
                    new FunctionDescription.Argument(slot.name(), slot.pattern().toString(), repeats));
        }
        TypePattern shown = declared.table() && result instanceof TypePattern.ArrayOf rows ? rows.element() : result;
        return new FunctionDescription.Variant(List.copyOf(arguments), shown.toString(), declared.doc());
    }
}
