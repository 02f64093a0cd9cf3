package io.millrace.runtime.extension;

import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Settles which function a name means when users' code gives it to several. */
final class Clashes {
    private Clashes() {}

    /** Takes out of the findings each function whose name is in doubt. */
    static void settle(Findings findings) {
        Map<String, List<Overload>> byName = findings.overloads.stream()
                .collect(Collectors.groupingBy(
                        overload -> overload.declared().name(), TreeMap::new, Collectors.toList()));
        byName.forEach((name, overloads) -> {
            String paths = overloads.stream().map(Clashes::path).distinct().collect(Collectors.joining(" and "));
            String reason = reason(name, overloads);
            if (reason != null) {
                findings.overloads.removeAll(overloads);
                findings.refuse(name, paths, reason);
            } else if (!Functions.builtIn().overloads(name).isEmpty()) {
                findings.problems.add("Function " + name + " (" + paths + ") hides the built-in one from new queries");
            }
        });
    }

    private static @Nullable String reason(String name, List<Overload> overloads) {
        if (differ(overloads, Clashes::path)) {
            return "more than one jar has a function of that name";
        } else if (differ(overloads, overload -> List.of(overload.kind(), overload.processed() == null))) {
            return "its overloads are functions of different kinds";
        } else if (overloads.stream().map(Clashes::takes).distinct().count() < overloads.size()) {
            return "two of its overloads take the same types";
        }
        // A plan does not say whose aggregate it means.
        boolean builtIn = Functions.builtIn().names().contains(name);
        return builtIn
                        && (Functions.builtIn().isAggregate(name)
                                || overloads.get(0).aggregation() != null)
                ? "a built-in function has that name"
                : null;
    }

    private static boolean differ(List<Overload> overloads, Function<Overload, Object> property) {
        return overloads.stream().map(property).distinct().count() > 1;
    }

    private static List<String> takes(Overload overload) {
        return overload.describe().arguments().stream()
                .map(argument -> argument.type() + argument.variadic())
                .toList();
    }

    private static String path(Overload overload) {
        return Objects.requireNonNull(overload.declared().extension())
                .provenance()
                .path();
    }
}
