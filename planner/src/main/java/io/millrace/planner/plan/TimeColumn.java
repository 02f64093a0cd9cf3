package io.millrace.planner.plan;

import org.jspecify.annotations.Nullable;

/**
 * Takes event time from a BIGINT, TIMESTAMP or STRING column.
 *
 * @param pattern a {@code DateTimeFormatter} pattern, for a STRING; text without a zone is UTC
 */
public record TimeColumn(int column, @Nullable String pattern) {}
