package io.millrace.planner.analyze;

import java.util.List;
import java.util.Set;

/** The columns that Millrace supplies, whose names no other column may take. */
public final class SystemColumns {
    public static final String ROWTIME = "ROWTIME";
    static final String ROWPARTITION = "ROWPARTITION";
    static final String ROWOFFSET = "ROWOFFSET";
    static final String WINDOWSTART = "WINDOWSTART";
    static final String WINDOWEND = "WINDOWEND";
    static final List<String> WINDOW_BOUNDS = List.of(WINDOWSTART, WINDOWEND);
    static final Set<String> ALL = Set.of(ROWTIME, ROWPARTITION, ROWOFFSET, WINDOWSTART, WINDOWEND);

    private SystemColumns() {}

    public static boolean contains(String name) {
        return ALL.contains(name);
    }

    static boolean isEpochMillis(String name) {
        return name.equals(ROWTIME) || WINDOW_BOUNDS.contains(name);
    }
}
