package io.millrace.runtime.durable;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Input;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Follows what some topics hold now on its way through a query's stages. Each step's ends are fetched only after the
 * step before has committed up to its own, so when the last is passed, nothing that was there at the start is left on
 * the way.
 */
final class Passage {
    /** Partitions that must be processed up to their ends, and how far each has been. */
    private record Step(List<TopicPartition> partitions, Brokers.Mark end, ToLongFunction<TopicPartition> progress) {}

    private final Services services;
    private final Deque<Step> steps = new ArrayDeque<>();
    private @Nullable CompletableFuture<List<Long>> ends;

    Passage(Services services) {
        this.services = services;
    }

    /** Adds a stage and those before it, for their streams and perhaps their tables too. */
    Passage through(Deployment query, int stage, boolean tables) {
        List<PlanNode> leaves = query.plan().stages().get(stage).leaves();
        for (int index = 0; index < leaves.size(); index++) {
            int leaf = index;
            if ((leaves.get(leaf).traits().table() && !tables)
                    || query.plan().stages().get(stage).isCopied(leaf)) {
                continue;
            }
            Brokers.Mark end = Brokers.Mark.LAST_STABLE;
            if (leaves.get(leaf) instanceof Receive from) {
                through(query, from.stage(), tables);
                // Another sender's open transaction can hold the last stable offset below what was just committed.
                end = Brokers.Mark.HIGH_WATERMARK;
            }
            List<TopicPartition> partitions = IntStream.range(
                            0, query.plan().stages().get(stage).partitions())
                    .mapToObj(partition ->
                            new TaskSpec(query, stage, partition).inputs().get(leaf))
                    .toList();
            steps.add(new Step(partitions, end, input -> {
                byte[] checkpoint = services.board().latest(query, stage, input.partition());
                return checkpoint == null
                        ? -1
                        : Checkpoint.decode(checkpoint).inputs().get(leaf).settledOffset();
            }));
        }
        return this;
    }

    /** Adds an input of the task that waits. */
    Passage into(Input input, LongSupplier progress) {
        steps.add(new Step(
                List.of(Fetcher.partitionOf(input)), Brokers.Mark.HIGH_WATERMARK, unused -> progress.getAsLong()));
        return this;
    }

    /** Goes on as far as it can without waiting. Returns whether it is through. */
    boolean poll() {
        while (!steps.isEmpty()) {
            Step step = steps.element();
            if (ends == null || ends.isCompletedExceptionally()) {
                ends = services.brokers().offsets(step.partitions(), step.end());
                return false;
            }
            if (!ends.isDone() || !hasReached(step, ends.join())) {
                return false;
            }
            steps.remove();
            ends = null;
        }
        return true;
    }

    private static boolean hasReached(Step step, List<Long> ends) {
        return IntStream.range(0, ends.size())
                .allMatch(i -> step.progress().applyAsLong(step.partitions().get(i)) >= ends.get(i));
    }
}
