package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the records of a topic hold.
 *
 * @param window set when the key's bytes are followed by window bounds
 */
public record RecordLayout(
        FormatSpec keyFormat,
        List<Column> keyColumns,
        @Nullable KeyWindow window,
        FormatSpec valueFormat,
        List<Column> valueColumns) {

    /** The size gives a window's end from its start. It is 0 for sessions, whose keys hold both. */
    public record KeyWindow(WindowSpec.Kind kind, long sizeMillis) {}
}
