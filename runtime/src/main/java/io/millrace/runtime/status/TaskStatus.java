package io.millrace.runtime.status;

import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.durable.TaskSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a task runs, and how far it is.
 *
 * @param owner the address of its node; null while it has none
 * @param standbys the other nodes that keep a copy of its state, or are warming one up
 */
public record TaskStatus(
        TaskSpec spec, TaskReport report, @Nullable String owner, List<String> standbys, List<InputStatus> inputs) {

    public String id() {
        return report.stage() + "_" + report.partition();
    }

    public boolean hasFailed() {
        return report.status() == TaskReport.Status.FAILED;
    }

    /** How many offsets it has yet to read. Null if the end of an input is not known. */
    public @Nullable Long lag() {
        return inputs.stream().anyMatch(input -> input.bounds() == null)
                ? null
                : inputs.stream().mapToLong(InputStatus::lag).sum();
    }

    /** How many offsets of its changelog it has yet to replay. */
    public long restoreLag() {
        return report.status() == TaskReport.Status.RESTORING ? report.vitals().restoreLag() : 0;
    }
}
