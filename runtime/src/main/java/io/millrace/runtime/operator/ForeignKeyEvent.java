package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;
import java.util.List;

/**
 * What a message of a foreign-key join says about a left row. The last two columns of a message are the ordinal of
 * one of these, so only add at the end, and the row's version, which grows with each change to it.
 */
enum ForeignKeyEvent {
    INSERTED,
    /** The row changed, or the row that it refers to did. */
    UPDATED,
    /** The row has another foreign key now. This goes to the old one, and no further. */
    LEFT,
    /** This goes to every task that answers, and from each to where the result is settled. */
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
