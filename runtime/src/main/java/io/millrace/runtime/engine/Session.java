package io.millrace.runtime.engine;

import io.millrace.planner.settings.Settings;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What SET and DEFINE change. It lasts for one request. Variables are matched ignoring case. */
public record Session(Settings settings, Map<String, String> variables) {
    public Session {
        variables = Collections.unmodifiableMap(copy(variables));
    }

    Session with(Settings changed) {
        return new Session(changed, variables);
    }

    /** A null value removes the variable. */
    Session with(String variable, @Nullable String value) {
        SortedMap<String, String> changed = copy(variables);
        changed.compute(variable, (name, old) -> value);
        return new Session(settings, changed);
    }

    private static SortedMap<String, String> copy(Map<String, String> variables) {
        SortedMap<String, String> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        copy.putAll(variables);
        return copy;
    }
}
