package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployments;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.slot.CheckpointBoard;
import io.millrace.runtime.slot.Roster;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.state.TaskState;
import java.util.Map;

/**
 * What all of a node's workers share. Each part is thread-safe.
 *
 * @param readable the tasks on this node whose state may be read, each with the claim under which it runs
 */
public record Services(
        KafkaAccess kafka,
        Brokers brokers,
        Deployments deployments,
        CheckpointBoard board,
        Restorers restorers,
        Database database,
        ProcessingLog processingLog,
        Roster roster,
        Replicas replicas,
        Map<TaskId, TaskState> readable) {}
