package io.millrace.runtime.operator;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Await;
import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.ForeignKeyStep;
import io.millrace.planner.plan.GivenRows;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.PlanVisitor;
import io.millrace.planner.plan.ProcessorCall;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.Union;
import io.millrace.planner.plan.Unnest;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The operators of one task, built from a plan. The task feeds its leaves, and supplies where its rows end up. */
public final class Pipeline {
    /** A leaf of the plan, the operator that takes its rows, and a context with their clock. */
    public record Entry(PlanNode leaf, Operator operator, TaskContext context) {}

    /** Timers that may fire only once every row before their time has been flushed. */
    private record ClockedTimers(Timers timers, EventClock clock, boolean inEventTime) {
        boolean isDue() {
            // A new task has yet to look at its timers, and should not end an epoch only to find none.
            return timers.mayBeDue(clock.nowMillis()) && timers.earliestMillis() <= clock.nowMillis();
        }
    }

    /** How many rows timers may touch before the task yields. */
    private static final int TIMER_BUDGET = 10_000;

    private final Compilers compilers;
    private final Origin origin;
    private final List<PlanNode> stateful;
    private final boolean fansOut;
    private final RowCounts counts = new RowCounts();
    private final List<Entry> entries;

    /** Inputs first. */
    private final List<ClockedTimers> timers = new ArrayList<>();

    /** The wall clock, and the clocks of rows that go by processing time. */
    private final List<EventClock> wallClocks = new ArrayList<>();
    /** Inputs first. */
    private final List<Backlog> backlogs = new ArrayList<>();
    /** Inputs first. */
    private final List<Operator> operators = new ArrayList<>();

    /**
     * Builds everything from {@code top} down.
     *
     * @param context has the clock of the rows that reach {@code end}
     * @param needsBefore whether {@code end} must be told which rows of a table are replaced
     */
    public Pipeline(PlanNode top, TaskContext context, Operator end, boolean needsBefore) {

        this.compilers = Compilers.reportingTo(context.skips(), context.arguments());
        this.origin = context.origin();
        this.stateful = new Stage(top).statefulNodes();
        this.fansOut = top.walk().anyMatch(Pipeline::multipliesRows);
        wallClocks.add(context.wallClock());
        operators.add(end);
        this.entries = top.accept(new Builder(counts.from(top, end), needsBefore, context));
        Collections.reverse(operators);
        Collections.reverse(backlogs);
        Collections.reverse(timers);
    }

    /** Left to right. */
    public List<Entry> entries() {
        return entries;
    }

    /** How many rows a node has passed on, given how many each leaf has. */
    public long rowsFrom(PlanNode node, ToLongFunction<PlanNode> leaves) {
        return counts.of(node, leaves);
    }

    /** Lets joins go on with the work that they have apart from taking rows. Returns whether there was any. */
    public boolean catchUp() {
        boolean worked = false;
        for (Backlog backlog : backlogs) {
            worked |= backlog.isBehind();
            origin.clear();
            backlog.catchUp(TIMER_BUDGET);
        }
        return worked;
    }

    /** Makes every operator pass on what it holds, after firing timers that are due. */
    public void flush() {
        catchUp();
        for (Operator operator : operators) {
            operator.flush();
        }
        for (ClockedTimers each : timers) {
            if (each.isDue()) {
                origin.clear();
                each.timers().fire(each.clock().nowMillis(), TIMER_BUDGET);
                operators.forEach(Operator::flush);
                if (each.isDue()) {
                    return; // Later steps must have what these emit before their own time passes.
                }
            }
        }
    }

    /** Tells the operators that go by the wall clock what time it is. */
    public void tick(long wallMillis) {
        for (EventClock clock : wallClocks) {
            clock.advanceTo(wallMillis);
        }
    }

    /** The latest time that later stages may be told of, since timers that are due may yet emit rows. */
    public long settledMillis() {
        long settled = Long.MAX_VALUE;
        for (ClockedTimers each : timers) {
            if (each.inEventTime() && each.isDue()) {
                settled = Math.min(settled, each.timers().earliestMillis() - 1);
            }
        }
        return settled;
    }

    /** Whether a {@link #flush} has work to do even without new rows. */
    public boolean hasDueTimers() {
        for (ClockedTimers each : timers) {
            if (each.isDue()) {
                return true;
            }
        }
        for (Backlog backlog : backlogs) {
            if (backlog.isBehind()) {
                return true;
            }
        }
        return false;
    }

