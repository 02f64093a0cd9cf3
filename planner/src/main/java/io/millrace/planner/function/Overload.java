package io.millrace.planner.function;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.Aggregator;
import io.millrace.extension.Decimal;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.Processor;
import io.millrace.extension.States;
import io.millrace.extension.Struct;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One method of a function.
 *
 * @param parameters for an aggregate or a processor, its constants
 * @param aggregation null unless it is an aggregate function
 * @param processed null unless it is a processor; then the rows that it takes
 */
public record Overload(
        Method method,
        Declaration declared,
        List<Slot> parameters,
        TypePattern result,
        @Nullable Aggregation aggregation,
        @Nullable TypePattern processed) {
    /**
     * A parameter. That of varargs has the type and the pattern of one element.
     *
     * @param lazy whether it is a {@code Supplier} of the argument
     */
    public record Slot(String name, Type type, TypePattern pattern, boolean acceptsNull, boolean lazy) {
        public static Type typeOf(Parameter parameter) {
            Type type = parameter.getParameterizedType();
            if (!parameter.isVarArgs()) {
                return type;
            }
            return type instanceof GenericArrayType array
                    ? array.getGenericComponentType()
                    : parameter.getType().getComponentType();
        }
    }

    public record Aggregation(TypePattern input, TypePattern state, boolean merges, boolean retracts) {}

    /** Throws {@link IllegalArgumentException} if the method cannot be a function. */
    public static Overload of(Method method, Declaration declared) {
        if (!Modifier.isStatic(method.getModifiers()) || !Modifier.isPublic(method.getModifiers())) {
            throw new IllegalArgumentException("the method must be public and static");
        }
        Class<?> returned = method.getReturnType();
        if (declared.table() && !returned.equals(List.class)) {
            throw new IllegalArgumentException("a table function must return a List");
        }
        List<Slot> parameters = Arrays.stream(method.getParameters())
                .skip(takesStates(method) ? 1 : 0)
                .map(Overload::slot)
                .toList();
        List<TypePattern> given =
                new ArrayList<>(parameters.stream().map(Slot::pattern).toList());
        TypePattern result = JavaTypes.pattern(javaResult(method), method.getAnnotation(Decimal.class));
        Aggregation aggregation = null;
        TypePattern processed = null;
        if (Aggregator.class.isAssignableFrom(returned)) {
            aggregation = new Aggregation(
                    JavaTypes.pattern(typeArgument(method, 0)),
                    JavaTypes.pattern(typeArgument(method, 1), method.getAnnotation(Decimal.class)),
                    Aggregator.Merging.class.isAssignableFrom(returned),
                    Aggregator.Retracting.class.isAssignableFrom(returned));
            given.add(aggregation.input());
            JavaTypes.requireSettled(aggregation.state(), given, "the state");
        } else if (returned == Processor.class) {
            processed = JavaTypes.pattern(typeArgument(method, 0));
            given.add(processed);
            if (!(result instanceof TypePattern.RecordOf)
                    || !(processed instanceof TypePattern.RecordOf || typeArgument(method, 0) == Struct.class)) {
                throw new IllegalArgumentException("a Processor takes a record or a Struct, and emits records");
            }
        } else if (isFuture(returned) && (declared.concurrency() < 1 || declared.timeoutMillis() < 1)) {
            throw new IllegalArgumentException("its concurrency and timeout must be positive");
        }
        if ((aggregation != null || processed != null) && method.isVarArgs()) {
            throw new IllegalArgumentException("an aggregate or a processor cannot take varargs");
        }
        JavaTypes.requireSettled(result, given, "the result");
        return new Overload(method, declared, parameters, result, aggregation, processed);
    }

    private static boolean takesStates(Method method) {
        return method.getReturnType() == Processor.class
                && method.getParameterCount() > 0
                && method.getParameterTypes()[0] == States.class;
    }

    private static boolean isFuture(Class<?> type) {
        return type == CompletionStage.class || type == CompletableFuture.class;
    }

    private static Type javaResult(Method method) {
        Class<?> returned = method.getReturnType();
        if (Aggregator.class.isAssignableFrom(returned)) {
            return typeArgument(method, 2);
        } else if (Processor.class.isAssignableFrom(returned)) {
            return typeArgument(method, 1);
        }
        return isFuture(returned) ? typeArgument(method, 0) : method.getGenericReturnType();
    }

    private static Type typeArgument(Method method, int position) {
        Class<?> returned = method.getReturnType();
        if (method.getGenericReturnType() instanceof ParameterizedType generic
                && (isFuture(returned) || returned.getPackage() == Processor.class.getPackage())) {
            return generic.getActualTypeArguments()[position];
        }
        throw new IllegalArgumentException(
                "declare the result as the interface with its type arguments, not as " + returned.getSimpleName());
    }

    private static Slot slot(Parameter parameter) {
        Type type = Slot.typeOf(parameter);
        if (type instanceof ParameterizedType generic && generic.getRawType().equals(Supplier.class)) {
            return new Slot(
                    parameter.getName(), type, JavaTypes.pattern(generic.getActualTypeArguments()[0]), true, true);
        }
        boolean acceptsNull = parameter.isAnnotationPresent(AcceptsNull.class);
        if (acceptsNull && type instanceof Class<?> plain && plain.isPrimitive()) {
            throw new IllegalArgumentException("a parameter of type " + plain + " cannot accept NULL");
        }
        return new Slot(parameter.getName(), type, JavaTypes.pattern(type), acceptsNull, false);
    }

    /** The Java type that {@link #result} stands for. */
    public Type javaResult() {
        return javaResult(method);
    }

    /** Of the aggregator or processor that the method returns. */
    public Type typeArgument(int position) {
        return typeArgument(method, position);
    }

    public boolean isExtension() {
        return declared.extension() != null;
    }

    public boolean returnsFuture() {
        return isFuture(method.getReturnType());
    }

    public FunctionDescription.Kind kind() {
        if (aggregation != null) {
            return FunctionDescription.Kind.AGGREGATE;
        }
        return declared.table() || processed != null ? FunctionDescription.Kind.TABLE : FunctionDescription.Kind.SCALAR;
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

    /** Tells it from the other overloads in a stored plan. A user's jar may change, so there the result counts too. */
    public String signature() {
        return parameters.stream().map(slot -> slot.pattern().toString()).collect(joining(", "))
                + (isVariadic() ? "..." : "")
                + (isExtension() ? " -> " + (returnsFuture() ? "FUTURE " : "") + result : "")
                + (processed == null ? "" : " OF " + processed);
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
        return (Aggregator<Object, Object, Object>) make(Stream.empty(), settings);
    }

    /** The same for a processor. */
    @SuppressWarnings("unchecked") // As above.
    public Processor<Object, Object> processor(States states, List<Expr> settings) {
        return (Processor<Object, Object>) make(takesStates(method) ? Stream.of(states) : Stream.empty(), settings);
    }

    private Object make(Stream<Object> leading, List<Expr> settings) {
        Object[] values = Stream.concat(leading, settings.stream().map(setting -> ((Expr.Literal) setting).value()))
                .toArray();
        try {
            return requireNonNull(method.invoke(null, values), "it returned null");
        } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
            throw new EvaluationException(reason(failure));
        }
    }

    /** What a function's exception tells the user. */
    public static String reason(Throwable failure) {
        boolean wraps = failure instanceof InvocationTargetException
                || failure instanceof ExceptionInInitializerError
                || failure instanceof CompletionException;
        if (wraps && failure.getCause() != null) {
            return reason(failure.getCause());
        }
        return failure.getMessage() == null || failure instanceof Error ? failure.toString() : failure.getMessage();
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
        if (processed != null) {
            arguments.add(new FunctionDescription.Argument("rows", "TABLE " + processed, false));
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
