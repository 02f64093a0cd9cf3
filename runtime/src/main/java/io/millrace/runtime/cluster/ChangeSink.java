package io.millrace.runtime.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a push query's result as a snapshot and then its changes, with the places that it can be resumed from. */
public interface ChangeSink extends RowSink {
    /**
     * A place in the one topic that a query reads.
     *
     * @param offsets by partition, the first that has not been read
     * @param wallMillis nothing that was written before this time is still to be read
     */
    record Bookmark(String topicId, List<Long> offsets, long wallMillis) {}

    @Nullable
    Bookmark resumeFrom();

    /** Precedes {@link #started} if the bookmark is honoured. No snapshot follows then. */
    void resumed();

    /** The rows so far are the whole result as it stood at one moment. The bookmark is null if none can be honoured. */
    void snapshotEnded(@Nullable Bookmark bookmark);

    /** The rows so far are all that come before the bookmark. */
    void reached(Bookmark bookmark);
}
