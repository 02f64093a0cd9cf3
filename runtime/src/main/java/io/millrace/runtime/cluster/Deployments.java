package io.millrace.runtime.cluster;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The cluster's persistent queries, as far as this node has read the command topic. Thread-safe. */
public interface Deployments {
    /**
     * Those that run or are stopping, by number: an immutable map that is replaced at each change. When a query
     * leaves it, its checkpoints and local state are removed.
     */
    Map<Integer, Deployment> current();

    /** Whether it has met a command that it cannot apply. The node must then leave its slots to others. */
    boolean isHalted();

    /** Completes once {@link #current()} reflects every command that was appended before this call. */
    CompletableFuture<Void> catchUp();
}
