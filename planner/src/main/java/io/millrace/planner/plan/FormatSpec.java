package io.millrace.planner.plan;

import java.util.Map;

/**
 * How one side of a record, its key or its value, is encoded.
 *
 * @param name the format, such as {@code JSON}
 * @param wrapped false when a lone column is written bare instead of inside an object
 * @param options the format's own settings, such as {@code delimiter}
 */
public record FormatSpec(String name, boolean wrapped, Map<String, String> options) {}
