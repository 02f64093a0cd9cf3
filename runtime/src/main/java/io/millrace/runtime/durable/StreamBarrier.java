package io.millrace.runtime.durable;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows of one side of a lookup until no earlier one of a repartitioned other side can be on its way.
 *
 * <p>A sender's word that it is caught up may be old: it may have stopped since, or not yet have committed what it now
 * reads. So when a row waits, this notes the end of its input, and then follows the other side's ends down the stages.
 * Once the join has read that far, all of the input up to the noted end may go.
 */
final class StreamBarrier {
    private final TaskSpec spec;
    private final Task task;
    private final Input held;
    private final boolean holdsTable;
    private final Services services;
    private @Nullable CompletableFuture<Long> end;
    private @Nullable Passage passage;

    private StreamBarrier(TaskSpec spec, Task task, int leaf, Services services) {
        this.spec = spec;
        this.task = task;
        this.held = task.inputs().get(leaf);
        this.holdsTable = spec.stage().leaves().get(leaf).traits().table();
        this.services = services;
        held.releaseBelow(0);
    }

    /** One for each table among the task's inputs if a repartitioned stream is among them too, and the other way round. */
    static List<StreamBarrier> allOf(TaskSpec spec, Task task, Services services) {
        List<PlanNode> leaves = spec.stage().leaves();
        boolean looksUp = spec.stage().root().walk().anyMatch(node -> node instanceof Join join && join.looksUp());
        return IntStream.range(0, looksUp ? leaves.size() : 0)
                .filter(leaf -> leaves.stream()
                        .anyMatch(other -> other instanceof Receive
                                && other.traits().table()
                                        != leaves.get(leaf).traits().table()))
                .mapToObj(leaf -> new StreamBarrier(spec, task, leaf, services))
                .toList();
    }

    private Passage ofOtherSide() {
        Passage way = new Passage(services);
        List<PlanNode> leaves = spec.stage().leaves();
        for (int leaf = 0; leaf < leaves.size(); leaf++) {
            if (leaves.get(leaf) instanceof Receive from && from.traits().table() != holdsTable) {
                Input other = task.inputs().get(leaf);
                // A stream whose next row waits for the table has no need to be waited for.
                way.through(spec.deployment(), from.stage(), !holdsTable)
                        .into(other, () -> holdsTable && other.hasRow() ? Long.MAX_VALUE : other.position());
            }
        }
        return way;
    }

    void poll() {
        if (end == null || end.isCompletedExceptionally()) {
            end = held.awaitsRelease()
                    ? services.brokers().offset(Fetcher.partitionOf(held), Brokers.Mark.LAST_STABLE)
                    : null;
        } else if (end.isDone()) {
            passage = passage == null ? ofOtherSide() : passage;
            if (passage.poll()) {
                held.releaseBelow(end.join());
                end = null;
                passage = null;
            }
        }
    }
}
