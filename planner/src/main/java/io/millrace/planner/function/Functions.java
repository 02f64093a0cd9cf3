package io.millrace.planner.function;

import static io.millrace.sql.error.ErrorCode.FUNCTION_NOT_FOUND;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.millrace.extension.SqlFunction;
import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.builtin.ArrayFunctions;
import io.millrace.planner.function.builtin.BytesFunctions;
import io.millrace.planner.function.builtin.CalendarFunctions;
import io.millrace.planner.function.builtin.CollectingAggregates;
import io.millrace.planner.function.builtin.JsonFunctions;
import io.millrace.planner.function.builtin.MapFunctions;
import io.millrace.planner.function.builtin.MaskFunctions;
import io.millrace.planner.function.builtin.MathFunctions;
import io.millrace.planner.function.builtin.NullFunctions;
import io.millrace.planner.function.builtin.NumericFunctions;
import io.millrace.planner.function.builtin.RankingAggregates;
import io.millrace.planner.function.builtin.RegexFunctions;
import io.millrace.planner.function.builtin.StatisticalAggregates;
import io.millrace.planner.function.builtin.StringFunctions;
import io.millrace.planner.function.builtin.TableFunctions;
import io.millrace.planner.function.builtin.TimeFunctions;
import io.millrace.planner.function.builtin.UrlFunctions;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.SqlException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The functions that SQL can call. Names ignore case. Immutable. Those in Java belong to the process, as their classes
 * do: {@link #installed()} has the built-in ones, and those of the extensions that are installed now.
 */
public final class Functions {
    private static volatile @Nullable Functions extended;

    private final Map<String, List<Overload>> overloads;
    private final Map<String, String> categories;

    /** Why each of the functions that could not be loaded was not. */
    private final Map<String, String> refusals;

    private final Map<String, Routine> routines;

    /** Listed by hand, since scanning the class path would slow every start. */
    private static final class BuiltIn {
        static final Functions INSTANCE = new Functions()
                .add("CONDITIONAL", NullFunctions.class)
                .add("STRING", StringFunctions.class)
                .add("STRING", BytesFunctions.class)
                .add("STRING", MaskFunctions.class)
                .add("STRING", RegexFunctions.class)
                .add("MATHEMATICAL", NumericFunctions.class)
                .add("MATHEMATICAL", MathFunctions.class)
                .add("DATE_TIME", TimeFunctions.class)
                .add("DATE_TIME", CalendarFunctions.class)
                .add("ARRAY", ArrayFunctions.class)
                .add("MAP", MapFunctions.class)
                .add("JSON", JsonFunctions.class)
                .add("URL", UrlFunctions.class)
                .add("TABLE", TableFunctions.class)
                .add("AGGREGATE", CollectingAggregates.class)
                .add("AGGREGATE", RankingAggregates.class)
                .add("AGGREGATE", StatisticalAggregates.class);
    }

    private Functions() {
        this(new HashMap<>(), new HashMap<>(), new HashMap<>(), Map.of());
    }

    private Functions(
            Map<String, List<Overload>> overloads,
            Map<String, String> categories,
            Map<String, String> refusals,
            Map<String, Routine> routines) {
        this.overloads = overloads;
        this.categories = categories;
        this.refusals = refusals;
        this.routines = routines;
    }

    /** With a catalog's SQL functions, which keep their names when a function in Java comes to have one of them. */
    public Functions with(Map<String, Routine> inSql) {
        return new Functions(overloads, categories, refusals, inSql);
    }

    public Optional<Routine> routine(String name) {
        return Optional.ofNullable(routines.get(normal(name)));
    }

    public static Functions builtIn() {
        return BuiltIn.INSTANCE;
    }

    public static Functions installed() {
        return Objects.requireNonNullElse(extended, builtIn());
    }

    /** Replaces the extensions' functions. They hide built-in ones of their names, except from plans already made. */
    public static void install(List<Overload> extensions, Map<String, String> refusals) {
        Functions functions = new Functions();
        extensions.forEach(overload -> functions.add("OTHER", overload));
        functions.refusals.putAll(refusals);
        builtIn().overloads.forEach(functions.overloads::putIfAbsent);
        builtIn().categories.forEach(functions.categories::putIfAbsent);
        extended = extensions.isEmpty() && refusals.isEmpty() ? null : functions;
    }

    public static boolean areExtended() {
        return extended != null;
    }

    private Functions add(String category, Class<?> family) {
        for (Method method : family.getMethods()) {
            SqlFunction declared = method.getAnnotation(SqlFunction.class);
            if (declared != null) {
                add(category, Overload.of(method, Declaration.of(declared, null)));
            }
        }
        return this;
    }

    private void add(String category, Overload added) {
        String name = added.declared().name();
        List<Overload> named = new ArrayList<>(overloads(name));
        named.add(added);
        // Reflection gives methods in no fixed order. Where NULL fits several, the first in this one is chosen.
        named.sort(Comparator.comparing(
                        (Overload overload) -> overload.declared().doc().isEmpty())
                .thenComparing(overload -> overload.parameters().size())
                .thenComparing(overload -> overload.signature().contains("BYTES"))
                .thenComparing(overload -> overload.method().toString()));
        overloads.put(name, List.copyOf(named));
        categories.putIfAbsent(name, category);
    }

    private static String normal(String name) {
        return name.toUpperCase(Locale.ROOT);
    }

    /** In alphabetical order. */
    public Set<String> names() {
        Set<String> names = new TreeSet<>(overloads.keySet());
        Arrays.stream(CoreAggregate.values()).forEach(core -> names.add(core.name()));
        names.addAll(routines.keySet());
        return names;
    }

    /** Empty for an unknown name, a {@link Routine} or a {@link CoreAggregate}. */
    public List<Overload> overloads(String name) {
        return routines.containsKey(normal(name)) ? List.of() : overloads.getOrDefault(normal(name), List.of());
    }

    public boolean isAggregate(String name) {
        return CoreAggregate.named(name).isPresent()
                || overloads(name).stream().anyMatch(overload -> overload.aggregation() != null);
    }

    public boolean isTableFunction(String name) {
        return overloads(name).stream().anyMatch(overload -> overload.declared().table());
    }

    /** Says that there is no function of a name, or why it could not be loaded. */
    public SqlException unknown(Identifier name) {
        String refusal = refusals.get(normal(name.name()));
        SqlException.Builder error = SqlException.at(name.span(), FUNCTION_NOT_FOUND);
        return refusal != null
                ? error.because("function %s could not be loaded: %s", normal(name.name()), refusal)
                : error.because("there is no function %s", normal(name.name()))
                        .hint("SHOW FUNCTIONS lists them.")
                        .suggest(normal(name.name()), names());
    }

    /** The method behind a call in a plan. */
    public Overload overloadOf(Expr.Call call) {
        return find(call.name(), overload -> overload.signature().equals(call.signature()));
    }

    /** The method behind an aggregate in a plan, which its constants and its state tell from the others. */
    public Overload overloadOf(AggregateCall call) {
        return find(call.function(), overload -> {
            List<Expr> settings = call.settings();
            if (overload.aggregation() == null) {
                return false;
            }
            TypePattern state = overload.aggregation().state();
            SqlType stateType = call.stateTypes().get(0);
            TypeBindings bindings = new TypeBindings();
            return overload.takes(settings.size())
                    && bindings.accept(state, stateType)
                    && bindings.resolve(state).equals(stateType)
                    && IntStream.range(0, settings.size())
                            .allMatch(at -> bindings.accept(
                                    overload.parameter(at).pattern(),
                                    settings.get(at).type()));
        });
    }

    private Overload find(String name, Predicate<Overload> wanted) {
        return Stream.concat(overloads(name).stream(), builtIn().overloads(name).stream())
                .filter(wanted)
                .findFirst()
                .orElseThrow(() -> SqlException.of(FUNCTION_NOT_FOUND)
                        .because(
                                overloads(name).isEmpty()
                                        ? "this node lacks function %s. Put its jar in the node's --ext-dir, and restart the node"
                                        : "this node's function %s has other types than the one that the query was made with. Give the node the same jar as then",
                                name));
    }

    /** In order of name. */
    public List<FunctionDescription> describeAll() {
        return names().stream().flatMap(name -> describe(name).stream()).toList();
    }

    public Optional<FunctionDescription> describe(String name) {
        List<Overload> named = overloads(name);
        if (named.isEmpty()) {
            return CoreAggregate.named(name)
                    .map(CoreAggregate::describe)
                    .or(() -> routine(name).map(Routine::describe));
        }
        Declaration first = named.get(0).declared();
        return Optional.of(new FunctionDescription(
                normal(name),
                named.get(0).kind(),
                requireNonNull(categories.get(normal(name))),
                named.stream()
                        .map(overload -> overload.declared().doc())
                        .distinct()
                        .collect(joining(" "))
                        .strip(),
                first.example(),
                first.result(),
                named.stream().map(Overload::describe).toList(),
                first.extension() == null
                        ? FunctionDescription.Provenance.BUILT_IN
                        : first.extension().provenance()));
    }
}
