package io.millrace.runtime.host;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Epoch;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Outgoing;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.task.Wiring;
import io.millrace.runtime.wire.Header;
import io.millrace.runtime.wire.RecordBlock;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs persistent queries on the production operators with no broker, thread or disk. Every topic has one partition,
 * no updates are merged, and each record is drained through every stage and query before the next, so a run is
 * deterministic. What a task throws comes out of the call that fed it.
 */
public final class TestHost {
    /** A record in a topic. */
    public record Message(long timestampMillis, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {}

    /** Far enough apart that nothing waits on a rate limit. */
    private static final long EPOCH_MILLIS = 60_000;

    private static final long FUTURE_POLL_NANOS = 200_000;
    private static final int ROWS_PER_TURN = 4_096;

    private record Written(String topic, RecordBlock record) {}

    private final Map<String, List<Message>> topics = new HashMap<>();
    private final List<Written> history = new ArrayList<>();
    private final Map<String, List<HostedTask>> queries = new LinkedHashMap<>();
    private final Set<String> paused = new HashSet<>();
    private int delivered;
    private int deployments;
    private long wallMillis;
    private final WriterSchemas schemas;

    public TestHost() {
        this(WriterSchemas.NONE);
    }

    public TestHost(WriterSchemas schemas) {
        this.schemas = schemas;
    }

    /** What operators take for the time of day. */
    private long clockMillis;

    /**
     * Starts a query, or restarts the one of this id on a new plan. Scans that start from the beginning first get what
     * their topics hold, in written order.
     */
    public void deploy(String queryId, StagedPlan plan) {
        List<HostedTask> running = queries.get(queryId);
        if (running == null) {
            String prefix = "_repartition_" + deployments++ + "_";
            Wiring wiring = new Wiring(queryId, plan.unmerged(), stage -> prefix + stage, true);
            queries.put(
                    queryId,
                    IntStream.range(0, plan.stages().size())
                            .mapToObj(stage -> new HostedTask(wiring, stage))
                            .toList());
        } else {
            running.forEach(task -> task.replace(plan.unmerged()));
        }
        catchUp(queryId);
    }

    /** A paused query takes no input. When it is resumed, it gets all that it missed. */
    public void setPaused(String queryId, boolean pause) {
        if (pause) {
            paused.add(queryId);
        } else if (paused.remove(queryId)) {
            catchUp(queryId);
        }
    }

    private void catchUp(String queryId) {
        List<HostedTask> tasks = requireNonNull(queries.get(queryId));
        int past = history.size();
        tasks.forEach(HostedTask::settle);
        drain();
        for (int index = 0; index < past; index++) {
            for (HostedTask task : tasks) {
                task.offer(history.get(index));
            }
            drain();
        }
    }

    /** Sets the wall clock of operators, and runs what comes due. */
    public void setClock(long millis) {
        if (millis != clockMillis) {
            clockMillis = millis;
            queries.forEach((id, tasks) -> {
                if (!paused.contains(id)) {
                    tasks.forEach(HostedTask::settle);
                }
            });
            drain();
        }
    }

    public void stop(String queryId) {
        paused.remove(queryId);
        queries.remove(queryId);
    }

    public void write(String topic, Message message) {
        append(topic, message);
        drain();
    }

    /** All that a topic holds. */
    public List<Message> read(String topic) {
        return List.copyOf(topics.getOrDefault(topic, List.of()));
    }

    public void deleteTopic(String topic) {
        topics.remove(topic);
        history.removeIf(written -> written.topic().equals(topic));
        delivered = history.size();
    }

    /** Throws every task away and builds it again from its checkpoint and committed state, as a restart would. */
    public void restore() {
        queries.values().forEach(tasks -> tasks.forEach(HostedTask::restore));
    }

    /** How many records a query has skipped, by reason. */
    public Map<SkipReason, Long> skipped(String queryId) {
        Map<SkipReason, Long> total = new EnumMap<>(SkipReason.class);
        for (HostedTask task : queries.getOrDefault(queryId, List.of())) {
            task.checkpoint().counts().skipped().forEach((reason, count) -> total.merge(reason, count, Long::sum));
        }
        return total;
    }

    private void publish(String topic, Outgoing record) {
        append(topic, new Message(record.timestampMillis(), record.key(), record.value(), record.headers()));
    }

    private void append(String topic, Message message) {
        List<Message> log = topics.computeIfAbsent(topic, unused -> new ArrayList<>());
        RecordBlock record = RecordBlock.of(
                log.size(), message.timestampMillis(), message.key(), message.value(), message.headers());
        log.add(message);
        history.add(new Written(topic, record));
    }

    private void drain() {
        while (delivered < history.size()) {
            Written written = history.get(delivered++);
            queries.values().forEach(tasks -> tasks.forEach(task -> task.offer(written)));
        }
    }

    private final class HostedTask {
        private Wiring wiring;
        private final int stage;
        private final MemoryState state = new MemoryState();
        private byte[] checkpoint;
        private Task task;

        HostedTask(Wiring wiring, int stage) {
            this.wiring = wiring;
            this.stage = stage;
            List<Long> offsets = wiring.plan().stages().get(stage).leaves().stream()
                    .<Long>map(leaf -> leaf instanceof Scan scan && !scan.fromBeginning()
                            ? scan.survey().startOffsets().stream().findFirst().orElse((long)
                                    read(scan.topic()).size())
                            : 0L)
                    .toList();
            this.checkpoint = Checkpoint.startingAt(offsets).encode();
            restore();
        }

        Checkpoint checkpoint() {
            return Checkpoint.decode(checkpoint);
        }

        void replace(StagedPlan plan) {
            wiring = new Wiring(wiring.query(), plan, wiring.repartitionTopic(), true);
            restore();
        }

        private void restore() {
            task = new Task(wiring, stage, 0, checkpoint(), state);
            task.findSchemasIn(schemas);
            task.inputs().forEach(input -> input.markCaughtUp(Long.MAX_VALUE));
            task.tick(clockMillis);
        }

        void offer(Written written) {
            if (paused.contains(wiring.query())) {
                return;
            }
            List<Input> readers = task.inputs().stream()
                    .filter(input -> input.topic().equals(written.topic()))
                    .toList();
            readers.forEach(input -> input.offer(written.record()));
            if (!readers.isEmpty()) {
                settle();
            }
        }

        void settle() {
            task.tick(clockMillis);
            boolean more = !paused.contains(wiring.query());
            while (more) {
                more = task.run(ROWS_PER_TURN);
                if (!more && task.isWaiting()) {
                    LockSupport.parkNanos(FUTURE_POLL_NANOS);
                    more = true;
                }
            }
            task.tick(clockMillis);
            wallMillis += EPOCH_MILLIS;
            while (task.hasWork(wallMillis)) {
                Epoch epoch = task.endEpoch(wallMillis);
                state.apply(epoch.changes());
                checkpoint = epoch.checkpoint().encode();
                task.committed();
                epoch.records().forEach(record -> publish(requireNonNull(epoch.topic()), record));
                epoch.deadLetters().forEach((topic, letters) -> letters.forEach(letter -> publish(topic, letter)));
            }
        }
    }
}
