package io.millrace.runtime.read;

import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.settings.Setting;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Holds a pull query back until what it reads reflects everything that was written before it, through any chain of
 * queries. It goes down the chain stage by stage: it notes where a stage's inputs end, once the stages that write them
 * are through, and waits until the stage has committed that far. So it ends although input keeps coming. A paused query
 * is not waited for, nor is anything that reaches the result only through one.
 */
final class EarlierWrites implements Running {
    private static final long POLL_MILLIS = 5;

    /** Partitions to be followed to their ends. {@code progress} gives an offset for each, or -1 for not yet. */
    private record Step(
            String who, List<TopicPartition> partitions, Supplier<CompletableFuture<List<Long>>> progress) {}

    private final TableReads reads;
    private final Brokers brokers;
    private final Duration patience;
    private final RowSink sink;
    private final Supplier<Running> query;
    private final Map<String, List<Deployment>> writers = new HashMap<>();
    private final Set<String> written = new HashSet<>();
    private final Set<Integer> visited = new HashSet<>();
    private final Queue<Step> steps = new ArrayDeque<>();
    private final CompletableFuture<Boolean> through = new CompletableFuture<>();
    private volatile String obstacle = "Kafka has not answered";
    private volatile @Nullable Running running;
    private volatile boolean cancelled;

    EarlierWrites(TableReads reads, Duration patience, RowSink sink, Supplier<Running> query) {
        this.reads = reads;
        this.brokers = reads.services.brokers();
        this.patience = patience;
        this.sink = sink;
        this.query = query;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the sink.
    Running await(List<Deployment> keepers, List<Scan> streams) {
        through.orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS)
                .whenCompleteAsync((done, failure) -> finish(failure), reads.pool);
        // Another node may just have started a query that writes to one of these topics.
        then(reads.services.deployments().catchUp(), unused -> {
            plan(keepers, streams);
            nextStep();
        });
        return this;
    }

    private void plan(List<Deployment> keepers, List<Scan> streams) {
        Map<Integer, Deployment> deployed = reads.services.deployments().current();
        for (Deployment each : deployed.values()) {
            if (each.plan().lastStage().root() instanceof Sink output) {
                writers.computeIfAbsent(output.topic(), unused -> new ArrayList<>())
                        .add(each);
            }
        }
        keepers.forEach(keeper -> add(deployed.getOrDefault(keeper.number(), keeper)));
        for (Scan stream : streams) {
            addWriters(stream.topic());
            if (written.contains(stream.topic())) { // A commit is acknowledged before readers can see it.
                List<TopicPartition> all = IntStream.range(
                                0, stream.traits().partitioning().partitions())
                        .mapToObj(partition -> new TopicPartition(stream.topic(), partition))
                        .toList();
                steps.add(new Step(
                        "stream " + stream.source(), all, () -> brokers.offsets(all, Brokers.Mark.LAST_STABLE)));
            }
        }
    }

    private void addWriters(String topic) {
        for (Deployment writer : writers.getOrDefault(topic, List.of())) {
            written.add(topic);
            add(writer);
        }
    }

    private void add(Deployment deployment) {
        if (deployment.state() != Deployment.State.RUNNING || !visited.add(deployment.number())) {
            return;
        }
        deployment.stages().stream()
                .map(Deployment.Placement::repartitionTopic)
                .filter(Objects::nonNull)
                .forEach(written::add);
        // Senders come before their receivers.
        Map<Integer, List<TaskSpec>> stages = TaskSpec.allOf(deployment).stream()
                .collect(Collectors.groupingBy(TaskSpec::stageIndex, TreeMap::new, Collectors.toList()));
        for (List<TaskSpec> tasks : stages.values()) {
            List<TopicPartition> inputs =
                    tasks.stream().flatMap(task -> task.inputs().stream()).toList();
            inputs.stream().map(TopicPartition::topic).distinct().forEach(this::addWriters);
            steps.add(new Step(
                    "query " + deployment.queryId(),
                    inputs,
                    () -> CompletableFuture.completedFuture(
                            tasks.stream().flatMap(this::committed).toList())));
        }
    }

