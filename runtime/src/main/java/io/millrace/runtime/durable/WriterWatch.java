package io.millrace.runtime.durable;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Moves the clock of an input whose topic is written by several tasks at once. Over a backlog one of them may be hours
 * ahead of another, so the time of a row counts only once all that the writers had to read when it was seen has arrived.
 */
final class WriterWatch {
    private static final long INTERVAL_MILLIS = 250;

    private final Input input;
    private final Services services;
    private @Nullable Passage passage;
    private long candidateMillis;
    private long begunMillis;
    private Map<Integer, Deployment> deployments = Map.of();

    private WriterWatch(Input input, Services services) {
        this.input = input;
        this.services = services;
    }

    /** One for each input of a task that needs it. */
    static List<WriterWatch> allOf(TaskSpec spec, Task task, Services services) {
        List<PlanNode> leaves = spec.stage().leaves();
        return IntStream.range(0, leaves.size())
                .filter(leaf ->
                        leaves.get(leaf) instanceof Scan scan && scan.survey().interleaved())
                .mapToObj(leaf -> new WriterWatch(task.inputs().get(leaf), services))
                .toList();
    }

    @SuppressWarnings("ReferenceEquality") // The map is replaced at each change.
    void poll(long nowMillis) {
        EventClock clock = input.clock();
        Map<Integer, Deployment> current = services.deployments().current();
        // A writer that has been dropped since would be waited for in vain.
        if (passage == null || current != deployments) {
            passage = null;
            if (clock.newestMillis() > clock.nowMillis() && nowMillis - begunMillis >= INTERVAL_MILLIS) {
                begunMillis = nowMillis;
                candidateMillis = clock.newestMillis();
                deployments = current;
                passage = throughWriters(input.topic(), new HashSet<>(), new Passage(services))
                        .into(input, input::position);
            }
        } else if (passage.poll()) {
            passage = null;
            clock.holdAt(candidateMillis);
            clock.advanceTo(candidateMillis);
        }
    }

    /** The writers' own writers come first. */
    private Passage throughWriters(String topic, Set<Integer> seen, Passage way) {
        for (Deployment query : deployments.values()) {
            StagedPlan plan = query.plan();
            if (query.state() != Deployment.State.STOPPING
                    && plan.lastStage().root() instanceof Sink sink
                    && sink.topic().equals(topic)
                    && seen.add(query.number())) {
                query.startOffsets().keySet().forEach(source -> throughWriters(source, seen, way));
                way.through(query, plan.stages().size() - 1, false);
            }
        }
        return way;
    }
}
