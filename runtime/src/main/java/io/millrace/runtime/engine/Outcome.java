package io.millrace.runtime.engine;

import io.millrace.planner.Action;
import io.millrace.runtime.command.ClusterState;
import io.millrace.sql.ParsedStatement;

/**
 * A statement that has run. Its effects are complete; what it shows is for the caller to present.
 *
 * @param state what it was planned against
 * @param sequenceNumber the offset of its command, or of the last command before it if it wrote none
 * @param rowsWritten by an INSERT, UPDATE or DELETE
 */
public record Outcome(
        ParsedStatement statement,
        Action action,
        ClusterState state,
        Session session,
        long sequenceNumber,
        int rowsWritten) {}
