package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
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
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.PlanVisitor;
import io.millrace.planner.plan.ProcessorCall;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.TimeColumn;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Union;
import io.millrace.planner.plan.Unnest;
import io.millrace.planner.type.SqlType.Column;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Removes the columns that nothing uses, so that they are not decoded, stored or sent through Kafka. A table always
 * keeps its key; a stream's key is just more columns.
 */
final class PruneColumns implements PlanVisitor<PruneColumns.Pruned> {
    private final BitSet needed;

    private PruneColumns(BitSet needed) {
        this.needed = needed;
    }

    /** A node, and which of the columns that it had it still has. They stay in order. */
    record Pruned(PlanNode node, Positions positions) {}

    static PlanNode apply(PlanNode root) {
        return prune(root, all(root)).node();
    }

    @Override
    public Pruned scan(Scan node) {
        Traits traits = node.traits();
        TimeColumn time = node.time();
        if (node.verifiesHash()) {
            traits.key().forEach(needed::set);
        }
        if (time != null) {
            needed.set(time.column());
        }
        Positions kept = new Positions(needed);
        Partitioning placed = traits.partitioning();
        Partitioning partitioning = placed.columns().stream().allMatch(needed::get)
                ? placed.withColumns(kept.ofKept(placed.columns()))
                : Partitioning.arbitrary(placed.partitions());
        return new Pruned(
                node.reading(
                        kept.select(node.reads()),
                        time == null ? null : new TimeColumn(kept.of(time.column()), time.pattern()),
                        new Traits(
                                kept.select(traits.schema()), kept.ofKept(traits.key()), traits.table(), partitioning)),
                kept);
    }

    @Override
    public Pruned tableRead(TableRead node) {
        return whole(node);
    }

    @Override
    public Pruned givenRows(GivenRows node) {
        return whole(node);
    }

    @Override
    public Pruned collect(Collect node) {
        node.orderBy().forEach(key -> needed.set(key.column()));
        Pruned input = exactly(node.input(), needed);
        return new Pruned(node.rebound(input.node(), input.positions()::of), input.positions());
    }

    @Override
    public Pruned finiteJoin(FiniteJoin node) {
        int leftWidth = node.leftWidth();
        node.conditions().forEach(condition -> needed.or(condition.columns()));
        Positions kept = new Positions(needed);
        return new Pruned(
                new FiniteJoin(
                        exactly(node.left(), needed.get(0, leftWidth)).node(),
                        exactly(node.right(), needed.get(leftWidth, width(node)))
                                .node(),
                        node.kind(),
                        node.conditions().stream().map(kept::rebind).toList()),
                kept);
    }

    @Override
    public Pruned receive(Receive node) {
        return whole(node);
    }

    @Override
    public Pruned filter(Filter node) {
        needed.or(node.condition().columns());
        Pruned input = prune(node.input(), needed);
        return new Pruned(
                new Filter(input.node(), input.positions().rebind(node.condition()), node.blind()), input.positions());
    }

    @Override
    public Pruned project(Project node) {
        Positions kept = new Positions(needed);
        List<Expr> expressions = kept.select(node.expressions());
        BitSet used = new BitSet();
        expressions.forEach(expression -> used.or(expression.columns()));
        Pruned input = prune(node.input(), used);
        return new Pruned(
                new Project(
                        input.node(),
                        expressions.stream().map(input.positions()::rebind).toList(),
                        kept.select(node.names()),
                        kept.ofKept(node.key())),
                kept);
    }

    @Override
    public Pruned aggregate(Aggregate node) {
        Pruned input = prune(node.input(), node.reads());
        return whole(node.rebound(input.node(), input.positions()::of));
    }

    @Override
    public Pruned rank(Rank node) {
        return extending(node, node.reads(), node::rebound);
    }

    @Override
    public Pruned over(Over node) {
        return extending(node, node.reads(), node::rebound);
    }

    @Override
    public Pruned processorCall(ProcessorCall node) {
        Pruned input = prune(node.input(), node.reads());
        return whole(node.rebound(input.node(), input.positions()::of));
    }

    @Override
    public Pruned await(Await node) {
        BitSet reads = new BitSet();
        node.expressions().forEach(value -> reads.or(value.columns()));
        return extending(
                node,
                reads,
                (input, moved) -> new Await(
                        input,
                        node.expressions().stream()
                                .map(value -> value.substitute(
                                        column -> new ColumnRef(moved.apply(column.index()), column.type())))
                                .toList()));
    }

    @Override
    public Pruned changes(Changes node) {
        return extending(node, new BitSet(), (input, moved) -> new Changes(input));
    }

