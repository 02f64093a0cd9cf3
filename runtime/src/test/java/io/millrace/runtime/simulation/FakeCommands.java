package io.millrace.runtime.simulation;

import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Deployments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A node's view of the command topic, which lags behind the others'. */
final class FakeCommands implements Deployments {
    private final Incarnation node;
    private final Workload workload;
    private final List<CompletableFuture<Void>> waiting = new ArrayList<>();
    private Map<Integer, Deployment> current;

    FakeCommands(Incarnation node, Workload workload) {
        this.node = node;
        this.workload = workload;
        this.current = workload.deployments();
    }

    @SuppressWarnings("ReferenceEquality") // The map is replaced at each change.
    void read(Runnable onChange) {
        if (node.isConnected() && node.world.oneIn(2)) {
            if (current != workload.deployments()) {
                current = workload.deployments();
                onChange.run();
            }
            List<CompletableFuture<Void>> due = List.copyOf(waiting);
            waiting.clear();
            due.forEach(waiter -> waiter.complete(null));
        }
    }

    @Override
    public Map<Integer, Deployment> current() {
        return current;
    }

    @Override
    public boolean isHalted() {
        return false;
    }

    @Override
    public CompletableFuture<Void> catchUp() {
        CompletableFuture<Void> waiter = new CompletableFuture<>();
        waiting.add(waiter);
        return waiter;
    }
}
