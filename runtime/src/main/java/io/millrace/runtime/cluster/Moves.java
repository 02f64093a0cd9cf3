package io.millrace.runtime.cluster;

import java.time.Duration;

/**
 * How work moves between nodes.
 *
 * @param standbys how many other nodes keep a copy of each slot's state
 * @param handOver how long a stopping node waits for others to warm up before it gives up its slots anyway
 * @param cleanupDelay how long a node keeps state that it no longer needs, in case the slot comes back
 */
public record Moves(int standbys, Duration handOver, Duration cleanupDelay) {
    public static final Moves DEFAULTS = new Moves(0, Duration.ofSeconds(20), Duration.ofMinutes(10));
}
