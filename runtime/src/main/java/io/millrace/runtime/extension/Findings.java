package io.millrace.runtime.extension;

import io.millrace.extension.SqlFunction;
import io.millrace.planner.function.Declaration;
import io.millrace.planner.function.FunctionDescription;
import io.millrace.planner.function.Overload;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The functions that were found in users' code, and what was wrong with the rest. */
final class Findings {
    static final String NOT_LOADED = " is not loaded: ";

    final List<Overload> overloads = new ArrayList<>();
    final List<String> problems = new ArrayList<>();
    /** By function, for whoever calls it. */
    final Map<String, String> refusals = new HashMap<>();

    void refuse(String function, String place, String reason) {
        String name = function.toUpperCase(Locale.ROOT);
        refusals.putIfAbsent(name, reason + " (" + place + ")");
        problems.add("Function " + name + " (" + place + ")" + NOT_LOADED + reason);
    }

    /** Adds the methods of a class that are marked {@link SqlFunction}. */
    void addFrom(Class<?> family, String path) {
        Declaration.Extension extension =
                new Declaration.Extension(new FunctionDescription.Provenance(path, "", ""), null);
        for (Method method : family.getDeclaredMethods()) {
            SqlFunction declared = method.getAnnotation(SqlFunction.class);
            if (declared != null && !method.isSynthetic()) {
                try {
                    overloads.add(Overload.of(method, Declaration.of(declared, extension)));
                } catch (IllegalArgumentException | TypeNotPresentException unfit) {
                    refuse(
                            declared.name(),
                            place(family.getName() + "." + method.getName(), path),
                            Overload.reason(unfit));
                }
            }
        }
    }

    static String place(String member, String path) {
        return member + " in " + path;
    }

    static String unloadable(Throwable failure) {
        return failure instanceof NoClassDefFoundError && failure.getCause() instanceof ClassNotFoundException missing
                ? "the jar lacks class " + missing.getMessage()
                : Overload.reason(failure);
    }
}
