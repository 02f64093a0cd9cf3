package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;
import java.util.List;

/**
 * What a message of a foreign-key join says about a left row. The last two columns of a message are the ordinal of
 * one of these, so only add at the end, and the row's version, which grows with each change to it.
 */
enum ForeignKeyEvent {
    INSERTED,
    /** The row changed and kept its foreign key, or the row that it refers to changed. */
    UPDATED,
    /** The row changed its foreign key. This goes by way of the new one. */
    ARRIVED,
    /** The twin of {@link #ARRIVED}, with the same version, and the last word from the old foreign key. */
    LEFT,
    DELETED;

    private static final List<ForeignKeyEvent> ALL = List.of(values());

    static ForeignKeyEvent of(Row message) {
        return ALL.get((int) message.getLong(message.width() - 2));
    }

    static long versionOf(Row message) {
        return message.getLong(message.width() - 1);
    }

    /** Completes a message whose other columns are set. */
    Row mark(Row message, long version, long timeMillis) {
        message.setLong(message.width() - 2, ordinal());
        message.setLong(message.width() - 1, version);
        message.stamp(timeMillis, false);
        return message;
    }
}
