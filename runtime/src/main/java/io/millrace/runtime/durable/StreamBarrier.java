package io.millrace.runtime.durable;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.slot.CheckpointBoard;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * While a repartitioned stream has no row to offer, holds a joined table's rows until no earlier one can be on its way.
 *
 * <p>A sender's word that it is caught up may be old: it may have stopped since, or not yet have committed what it now
 * reads. So when a table row waits, this notes the table's end, and then follows the stream's ends down the stages,
 * each fetched after the stage before has committed up to its own. Once the join has read that far, all of the table
 * up to the noted end may go.
 */
final class StreamBarrier {
    /** Partitions that must be processed up to their ends, and how far each has been. */
    private record Step(List<TopicPartition> partitions, Brokers.Mark end, ToLongFunction<TopicPartition> progress) {}

    private final Input table;
    private final Brokers brokers;
    private final List<Step> steps = new ArrayList<>();
    private @Nullable CompletableFuture<List<Long>> ends;
    private int step;
    private long tableEnd;

    private StreamBarrier(TaskSpec spec, Task task, Input table, Services services) {
        this.table = table;
        this.brokers = services.brokers();
        steps.add(new Step(List.of(Fetcher.partitionOf(table)), Brokers.Mark.LAST_STABLE, unused -> Long.MAX_VALUE));
        List<PlanNode> leaves = spec.stage().leaves();
        for (int leaf = 0; leaf < leaves.size(); leaf++) {
            if (leaves.get(leaf) instanceof Receive from && !from.traits().table()) {
                Input stream = task.inputs().get(leaf);
                addStage(spec.deployment(), from.stage(), services.board());
                steps.add(new Step(
                        List.of(Fetcher.partitionOf(stream)),
                        Brokers.Mark.HIGH_WATERMARK,
                        // A stream whose next row waits for the table has no need to be waited for.
                        unused -> stream.hasRow() ? Long.MAX_VALUE : stream.position()));
            }
        }
        table.releaseBelow(0);
    }

    /** One for each table among the task's inputs, if a repartitioned stream is among them too. */
    static List<StreamBarrier> allOf(TaskSpec spec, Task task, Services services) {
        List<PlanNode> leaves = spec.stage().leaves();
        boolean looksUp = spec.stage()
                .root()
                .walk()
                .anyMatch(node -> node instanceof Join join && join.method() == Join.Method.LOOKUP);
        if (!looksUp
                || leaves.stream()
                        .noneMatch(leaf ->
                                leaf instanceof Receive && !leaf.traits().table())) {
            return List.of();
        }
        return IntStream.range(0, leaves.size())
                .filter(leaf -> leaves.get(leaf).traits().table())
                .mapToObj(leaf -> new StreamBarrier(spec, task, task.inputs().get(leaf), services))
                .toList();
    }

    private void addStage(Deployment query, int stage, CheckpointBoard board) {
        List<PlanNode> leaves = query.plan().stages().get(stage).leaves();
        for (int index = 0; index < leaves.size(); index++) {
            int leaf = index;
            if (leaves.get(leaf).traits().table()) {
                continue;
            }
            Brokers.Mark end = Brokers.Mark.LAST_STABLE;
            if (leaves.get(leaf) instanceof Receive from) {
                addStage(query, from.stage(), board);
                // Another sender's open transaction can hold the last stable offset below what was just committed.
                end = Brokers.Mark.HIGH_WATERMARK;
            }
            List<TopicPartition> partitions = IntStream.range(
                            0, query.plan().stages().get(stage).partitions())
                    .mapToObj(partition ->
                            new TaskSpec(query, stage, partition).inputs().get(leaf))
                    .toList();
            steps.add(new Step(partitions, end, input -> {
                byte[] checkpoint = board.latest(query, stage, input.partition());
                return checkpoint == null
                        ? -1
                        : Checkpoint.decode(checkpoint).inputs().get(leaf).offset();
            }));
        }
    }

    void poll() {
        Step current = steps.get(step);
        if (ends == null || ends.isCompletedExceptionally()) {
            ends = step > 0 || table.awaitsRelease()
                    ? Brokers.all(current.partitions().stream()
                            .map(each -> brokers.offset(each, current.end()))
                            .toList())
                    : null;
        } else if (ends.isDone() && hasReached(current, ends.join())) {
            tableEnd = step == 0 ? ends.join().get(0) : tableEnd;
            ends = null;
            step = (step + 1) % steps.size();
            if (step == 0) {
                table.releaseBelow(tableEnd);
            }
        }
    }

    private static boolean hasReached(Step step, List<Long> ends) {
        return IntStream.range(0, ends.size())
                .allMatch(i -> step.progress().applyAsLong(step.partitions().get(i)) >= ends.get(i));
    }
}
