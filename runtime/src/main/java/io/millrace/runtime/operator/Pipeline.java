package io.millrace.runtime.operator;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.PlanVisitor;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.StreamTableJoin;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.WindowSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The operators of one task, built from a plan. The task feeds its leaves, and supplies where its rows end up. */
public final class Pipeline {
    /** A leaf of the plan, and the operator that takes its rows. */
    public record Entry(PlanNode leaf, Operator operator) {}

    /** How many rows timers may touch before the task yields. */
    private static final int TIMER_BUDGET = 10_000;

    private final TaskContext context;
    private final Compilers compilers;
    private final List<PlanNode> stateful;
    private final List<Entry> entries;
    private final List<Timers> timers = new ArrayList<>();
    /** Inputs first. */
    private final List<Operator> operators = new ArrayList<>();

    /**
     * Builds everything from {@code top} down.
     *
     * @param needsBefore whether {@code end} must be told which rows of a table are replaced
     */
    public Pipeline(PlanNode top, TaskContext context, Operator end, boolean needsBefore) {
        this.context = context;
        this.compilers = Compilers.reportingTo(context.skips());
        this.stateful = new Stage(top).statefulNodes();
        operators.add(end);
        this.entries = top.accept(new Builder(end, needsBefore));
        Collections.reverse(operators);
    }

    /** Left to right. */
    public List<Entry> entries() {
        return entries;
    }

    /** Makes every operator pass on what it holds, after firing timers that are due. */
    public void flush() {
        for (Operator operator : operators) {
            operator.flush();
        }
        if (hasDueTimers()) {
            for (Timers each : timers) {
                each.fire(context.clock().nowMillis(), TIMER_BUDGET);
            }
            operators.forEach(Operator::flush);
        }
    }

    /** Whether a {@link #flush} has work to do even without new rows. */
    public boolean hasDueTimers() {
        for (Timers each : timers) {
            if (each.mayBeDue(context.clock().nowMillis())) {
                return true;
            }
        }
        return false;
    }

    public long heldBytes() {
        long bytes = 0;
        for (Operator operator : operators) {
            bytes += operator.heldBytes();
        }
        return bytes;
    }

    /** Each stateful node has two store ids: this one for its rows, and the next for its timers. */
    static int storeId(List<PlanNode> stateful, PlanNode node) {
        for (int position = 0; position < stateful.size(); position++) {
            if (stateful.get(position) == node) {
                return 2 * position;
            }
        }
        return 0;
    }

    private final class Builder implements PlanVisitor<List<Entry>> {
        private final Operator next;
        private final boolean needsBefore;

        Builder(Operator next, boolean needsBefore) {
            this.next = next;
            this.needsBefore = needsBefore;
        }

        private List<Entry> feed(Operator operator, PlanNode input, boolean inputNeedsBefore) {
            operators.add(operator);
            return input.accept(
                    new Builder(operator, inputNeedsBefore && input.traits().table()));
        }

        private List<Entry> leaf(PlanNode node) {
            return List.of(new Entry(node, next));
        }

        @Override
        public List<Entry> scan(Scan node) {
            return leaf(node);
        }

        @Override
        public List<Entry> tableRead(TableRead node) {
            return leaf(node);
        }

        @Override
        public List<Entry> receive(Receive node) {
            return leaf(node);
        }

        @Override
        public List<Entry> filter(Filter node) {
            return feed(new FilterRows(node, compilers, context.skips(), next), node.input(), true);
        }

        @Override
        public List<Entry> project(Project node) {
            return feed(new ProjectRows(node, compilers, next), node.input(), needsBefore);
        }

        @Override
        public List<Entry> aggregate(Aggregate node) {
            WindowSpec window = node.window();
            if (window != null && window.kind() == WindowSpec.Kind.SESSION) {
                AggregateSessions sessions = new AggregateSessions(node, storeId(stateful, node), context, next);
                timers.add(sessions.timers());
                return feed(sessions, node.input(), false);
            }
            AggregateRows groups = new AggregateRows(node, storeId(stateful, node), needsBefore, context, next);
            timers.addAll(groups.timers());
            return feed(groups, node.input(), true);
        }

        @Override
        public List<Entry> streamTableJoin(StreamTableJoin node) {
            JoinToTable join = new JoinToTable(node, storeId(stateful, node), context, next);
            List<Entry> stream = feed(join, node.stream(), false);
            return Stream.concat(stream.stream(), feed(join.tableSide(), node.table(), false).stream())
                    .toList();
        }

        @Override
        public List<Entry> materialize(Materialize node) {
            TableRows rows = new TableRows(node.traits(), storeId(stateful, node));
            return feed(new MaterializeRows(rows, context.store(), needsBefore, next), node.input(), false);
        }

        @Override
        public List<Entry> repartition(Repartition node) {
            throw new IllegalStateException("a repartition ends its stage");
        }

        @Override
        public List<Entry> sink(Sink node) {
            throw new IllegalStateException("a sink ends its stage");
        }
    }
}
