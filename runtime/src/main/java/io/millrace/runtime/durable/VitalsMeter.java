package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.Vitals;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.task.Epoch;
import io.millrace.runtime.task.Task;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out the {@link Vitals} of one task's checkpoints. It belongs to the worker's thread. */
final class VitalsMeter {
    private static final long MEASURE_INTERVAL_MILLIS = 5_000;

    private final TaskSpec spec;
    private final Database database;
    private List<Long> rowsAtStart = List.of();
    private long measuredMillis = -MEASURE_INTERVAL_MILLIS;
    private long changedBytes;

    VitalsMeter(TaskSpec spec, Database database) {
        this.spec = spec;
        this.database = database;
    }

    /** A task counts from nothing each time that it starts. A new plan's operators are others, and so do they. */
    void started(Vitals committed) {
        rowsAtStart =
                committed.operatorRows().size() == spec.stage().root().walk().count()
                        ? committed.operatorRows()
                        : List.of();
    }

    /** For a checkpoint that only reports a status. */
    static Vitals stalled(Vitals committed, Vitals.@Nullable Failure failure, long restoreLag) {
        return next(
                committed, failure, committed.stateBytes(), restoreLag, committed.operatorRows(), committed.lastSkip());
    }

    Vitals after(Vitals committed, Vitals.@Nullable Failure failure, Task task, Epoch epoch, long nowMillis) {
        List<Long> rows = new ArrayList<>(task.operatorRows(spec.stage()));
        for (int node = 0; node < rowsAtStart.size(); node++) {
            rows.set(node, rows.get(node) + rowsAtStart.get(node));
        }
        Vitals.Failure skip = task.takeSkip();
        return next(
                committed,
                failure,
                stateBytes(committed.stateBytes(), epoch.changes().contentBytes(), nowMillis),
                0,
                rows,
                skip == null ? committed.lastSkip() : skip);
    }

    /** Asking the database takes a few seeks, too many for every commit. */
    private long stateBytes(long known, long addedBytes, long nowMillis) {
        changedBytes += addedBytes;
        if (changedBytes == 0 || (changedBytes < known / 4 && nowMillis - measuredMillis < MEASURE_INTERVAL_MILLIS)) {
            return known;
        }
        measuredMillis = nowMillis;
        changedBytes = 0;
        return database.approximateBytes(spec.id()) + addedBytes;
    }

    private static Vitals next(
            Vitals committed,
            Vitals.@Nullable Failure failure,
            long stateBytes,
            long restoreLag,
            List<Long> rows,
            Vitals.@Nullable Failure skip) {
        boolean news = failure != null && !failure.equals(committed.lastFailure());
        return new Vitals(
                committed.commits() + 1,
                stateBytes,
                restoreLag,
                committed.failures() + (news ? 1 : 0),
                news ? failure : committed.lastFailure(),
                skip,
                rows);
    }
}