    /** For a node that stores its input's columns and appends its own. */
    private Pruned extending(
            PlanNode node, BitSet reads, BiFunction<PlanNode, UnaryOperator<Integer>, PlanNode> rebuild) {
        int inputWidth = width(node.inputs().get(0));
        reads.or(needed.get(0, inputWidth));
        Pruned input = exactly(node.inputs().get(0), reads);
        BitSet kept = input.positions().kept();
        kept.set(inputWidth, width(node));
        return new Pruned(rebuild.apply(input.node(), input.positions()::of), new Positions(kept));
    }

    @Override
    public Pruned join(Join node) {
        int leftWidth = width(node.left());
        int bothWidths = leftWidth + width(node.right());
        Expr condition = node.condition();
        if (condition != null) {
            needed.or(condition.columns());
        }
        BitSet ofLeft = needed.get(0, leftWidth);
        BitSet ofRight = needed.get(leftWidth, bothWidths);
        node.leftKey().forEach(ofLeft::set);
        node.rightKey().forEach(ofRight::set);
        Pruned left = node.method() == Join.Method.LOOKUP ? prune(node.left(), ofLeft) : exactly(node.left(), ofLeft);
        Pruned right = exactly(node.right(), ofRight);
        BitSet kept = left.positions().kept();
        right.positions().kept().stream().forEach(column -> kept.set(leftWidth + column));
        kept.set(bothWidths, width(node));
        return new Pruned(
                new Join(
                        left.node(),
                        right.node(),
                        left.positions().ofKept(node.leftKey()),
                        right.positions().ofKept(node.rightKey()),
                        node.kind(),
                        condition == null ? null : new Positions(kept).rebind(condition),
                        node.strategy()),
                new Positions(kept));
    }

    @Override
    public Pruned union(Union node) {
        return new Pruned(
                new Union(node.inputs().stream()
                        .map(input -> exactly(input, needed).node())
                        .toList()),
                new Positions(needed));
    }

    @Override
    public Pruned numbered(Numbered node) {
        return extending(node, node.reads(), node::rebound);
    }

    @Override
    public Pruned foreignKeyStep(ForeignKeyStep node) {
        return whole(node);
    }

    /** Every array stays, since each has a say in how many rows there are. */
    @Override
    public Pruned unnest(Unnest node) {
        int inputWidth = width(node.input());
        BitSet used = needed.get(0, inputWidth);
        node.arrays().forEach(array -> used.or(array.columns()));
        Pruned input = prune(node.input(), used);
        BitSet kept = input.positions().kept();
        kept.set(inputWidth, width(node));
        return new Pruned(
                new Unnest(
                        input.node(),
                        node.arrays().stream().map(input.positions()::rebind).toList()),
                new Positions(kept));
    }

    @Override
    public Pruned materialize(Materialize node) {
        Pruned input = exactly(node.input(), needed);
        return new Pruned(node.withInputs(List.of(input.node())), input.positions());
    }

    @Override
    public Pruned repartition(Repartition node) {
        List<Integer> placing = node.partitioning().columns();
        placing.forEach(needed::set);
        Pruned input = exactly(node.input(), needed);
        return new Pruned(
                new Repartition(
                        input.node(),
                        node.partitioning().withColumns(input.positions().ofKept(placing))),
                input.positions());
    }

    @Override
    public Pruned sink(Sink node) {
        return whole(node.withInputs(List.of(apply(node.input()))));
    }

    /** The node with at least the needed columns. */
    private static Pruned prune(PlanNode node, BitSet needed) {
        return node.accept(new PruneColumns(withTableKey(node, needed)));
    }

    /** The node with no other columns, for rows that are stored or sent. */
    private static Pruned exactly(PlanNode node, BitSet needed) {
        Pruned pruned = prune(node, needed);
        Positions wanted = new Positions(withTableKey(node, needed));
        if (pruned.positions().kept().equals(wanted.kept())) {
            return pruned;
        }
        Traits traits = node.traits();
        List<Expr> copies = wanted.kept().stream()
                .<Expr>mapToObj(column -> new ColumnRef(
                        pruned.positions().of(column),
                        traits.schema().get(column).type()))
                .toList();
        List<String> names =
                wanted.select(traits.schema()).stream().map(Column::name).toList();
        return new Pruned(new Project(pruned.node(), copies, names, wanted.ofKept(traits.key())), wanted);
    }

    private static BitSet withTableKey(PlanNode node, BitSet columns) {
        BitSet result = (BitSet) columns.clone();
        Traits traits = node.traits();
        if (traits.table()) {
            traits.key().forEach(result::set);
        }
        return result;
    }

    private static Pruned whole(PlanNode node) {
        return new Pruned(node, new Positions(all(node)));
    }

    private static BitSet all(PlanNode node) {
        BitSet all = new BitSet();
        all.set(0, width(node));
        return all;
    }

    private static int width(PlanNode node) {
        return node.traits().schema().size();
    }
}
