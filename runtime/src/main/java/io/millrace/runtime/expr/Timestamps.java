package io.millrace.runtime.expr;

import io.millrace.planner.function.time.TimePattern;
import java.time.ZoneOffset;
import java.util.function.ToLongFunction;

/** Reads event times that come as text. */
public final class Timestamps {
    private Timestamps() {}

    /** Gives epoch milliseconds as PARSE_TIMESTAMP does, in UTC unless the text has a zone, and throws on bad text. */
    public static ToLongFunction<String> parser(String pattern) {
        TimePattern parser = TimePattern.of(pattern);
        return text -> parser.parseTimestamp(text, ZoneOffset.UTC).toEpochMilli();
    }
}
