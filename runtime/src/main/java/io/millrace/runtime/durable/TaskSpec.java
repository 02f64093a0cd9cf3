package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.cluster.Vitals;
import io.millrace.runtime.fetch.ExpectedTopic;
import io.millrace.runtime.slot.CheckpointBoard;
import io.millrace.runtime.slot.Slot;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.runtime.task.Wiring;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Which task of which persistent query. */
public record TaskSpec(Deployment deployment, int stageIndex, int partition) {
    /** Every task of a query, stage by stage. */
    public static List<TaskSpec> allOf(Deployment deployment) {
        List<TaskSpec> tasks = new ArrayList<>();
        for (int stage = 0; stage < deployment.stages().size(); stage++) {
            int partitions = deployment.plan().stages().get(stage).partitions();
            for (int partition = 0; partition < partitions; partition++) {
                tasks.add(new TaskSpec(deployment, stage, partition));
            }
        }
        return tasks;
    }

    public static List<TaskSpec> allOf(Collection<Deployment> deployments) {
        return deployments.stream().flatMap(query -> allOf(query).stream()).toList();
    }

    public int slot() {
        return Slot.of(deployment, stageIndex, partition);
    }

    public TaskId id() {
        return new TaskId(deployment.number(), stageIndex, partition);
    }

    Stage stage() {
        return deployment.plan().stages().get(stageIndex);
    }

    /** Null if the task keeps no state, or restores it from its input. */
    @Nullable
    public String changelogTopic() {
        return deployment.stages().get(stageIndex).changelogTopic();
    }

    TopicPartition changelog() {
        return new TopicPartition(requireNonNull(changelogTopic()), partition);
    }

    /** Of the topic that its state is restored from; empty if the broker gives none. */
    String restoreTopicId() {
        String changelog = changelogTopic();
        return deployment
                .topicIds()
                .getOrDefault(changelog == null ? inputs().get(0).topic() : changelog, "");
    }

    Wiring wiring() {
        return new Wiring(
                deployment.queryId(),
                deployment.plan(),
                stage -> requireNonNull(deployment.stages().get(stage).repartitionTopic()),
                false);
    }

    /** One for each leaf of the stage. */
    public List<TopicPartition> inputs() {
        Wiring wiring = wiring();
        List<PlanNode> leaves = stage().leaves();
        List<Integer> partitions = stage().partitionsRead(partition);
        return IntStream.range(0, leaves.size())
                .mapToObj(leaf -> new TopicPartition(wiring.topicOf(leaves.get(leaf)), partitions.get(leaf)))
                .toList();
    }

    /** Where it starts until it has committed a checkpoint. */
    Checkpoint initialCheckpoint() {
        return Checkpoint.startingAt(
                stage().leaves().stream().map(this::startOffset).toList());
    }

    private long startOffset(PlanNode leaf) {
        if (!(leaf instanceof Scan scan)) {
            return 0;
        }
        List<Long> offsets =
                scan.fromBeginning() ? null : deployment.startOffsets().get(scan.topic());
        return offsets == null ? Deployment.OLDEST : offsets.get(partition);
    }

    /** What the task last committed, as far as the board has seen. */
    public Checkpoint committed(CheckpointBoard board) {
        try {
            byte[] latest = board.latest(deployment, stageIndex, partition);
            return latest == null ? initialCheckpoint() : Checkpoint.decode(latest);
        } catch (TaskFailure e) {
            Vitals.Failure failure = new Vitals.Failure(0, TaskFailure.describe(e));
            return initialCheckpoint()
                    .withStatus(TaskReport.Status.FAILED, VitalsMeter.stalled(Vitals.NONE, failure, 0));
        }
    }

    public TaskReport report(CheckpointBoard board) {
        Checkpoint checkpoint = committed(board);
        List<TopicPartition> inputs = inputs();
        List<TaskReport.Position> positions = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            positions.add(new TaskReport.Position(
                    inputs.get(i).topic(),
                    inputs.get(i).partition(),
                    checkpoint.inputs().get(i).offset()));
        }
        Checkpoint.Counts counts = checkpoint.counts();
        return new TaskReport(
                stageIndex,
                partition,
                checkpoint.version(),
                checkpoint.status(),
                positions,
                checkpoint.changelogOffset() + 1,
                checkpoint.vitals(),
                counts.recordsIn(),
                counts.recordsOut(),
                counts.tableChanges(),
                counts.filtered(),
                counts.skipped(),
                counts.deadLetters());
    }

    /** The topics that it reads and writes, as they must still be. */
    List<ExpectedTopic> topics() {
        List<ExpectedTopic> topics = new ArrayList<>();
        stage().leaves()
                .forEach(leaf -> topics.add(expect(
                        wiring().topicOf(leaf), leaf.traits().partitioning().partitions())));
        String changelog = changelogTopic();
        if (changelog != null) {
            topics.add(expect(changelog, ExpectedTopic.ANY));
        }
        if (stage().root() instanceof Sink sink) {
            topics.add(expect(sink.topic(), ExpectedTopic.ANY));
        } else if (stage().root() instanceof Repartition) {
            topics.add(expect(wiring().repartitionTopic().apply(stageIndex), ExpectedTopic.ANY));
        }
        return topics;
    }

    private ExpectedTopic expect(String topic, int partitions) {
        return new ExpectedTopic(topic, deployment.topicIds().get(topic), partitions);
    }

    @Override
    public String toString() {
        return deployment.queryId() + " (stage " + stageIndex + ", partition " + partition + ")";
    }
}
