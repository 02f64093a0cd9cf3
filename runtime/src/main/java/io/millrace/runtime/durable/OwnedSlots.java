package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.slot.Membership;
import io.millrace.runtime.slot.Slot;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.TaskFailure;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's slots and the tasks that live in them. It belongs to the worker's thread. */
final class OwnedSlots implements Membership.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(OwnedSlots.class);

    private static final long SLOW_TAKEOVER_MILLIS = 5_000;

    private static final long RETRY_MILLIS = 500;

    private record Takeover(
            CompletableFuture<Slot> read, CompletableFuture<Slot> result, long beganMillis, long triedMillis) {}

    private final Services services;
    private final Fetcher fetcher;
    private final Set<Integer> owned = new HashSet<>();
    private final Map<Integer, Takeover> takeovers = new HashMap<>();
    private final Map<Integer, Slot> active = new HashMap<>();
    private final Map<TaskId, DurableTask> tasks = new LinkedHashMap<>();
    private final Map<TaskId, DurableTask.History> histories = new HashMap<>();
    /** What the tasks were last matched against; null if the slots have changed since. */
    private @Nullable Map<Integer, Deployment> deployed;

    private volatile @Nullable String problem;

    OwnedSlots(Services services, Fetcher fetcher) {
        this.services = services;
        this.fetcher = fetcher;
    }

    Collection<DurableTask> tasks() {
        return tasks.values();
    }

    Collection<Slot> active() {
        return active.values();
    }

    /** Why it cannot take over a slot, if it has been failing at that for some time. Any thread may ask. */
    @Nullable
    String problem() {
        return problem;
    }

    boolean areAllActive() {
        return active.size() == owned.size();
    }

    @Override
    public void gained(int slot) {
        // Partitions added to the slot topic hold no tasks.
        if (slot < services.board().slotCount()) {
            owned.add(slot);
        }
    }

    @Override
    public void lost(int slot) {
        owned.remove(slot);
        forget(slot);
    }

    /** Drops all that is not committed, and finds out again what is. */
    void startOver() {
        owned.forEach(this::forget);
    }

    private void forget(int slot) {
        Takeover takeover = takeovers.remove(slot);
        if (takeover != null) {
            takeover.read().cancel(false);
        }
        active.remove(slot);
        discard(task -> task.slot().number() == slot);
    }

    private void discard(Predicate<DurableTask> which) {
        tasks.values().stream().filter(which).forEach(DurableTask::discard);
        tasks.values().removeIf(which);
    }

    /** Advances takeovers, and starts and stops tasks to match the command log. Returns whether any may have. */
    @SuppressWarnings("ReferenceEquality") // The map is replaced at each change.
    boolean update() {
        if (!areAllActive()) {
            owned.stream().filter(slot -> !active.containsKey(slot)).forEach(this::takeOver);
        } else {
            problem = null;
        }
        Map<Integer, Deployment> current = services.deployments().current();
        boolean changed = current != deployed;
        if (changed) {
            deployed = current;
            discard(task -> !current.containsKey(task.spec().id().query()));
            histories.keySet().removeIf(task -> !current.containsKey(task.query()));
            active.values().forEach(slot -> slot.retainQueries(current.keySet()));
            discardOutdated(current);
            current.values().forEach(this::deploy);
        }
        return changed;
    }

    /** They start again from their checkpoints, and with no pause, since a new plan may cure a failure. */
    private void discardOutdated(Map<Integer, Deployment> current) {
        Predicate<DurableTask> outdated = task -> task.spec().deployment().version()
                != requireNonNull(current.get(task.spec().id().query())).version();
        tasks.values().stream()
                .filter(outdated)
                .forEach(task -> histories.remove(task.spec().id()));
        discard(outdated);
    }

    private void takeOver(int slot) {
        long nowMillis = services.kafka().platform().steadyMillis();
        Takeover takeover = takeovers.get(slot);
        if (takeover == null || takeover.result().isCompletedExceptionally()) {
            if (takeover != null && !mayRetry(takeover, nowMillis)) {
                return;
            }
            CompletableFuture<Slot> read = services.board().takeOver(slot);
            // Without the commands written since, a dropped query whose checkpoints are gone would start again.
            CompletableFuture<Slot> result = read.thenCompose(
                    contents -> services.deployments().catchUp().thenApply(unused -> contents));
            takeovers.put(
                    slot, new Takeover(read, result, takeover == null ? nowMillis : takeover.beganMillis(), nowMillis));
        } else if (takeover.result().isDone()) {
            takeovers.remove(slot);
            if (nowMillis - takeover.beganMillis() >= SLOW_TAKEOVER_MILLIS) {
                LOG.warn("Taking over slot {} took {} ms", slot, nowMillis - takeover.beganMillis());
            }
            active.put(slot, takeover.result().join());
            deployed = null;
        }
    }

    private boolean mayRetry(Takeover failed, long nowMillis) {
        if (problem == null && nowMillis - failed.beganMillis() >= SLOW_TAKEOVER_MILLIS) {
            problem = "cannot take over its slots: "
                    + failed.result()
                            .handle((slot, failure) -> Brokers.cause(failure))
                            .join();
            LOG.warn("A worker {}. It keeps trying", problem);
        }
        return nowMillis - failed.triedMillis() >= RETRY_MILLIS;
    }

    private void deploy(Deployment deployment) {
        for (TaskSpec spec : TaskSpec.allOf(deployment)) {
            Slot slot = active.get(spec.slot());
            if (slot == null) {
                continue;
            }
            try {
                DurableTask.History history = histories.computeIfAbsent(spec.id(), unused -> new DurableTask.History());
                DurableTask task = tasks.computeIfAbsent(
                        spec.id(), unused -> new DurableTask(spec, slot, history, services, fetcher));
                if (deployment.state() == Deployment.State.STOPPING) {
                    task.stop();
                }
            } catch (TaskFailure e) {
                LOG.error("{} cannot run here: {}", spec, e.getMessage());
            }
        }
    }
}