    /** Whether it should be given no more rows until it has caught up. */
    public boolean isFull() {
        for (int at = 0; at < backlogs.size(); at++) {
            if (backlogs.get(at).isFull()) {
                return true;
            }
        }
        return false;
    }

    /** Whether rows wait for another thread. */
    public boolean isWaiting() {
        return backlogs.stream().anyMatch(Backlog::isWaiting);
    }

    /** For each step where rows can wait, inputs first: its {@link AwaitRows#markWaitingRows}. */
    public List<Supplier<BooleanSupplier>> waitingPlaces() {
        return backlogs.stream()
                .filter(AwaitRows.class::isInstance)
                .<Supplier<BooleanSupplier>>map(rows -> ((AwaitRows) rows)::markWaitingRows)
                .toList();
    }

    /** Whether one row can turn into very many. */
    public boolean fansOut() {
        return fansOut;
    }

    private static boolean multipliesRows(PlanNode node) {
        WindowSpec window = node instanceof Aggregate aggregate ? aggregate.window() : null;
        return node instanceof Unnest
                || (node instanceof Join join
                        && (join.method() == Join.Method.STREAMS || join.method() == Join.Method.MANY))
                || (window != null && window.kind() == WindowSpec.Kind.HOPPING);
    }

    public long heldBytes() {
        long bytes = 0;
        for (Operator operator : operators) {
            bytes += operator.heldBytes();
        }
        return bytes;
    }

    /** Each stateful node has two store ids: this one for its rows, and the next for its timers or other side. */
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

        private final TaskContext context;

        Builder(Operator next, boolean needsBefore, TaskContext context) {
            this.next = next;
            this.needsBefore = needsBefore;
            this.context = context;
        }

        private List<Entry> feed(Operator operator, PlanNode input, boolean inputNeedsBefore) {
            add(operator);
            return input.accept(new Builder(
                    counts.from(input, operator),
                    inputNeedsBefore && input.traits().table(),
                    context));
        }

        private void add(Operator operator) {
            operators.add(operator);
            operator.timers().forEach(each -> timers.add(new ClockedTimers(each, context.clock(), true)));
            operator.wallTimers().forEach(each -> timers.add(new ClockedTimers(each, context.wallClock(), false)));
        }

        /** Feeds an operator a stream in order of event time. */
        private List<Entry> feedInOrder(Operator operator, PlanNode node, long graceMillis) {
            add(operator);
            PlanNode input = node.inputs().get(0);
            EventClock clock = newClock(input);
            TimeOrder order =
                    new TimeOrder(input.traits(), storeId(stateful, node) + 1, graceMillis, clock, context, operator);
            backlogs.add(order);
            return timedBy(clock).feed(order, input, false);
        }

        /** For a join whose rows go by the clock of its left input. */
        private List<Entry> feedBoth(PlanNode node, Operator left, Operator right) {
            return feedBoth(
                    node, left, context.clock(), right, newClock(node.inputs().get(1)));
        }

        private List<Entry> feedBoth(
                PlanNode node, Operator left, EventClock leftClock, Operator right, EventClock rightClock) {
            List<Entry> both =
                    new ArrayList<>(timedBy(leftClock).feed(left, node.inputs().get(0), false));
            both.addAll(timedBy(rightClock).feed(right, node.inputs().get(1), false));
            return both;
        }

        private Builder timedBy(EventClock clock) {
            return new Builder(next, needsBefore, context.withClock(clock));
        }

        private EventClock newClock(PlanNode input) {
            return EventClock.of(input, context.clock().followsRows(), context.origin());
        }

