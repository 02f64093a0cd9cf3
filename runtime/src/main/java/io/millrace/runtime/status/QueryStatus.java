package io.millrace.runtime.status;

import io.millrace.planner.PlanDrawing;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.cluster.Vitals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A persistent query over all nodes, as its tasks last committed. Counts are totals over its life. */
public record QueryStatus(PersistentQuery query, Deployment deployment, List<TaskStatus> tasks) {
    public enum State {
        RUNNING,
        RESTORING,
        PAUSED,
        ERROR
    }

    /**
     * One node of the plan, over all of its stage's tasks.
     *
     * @param number its line in the drawing of its stage, from 0 at the root
     * @param parent the number of the operator that takes its rows; -1 for the root
     */
    public record Operator(int stage, int number, int parent, String description, long rowsIn, long rowsOut) {}

    QueryStatus withInputs(Function<TaskStatus, List<InputStatus>> inputs) {
        return new QueryStatus(
                query,
                deployment,
                tasks.stream()
                        .map(task -> new TaskStatus(
                                task.spec(), task.report(), task.owner(), task.standbys(), inputs.apply(task)))
                        .toList());
    }

    public State state() {
        return stateOf(tasks);
    }

    /** Of some of its tasks. */
    public State stateOf(Collection<TaskStatus> some) {
        if (deployment.state() == Deployment.State.PAUSED) {
            return State.PAUSED;
        }
        if (some.stream().anyMatch(TaskStatus::hasFailed)) {
            return State.ERROR;
        }
        return some.stream().anyMatch(task -> task.restoreLag() > 0) ? State.RESTORING : State.RUNNING;
    }

    /** By the address of their node. Those that have none are left out. */
    public Map<String, List<TaskStatus>> placement() {
        Map<String, List<TaskStatus>> nodes = new TreeMap<>();
        for (TaskStatus task : tasks) {
            if (task.owner() != null) {
                nodes.computeIfAbsent(task.owner(), unused -> new ArrayList<>()).add(task);
            }
        }
        return nodes;
    }

    /** How many offsets its tasks have yet to read, those of repartition topics too. Null if that is not known. */
    public @Nullable Long lag() {
        List<@Nullable Long> lags =
                tasks.stream().<@Nullable Long>map(TaskStatus::lag).toList();
        return lags.contains(null)
                ? null
                : lags.stream().filter(Objects::nonNull).reduce(0L, Long::sum);
    }

    /** At least how long its oldest unread record has waited. Null if that is not known. */
    public @Nullable Long lagMillis() {
        return lag() == null
                ? null
                : inputs().mapToLong(InputStatus::waitedMillis).max().orElse(0);
    }

    /** How many offsets of its inputs lie behind a transaction that is still open. */
    public long blocked() {
        return inputs().mapToLong(InputStatus::blocked).sum();
    }

    public Stream<InputStatus> inputs() {
        return tasks.stream().flatMap(task -> task.inputs().stream());
    }

    public long restoreLag() {
        return tasks.stream().mapToLong(TaskStatus::restoreLag).sum();
    }

    /** The share of its changelogs that its tasks have, from 0 to 1. */
    public double restored() {
        return 1 - (double) restoreLag() / Math.max(1, sum(TaskReport::changelogEnd));
    }

    /** Of a task that is still failing, if there is one. */
    public Optional<Vitals.Failure> lastFailure() {
        boolean failing = tasks.stream().anyMatch(TaskStatus::hasFailed);
        return tasks.stream()
                .filter(task -> task.hasFailed() == failing)
                .flatMap(task -> Stream.ofNullable(task.report().vitals().lastFailure()))
                .max(Comparator.comparingLong(Vitals.Failure::atMillis));
    }

    public Optional<Vitals.Failure> lastSkip() {
        return tasks.stream()
                .flatMap(task -> Stream.ofNullable(task.report().vitals().lastSkip()))
                .max(Comparator.comparingLong(Vitals.Failure::atMillis));
    }

    public long sum(ToLongFunction<TaskReport> count) {
        return tasks.stream().map(TaskStatus::report).mapToLong(count).sum();
    }

    /** Rows that pass between its stages are not its output. */
    public long recordsOut() {
        return sum(task -> task.stage() == stages().size() - 1 ? task.recordsOut() : 0);
    }

    public long skipped(SkipReason reason) {
        return sum(task -> task.skipped().getOrDefault(reason, 0L));
    }

    public long deadLetters(SkipReason reason) {
        return sum(task -> task.deadLetters().getOrDefault(reason, 0L));
    }

    /** Stage by stage, each from its root. */
    public List<Operator> operators() {
        List<Operator> operators = new ArrayList<>();
        for (int stage = 0; stage < stages().size(); stage++) {
            List<Operator> own = new ArrayList<>();
            describe(stage, stages().get(stage).root(), -1, own);
            operators.addAll(own);
        }
        return operators;
    }

    /** Adds a node and all below it, and returns how many rows it has passed on. */
    private long describe(int stage, PlanNode node, int parent, List<Operator> operators) {
        int number = operators.size();
        String line = PlanDrawing.line(node);
        long rowsOut = sum(task ->
                task.stage() == stage && number < task.vitals().operatorRows().size()
                        ? task.vitals().operatorRows().get(number)
                        : 0);
        operators.add(new Operator(stage, number, parent, line, rowsOut, rowsOut));
        if (!node.inputs().isEmpty()) {
            long rowsIn = 0;
            for (PlanNode input : node.inputs()) {
                rowsIn += describe(stage, input, number, operators);
            }
            operators.set(number, new Operator(stage, number, parent, line, rowsIn, rowsOut));
        }
        return rowsOut;
    }

    private List<Stage> stages() {
        return deployment.plan().stages();
    }
}
