package io.millrace.runtime.task;

import io.millrace.runtime.state.Changes;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a task did since its last checkpoint. It must be committed whole or not at all. */
public record Epoch(
        @Nullable String topic,
        Outbox records,
        Map<String, Outbox> deadLetters,
        Changes changes,
        Checkpoint checkpoint) {
    public Epoch(@Nullable String topic, Outbox records, Changes changes, Checkpoint checkpoint) {
        this(topic, records, Map.of(), changes, checkpoint);
    }

    public Epoch withCheckpoint(Checkpoint other) {
        return new Epoch(topic, records, deadLetters, changes, other);
    }
}