        private List<Entry> leaf(PlanNode node) {
            return List.of(new Entry(node, next, context));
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
        public List<Entry> givenRows(GivenRows node) {
            return leaf(node);
        }

        @Override
        public List<Entry> collect(Collect node) {
            return feed(new CollectRows(node, next), node.input(), false);
        }

        @Override
        public List<Entry> finiteJoin(FiniteJoin node) {
            throw new IllegalStateException("a finite join is a step of its own");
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
            Operator groups = window != null && window.kind() == WindowSpec.Kind.SESSION
                    ? new AggregateSessions(node, storeId(stateful, node), context, next)
                    : new AggregateRows(node, storeId(stateful, node), needsBefore, context, next);
            if (groups instanceof Backlog seed && seed.isBehind()) {
                backlogs.add(seed);
            }
            if (!node.hasOwnClock()) {
                return feed(groups, node.input(), true);
            }
            add(groups);
            wallClocks.add(context.clock());
            Row stamped = new Row(node.input().traits().schema().size());
            return timedBy(newClock(node.input()))
                    .feed(new ProcessingTime(stamped, context, groups), node.input(), false);
        }

        @Override
        public List<Entry> rank(Rank node) {
            int storeId = storeId(stateful, node);
            if (node.appends()) {
                Operator first = new KeepFirstRows(node, storeId, context, next);
                return node.hasOwnClock()
                        ? feedInOrder(first, node, node.graceMillis())
                        : feed(first, node.input(), false);
            }
            return feed(
                    node.input().traits().table()
                            ? new TopOfTable(node, storeId, context, next)
                            : new TopOfStream(node, storeId, context, next),
                    node.input(),
                    true);
        }

        @Override
        public List<Entry> over(Over node) {
            int storeId = storeId(stateful, node);
            return node.appends()
                    ? feedInOrder(new OverStream(node, storeId, context, next), node, node.graceMillis())
                    : feed(new OverTable(node, storeId, context, next), node.input(), true);
        }

        @Override
        public List<Entry> changes(Changes node) {
            return feed(new ListChanges(node, next), node.input(), true);
        }

        @Override
        public List<Entry> join(Join node) {
            int storeId = storeId(stateful, node);
            return switch (node.method()) {
                case MANY -> {
                    JoinMany join = new JoinMany(node, storeId, context, next);
                    backlogs.add(join);
                    List<Entry> both = new ArrayList<>(feed(join.side(true), node.left(), true));
                    both.addAll(timedBy(newClock(node.right())).feed(join.side(false), node.right(), true));
                    yield both;
                }
                case LOOKUP, VERSIONED -> {
                    JoinToTable join = new JoinToTable(node, storeId, context, next);

                    yield feedBoth(node, join, join.tableSide());
                }
                case PRIMARY_KEY -> {
                    JoinTables join = new JoinTables(node, storeId, context, next);
                    yield feedBoth(node, join.leftSide(), join.rightSide());
                }
                case STREAMS -> {
                    EventClock left = newClock(node.left());
                    EventClock right = newClock(node.right());
                    JoinStreams join = new JoinStreams(node, storeId, context, left, right, next);
                    backlogs.add(join);
                    yield feedBoth(node, join, left, join.rightSide(), right);
                }
                case FOREIGN_KEY -> throw new IllegalStateException("a foreign-key join runs in steps");
            };
        }

        @Override
        public List<Entry> union(Union node) {
            UniteRows union = new UniteRows(context, next);
            backlogs.add(union);
            List<Entry> all = new ArrayList<>();
            for (PlanNode input : node.inputs()) {
                EventClock clock = newClock(input);
                all.addAll(timedBy(clock).feed(union.input(clock), input, needsBefore));
            }
            return all;
        }

        @Override
        public List<Entry> numbered(Numbered node) {
            return feed(new NumberRows(node, storeId(stateful, node), context, next), node.input(), false);
        }

        @Override
        public List<Entry> foreignKeyStep(ForeignKeyStep node) {
            int storeId = storeId(stateful, node);
            PlanNode first = node.inputs().get(0);
            return switch (node.step()) {
                case SUBSCRIBE -> feed(new SubscribeRows(node, storeId, context, next), first, false);
                case ANSWER -> {
                    AnswerSubscriptions answers = new AnswerSubscriptions(node, storeId, context, next);
                    backlogs.add(answers);
                    yield feedBoth(node, answers, answers.rightSide());
                }
                case SETTLE -> feed(new SettleAnswers(node, storeId, context, next), first, false);
            };
        }

        @Override
        public List<Entry> processorCall(ProcessorCall node) {
            EventClock clock = newClock(node.input());
            ProcessRows rows = new ProcessRows(node, storeId(stateful, node), clock, context, next);
            backlogs.add(rows);
            return timedBy(clock).feed(rows, node.input(), false);
        }

        @Override
        public List<Entry> await(Await node) {
            EventClock clock = newClock(node.input());
            AwaitRows rows = new AwaitRows(node, storeId(stateful, node), clock, context, next);
            backlogs.add(rows);
            return timedBy(clock).feed(rows, node.input(), false);
        }

        @Override
        public List<Entry> unnest(Unnest node) {
            return feed(new UnnestRows(node, compilers, context.skips(), next), node.input(), false);
        }

        @Override
        public List<Entry> materialize(Materialize node) {
            if (node.ttlMillis() > 0) {
                return feed(new ExpireRows(node, storeId(stateful, node), context, next), node.input(), false);
            }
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