    private Stream<Long> committed(TaskSpec task) {
        Checkpoint last = task.committed(reads.services.board());
        Deployment now =
                reads.services.deployments().current().get(task.deployment().number());
        if (now == null || now.state() != Deployment.State.RUNNING) {
            return last.inputs().stream().map(input -> Long.MAX_VALUE);
        }
        if (last.status() == TaskReport.Status.FAILED) {
            throw SqlException.of(ErrorCode.QUERY_FAILED)
                    .because(
                            "earlier writes cannot reach the result, because query %s failed: %s",
                            now.queryId(), last.error())
                    .hint("To read it as it is, run SET '%s'='0';", Setting.PULL_WAIT_MILLIS.key());
        }
        boolean settled = last.status() != TaskReport.Status.STARTING && !last.hasBacklog();
        return last.inputs().stream().map(input -> settled ? input.settledOffset() : -1);
    }

    private void nextStep() {
        Step step = steps.poll();
        if (step == null) {
            through.complete(true);
            return;
        }
        // Where our queries write, another task's open transaction can hide what was just committed. Elsewhere an open
        // transaction is a stranger's, and may last for minutes.
        List<CompletableFuture<List<Long>>> ends = new ArrayList<>();
        Map<Boolean, List<TopicPartition>> ours = step.partitions().stream()
                .distinct()
                .collect(Collectors.partitioningBy(partition -> written.contains(partition.topic())));
        List<TopicPartition> asked = new ArrayList<>();
        ours.forEach((isOurs, partitions) -> {
            asked.addAll(partitions);
            ends.add(brokers.offsets(partitions, isOurs ? Brokers.Mark.HIGH_WATERMARK : Brokers.Mark.LAST_STABLE));
        });
        then(Brokers.all(ends), found -> {
            Map<TopicPartition, Long> byPartition = new HashMap<>();
            found.stream().flatMap(List::stream).forEach(end -> byPartition.put(asked.get(byPartition.size()), end));
            check(step, step.partitions().stream().map(byPartition::get).toList());
        });
    }

    private void check(Step step, List<Long> ends) {
        then(step.progress().get(), reached -> {
            long behind = IntStream.range(0, ends.size())
                    .mapToLong(at -> Math.max(0, ends.get(at) - reached.get(at)))
                    .sum();
            if (behind == 0) {
                nextStep();
                return;
            }
            obstacle = String.format(Locale.ROOT, "%s is about %,d records behind", step.who(), behind);
            then(
                    new CompletableFuture<Boolean>().completeOnTimeout(true, POLL_MILLIS, TimeUnit.MILLISECONDS),
                    unused -> check(step, ends));
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The failure is passed on.
    private <T> void then(CompletableFuture<T> first, Consumer<T> next) {
        if (!through.isDone()) {
            first.thenAcceptAsync(next, reads.pool).exceptionally(failure -> {
                through.completeExceptionally(failure);
                return null;
            });
        }
    }

    private void finish(@Nullable Throwable failure) {
        if (cancelled) {
            return;
        }
        if (failure != null) {
            sink.fail(failure instanceof TimeoutException ? late() : TaskFailure.forClient(Brokers.cause(failure)));
            return;
        }
        try {
            Running started = query.get();
            running = started;
            if (cancelled) {
                started.cancel();
            } else {
                started.resume(); // For a call that came before it was known.
            }
        } catch (RuntimeException e) {
            sink.fail(e);
        }
    }

    private SqlException late() {
        return SqlException.of(ErrorCode.NOT_CAUGHT_UP)
                .because("earlier writes have not reached the result after %d ms: %s", patience.toMillis(), obstacle)
                .hint("Try again, or read it as it is after SET '%s'='0';", Setting.PULL_WAIT_MILLIS.key());
    }

    @Override
    public void cancel() {
        cancelled = true;
        through.complete(false);
        Running started = running;
        if (started != null) {
            started.cancel();
        }
    }

    @Override
    public void resume() {
        Running started = running;
        if (started != null) {
            started.resume();
        }
    }
}
