package io.millrace.runtime.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.durable.LocalPosition;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.DiskView;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Wiring;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** What must hold whatever happens. */
final class Invariants {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final KeyRange ALL_KEYS = new KeyRange(new byte[0], new byte[] {(byte) 0xFF});
    private static final Pattern EXPECTED_ERROR =
            Pattern.compile("Kafka did not|Record is corrupt|another worker of this node");

    private final FakeKafka kafka;
    private final Workload workload;
    private final Map<TaskId, Checkpoint> checkpoints = new HashMap<>();
    private final Map<TopicPartition, Long> lastChanges = new HashMap<>();

    Invariants(FakeKafka kafka, Workload workload) {
        this.kafka = kafka;
        this.workload = workload;
        kafka.onCommit = this::checkCommit;
    }

    Checkpoint checkpoint(TaskId task) {
        return checkpoints.get(task);
    }

    /** Checkpoints never go back, agree with the changelog, and report no damage that was not done. */
    private void checkCommit(FakeKafka.Transaction transaction) {
        transaction.written.forEach(
                (log, entries) -> lastChanges.put(log.name, entries.get(entries.size() - 1).offset));
        for (FakeLog slot : kafka.topic(Workload.SLOTS)) {
            for (FakeLog.Entry entry : transaction.written.getOrDefault(slot, List.of())) {
                TaskId task = TaskId.read(new ByteReader().reset(entry.record.key()));
                require(entry.record.value() != null, task, "lost its checkpoint");
                require(transaction.offsets.containsKey(slot.name), task, "committed without a group offset");
                checkCheckpoint(task, Checkpoint.decode(entry.record.value()));
            }
        }
    }

    private void checkCheckpoint(TaskId task, Checkpoint now) {
        Checkpoint before = checkpoints.put(task, now);
        require(now.error() == null || EXPECTED_ERROR.matcher(now.error()).find(), task, "failed: " + now.error());
        FakeLog changelog = changelog(task);
        require(
                changelog == null || now.changelogOffset() == lastChanges.getOrDefault(changelog.name, -1L),
                task,
                "has a checkpoint that disagrees with its changelog");
        if (before != null) {
            require(now.clockMillis() >= before.clockMillis(), task, "turned its clock back");
            require(now.version() >= before.version(), task, "went back to an older version");
            for (int i = 0; i < now.inputs().size(); i++) {
                require(
                        now.inputs().get(i).offset() >= before.inputs().get(i).offset(),
                        task,
                        "went back in its input");
            }
        }
    }

    private FakeLog changelog(TaskId task) {
        String topic = workload.deployments()
                .get(task.query())
                .stages()
                .get(task.stage())
                .changelogTopic();
        return topic == null ? null : kafka.topic(topic).get(task.partition());
    }

    private List<TaskId> tasks() {
        return workload.deployments().values().stream()
                .flatMap(deployment -> TaskSpec.allOf(deployment).stream())
                .map(TaskSpec::id)
                .toList();
    }

    /** Local state, which is all that a pull query reads, is the committed changelog up to the offset it names. */
    void checkState(Incarnation node) {
        try (Database.Snapshot snapshot = node.database().snapshot()) {
            for (TaskId task : tasks()) {
                FakeLog changelog = changelog(task);
                if (changelog != null) {
                    checkState(task, snapshot.of(task), changelog);
                }
            }
        }
    }

    private static void checkState(TaskId task, DiskView state, FakeLog changelog) {
        LocalPosition position = LocalPosition.of(state);
        int end = position == null ? 0 : (int) position.changelogOffset() + 1;
        require(end == 0 || changelog.entries.get(end - 1).isCommitted(), task, "stored what is not committed");
        Set<ByteBuffer> compacted = new HashSet<>();
        Map<ByteBuffer, ByteBuffer> expected = new HashMap<>();
        for (FakeLog.Entry entry : changelog.entries.subList(0, end)) {
            if (entry.isCommitted()) {
                byte[] value = entry.record.value();
                expected.compute(stateKey(entry), (unused, old) -> value == null ? null : ByteBuffer.wrap(value));
                compacted.remove(stateKey(entry));
                if (entry.removed) {
                    compacted.add(stateKey(entry));
                }
            }
        }
        Map<ByteBuffer, ByteBuffer> stored = new HashMap<>();
        state.scan(ALL_KEYS, (key, value) -> stored.put(ByteBuffer.wrap(key), ByteBuffer.wrap(value)) == null);
        // In the middle of a replay, a key may be behind if compaction has left only a value that is still to come.
        changelog.entries.subList(end, changelog.entries.size()).stream()
                .filter(entry -> entry.isCommitted() && compacted.contains(stateKey(entry)))
                .forEach(entry -> Stream.of(stored, expected).forEach(rows -> rows.remove(stateKey(entry))));
        require(stored.equals(expected), task, "has local state that differs from its changelog");
    }

    private static ByteBuffer stateKey(FakeLog.Entry entry) {
        return ByteBuffer.wrap(entry.record.key(), 1, entry.record.key().length - 1);
    }

    /** Whether every task of the query runs and has committed all its input and its senders' time, and readers can see that. */
    boolean isDrained(Deployment deployment) {
        for (TaskSpec task : TaskSpec.allOf(deployment)) {
            Checkpoint checkpoint = checkpoints.get(task.id());
            if (checkpoint == null || checkpoint.status() != TaskReport.Status.RUNNING) {
                return false;
            }
            Wiring wiring = new Wiring(
                    deployment.queryId(),
                    deployment.plan(),
                    stage -> deployment.stages().get(stage).repartitionTopic(),
                    false);
            List<PlanNode> leaves =
                    deployment.plan().stages().get(task.stageIndex()).leaves();
            for (int i = 0; i < leaves.size(); i++) {
                FakeLog input = kafka.topic(wiring.topicOf(leaves.get(i))).get(task.partition());
                if (input
                        .entries
                        .subList((int) Math.max(0, checkpoint.inputs().get(i).offset()), input.entries.size())
                        .stream()
                        .anyMatch(FakeLog.Entry::isCommitted)) {
                    return false;
                }
                // A sender with no input left may have yet to announce its clock.
                if (leaves.get(i) instanceof Receive from
                        && wiring.sharesTime(from.stage())
                        && checkpoint.inputs().get(i).clockMillis() < slowestClock(deployment, from.stage())) {
                    return false;
                }
            }
        }
        return true;
    }

    private long slowestClock(Deployment deployment, int stage) {
        return TaskSpec.allOf(deployment).stream()
                .filter(task -> task.stageIndex() == stage)
                .mapToLong(task -> checkpoints.get(task.id()).clockMillis())
                .min()
                .orElseThrow();
    }

    boolean isNoTransactionOpen() {
        return kafka.logs().stream().allMatch(log -> log.lastStableOffset() == log.highWatermark());
    }

    /** Each committed input counts once, and no aborted one does. */
    void checkOutput(Deployment deployment) {
        Query query = Workload.queryOf(deployment);
        List<Query.Output> output = new ArrayList<>();
        for (FakeLog log : kafka.topic(query.name())) {
            for (FakeLog.Entry entry : log.committed()) {
                try {
                    output.add(new Query.Output(
                            new String(entry.record.key(), UTF_8), JSON.readTree(entry.record.value())));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        query.check(workload.committedInput(), output);
    }

    private static void require(boolean holds, TaskId task, String otherwise) {
        if (!holds) {
            throw new AssertionError(task + " " + otherwise);
        }
    }
}
