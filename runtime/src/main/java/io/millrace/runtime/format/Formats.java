package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.type.SqlType.Column;
import java.util.List;

/**
 * Makes the readers and writers of keys and values. The planner has checked that the format can hold the columns. Null
 * payloads and window suffixes are the caller's business.
 */
public final class Formats {
    /** In {@code targets}, a declared column that the query does not use. */
    public static final int UNWANTED = -1;

    private Formats() {}

    /**
     * Whether a payload is readable never depends on which columns are wanted.
     *
     * @param columns the columns declared for this side of the record; with none, any payload is readable
     * @param targets for each declared column, the row column that receives it, or {@link #UNWANTED}
     */
    public static PayloadReader reader(FormatSpec format, List<Column> columns, int[] targets) {
        if (columns.isEmpty()) {
            return (bytes, offset, length, row) -> {};
        }
        return switch (format.name()) {
            case "JSON" -> new JsonReader(columns, targets, format.wrapped());
            case "KAFKA" -> new KafkaReader(only(columns), targets[0]);
            case "DELIMITED" -> new DelimitedReader(columns, targets, delimiter(format));
            default -> throw unknown(format);
        };
    }

    /**
     * Equal values always give equal bytes, except that a map's entries come in its own order.
     *
     * @param columns the columns declared for this side of the record; with none, the payload is null
     * @param sources for each declared column, the row column that supplies it
     */
    public static PayloadWriter writer(FormatSpec format, List<Column> columns, int[] sources) {
        if (columns.isEmpty()) {
            return (row, out) -> false;
        }
        return switch (format.name()) {
            case "JSON" -> new JsonWriter(columns, sources, format.wrapped());
            case "KAFKA" -> new KafkaWriter(only(columns), sources[0]);
            case "DELIMITED" ->
                new DelimitedWriter(
                        columns,
                        sources,
                        delimiter(format),
                        "minimal".equals(format.options().get("quoting")));
            default -> throw unknown(format);
        };
    }

    private static Column only(List<Column> columns) {
        if (columns.size() != 1) {
            throw new IllegalArgumentException("the KAFKA format holds one column, not " + columns);
        }
        return columns.get(0);
    }

    private static byte[] delimiter(FormatSpec format) {
        return format.options().getOrDefault("delimiter", ",").getBytes(UTF_8);
    }

    private static IllegalArgumentException unknown(FormatSpec format) {
        return new IllegalArgumentException("no format named " + format.name() + " holds columns");
    }
}
