package io.millrace.server.metrics;

import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.status.QueryStatus;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A figure that every node knows of every query. Each is both a metric and a column of a system table. */
enum QueryFact {
    RECORDS_IN(true, "Records read from its sources", query -> query.sum(TaskReport::recordsIn)),
    RECORDS_OUT(true, "Records written to its sink", QueryStatus::recordsOut),
    RECORDS_FILTERED(true, "Records that a condition left out", query -> query.sum(TaskReport::filtered)),
    COMMITS(
            true,
            "Checkpoints that its tasks have committed",
            query -> query.sum(task -> task.vitals().commits())),
    FAILURES(
            true,
            "Times that one of its tasks has failed",
            query -> query.sum(task -> task.vitals().failures())),
    LAG_RECORDS(false, "Offsets that it has yet to read", QueryStatus::lag),
    LAG_SECONDS(false, "At least how long its oldest unread record has waited", QueryFact::lagSeconds),
    BLOCKED_RECORDS(false, "Offsets of its inputs behind an open transaction", QueryStatus::blocked),
    RESTORE_LAG_RECORDS(false, "Changelog offsets that it has yet to replay", QueryStatus::restoreLag),
    STATE_BYTES(
            false,
            "An estimate of its state on disk",
            query -> query.sum(task -> task.vitals().stateBytes()));

    /** Whether it only grows. */
    final boolean total;

    final String help;

    /** Null if it is not known now. */
    @SuppressWarnings("ImmutableEnumChecker") // None has state.
    final Function<QueryStatus, @Nullable Long> value;

    QueryFact(boolean total, String help, Function<QueryStatus, @Nullable Long> value) {
        this.total = total;
        this.help = help;
        this.value = value;
    }

    private static @Nullable Long lagSeconds(QueryStatus query) {
        Long millis = query.lagMillis();
        return millis == null ? null : millis / 1_000;
    }
}
