package io.millrace.planner.rule;

import io.millrace.planner.expr.AggregateCall;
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
import io.millrace.planner.plan.Grouping;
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
import io.millrace.planner.plan.RecordLayout;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.SortKey;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Union;
import io.millrace.planner.plan.Unnest;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Checks what each node's contract promises the runtime, so that a faulty rule fails before its plan is stored. */
final class PlanChecker implements PlanVisitor<Boolean> {
    private PlanChecker() {}

    /**
     * Checks a plan that has not been cut into stages, and whose foreign-key joins are whole.
     *
     * @param partitioned whether it runs as one task for each partition
     * @throws IllegalStateException if it is unsound
     */
    static void check(PlanNode plan, boolean partitioned) {
        checkRows(plan);
        plan.walk().forEach(node -> checkPlacement(node, partitioned));
    }

    /** All but how rows are placed. */
    static void checkRows(PlanNode plan) {
        plan.inputs().forEach(PlanChecker::checkRows);
        String node = plan.getClass().getSimpleName();
        if (!plan.accept(new PlanChecker())) {
            throw new IllegalStateException("a " + node + " does not fit the columns of its input");
        }
        if (MaterializeTables.lacksReplacedRows(plan)) {
            throw new IllegalStateException("a " + node + " cannot tell which row a change replaces");
        }
    }

    private static void checkPlacement(PlanNode plan, boolean partitioned) {
        String node = plan.getClass().getSimpleName();
        if (partitioned
                ? new AddRepartitions().apply(plan).isPresent()
                : plan instanceof Repartition moved && !moved.gathers()) {
            throw new IllegalStateException("the input of a " + node + " is wrongly partitioned");
        }
    }

    @Override
    public Boolean scan(Scan node) {
        Traits traits = node.traits();
        long keyReads = node.reads().stream()
                .filter(read -> read.part() == Scan.Part.KEY)
                .count();
        return node.reads().size() == traits.schema().size()
                && Set.copyOf(node.reads()).size() == node.reads().size()
                && (keyReads == node.layout().keyColumns().size() || !(traits.table() || node.verifiesHash()))
                && within(traits.key(), node)
                && (node.time() == null || within(List.of(node.time().column()), node));
    }

    @Override
    public Boolean tableRead(TableRead node) {
        List<SqlType> types = node.traits().types();
        return node.keys() == null
                || node.keys().stream()
                        .allMatch(key -> key.stream().map(Expr::type).toList().equals(types.subList(0, key.size())));
    }

    @Override
    public Boolean givenRows(GivenRows node) {
        return true;
    }

    @Override
    public Boolean collect(Collect node) {
        return within(node.orderBy().stream().map(SortKey::column).toList(), node);
    }

    @Override
    public Boolean finiteJoin(FiniteJoin node) {
        List<SqlType> types = node.traits().types();
        return node.inputs().stream().noneMatch(input -> input.traits().table())
                && node.conditions().stream().allMatch(condition -> reads(condition, types));
    }

    @Override
    public Boolean receive(Receive node) {
        return false;
    }

    @Override
    public Boolean filter(Filter node) {
        return reads(node.condition(), node.input().traits().types());
    }

    @Override
    public Boolean project(Project node) {
        List<SqlType> input = node.input().traits().types();
        return node.names().size() == node.expressions().size()
                && node.expressions().stream().allMatch(expression -> reads(expression, input))
                && within(node.key(), node);
    }

    @Override
    public Boolean aggregate(Aggregate node) {
        boolean table = node.input().traits().table();
        return readsWithin(node)
                && (node.windowedBy() != null) == (table && node.window() != null)
                && (!table || node.calls().stream().allMatch(AggregateCall::retracts));
    }

    @Override
    public Boolean rank(Rank node) {
        return readsWithin(node) && !(node.appends() && node.input().traits().table());
    }

    @Override
    public Boolean over(Over node) {
        return readsWithin(node) && !(node.appends() && node.input().traits().table());
    }

    @Override
    public Boolean changes(Changes node) {
        return node.input().traits().table();
    }

    private static boolean readsWithin(Grouping node) {
        return node.reads().length() <= node.input().traits().schema().size();
    }

    @Override
    public Boolean join(Join node) {
        Traits left = node.left().traits();
        Traits right = node.right().traits();
        boolean byKey = right.table() && node.rightKey().equals(right.key());
        boolean fits = switch (node.method()) {
            case STREAMS -> !left.table() && !right.table();
            case PRIMARY_KEY -> byKey && left.table() && node.leftKey().equals(left.key());
            case FOREIGN_KEY -> byKey && left.table() && !node.kind().keepsRight();
            case LOOKUP, VERSIONED -> byKey && !left.table() && !node.kind().keepsRight();
            case MANY -> right.table() && (left.table() || !node.kind().keepsRight());
        };
        return fits
                && (node.condition() == null
                        || reads(node.condition(), node.traits().types()))
                && within(node.leftKey(), node.left())
                && within(node.rightKey(), node.right())
                && typesAt(node.leftKey(), left).equals(typesAt(node.rightKey(), right));
    }

    @Override
    public Boolean union(Union node) {
        Traits all = node.traits();
        return node.inputs().stream()
                .map(PlanNode::traits)
                .allMatch(input -> input.types().equals(all.types())
                        && input.table() == all.table()
                        && input.key().equals(all.key()));
    }

    @Override
    public Boolean numbered(Numbered node) {
        return readsWithin(node) && !node.input().traits().table();
    }

    @Override
    public Boolean foreignKeyStep(ForeignKeyStep node) {
        return false;
    }

    @Override
    public Boolean processorCall(ProcessorCall node) {
        return readsWithin(node) && !node.input().traits().table();
    }

    @Override
    public Boolean await(Await node) {
        Traits input = node.input().traits();
        return !input.table() && node.expressions().stream().allMatch(value -> reads(value, input.types()));
    }

    @Override
    public Boolean unnest(Unnest node) {
        Traits input = node.input().traits();
        return !input.table() && node.arrays().stream().allMatch(array -> reads(array, input.types()));
    }

    @Override
    public Boolean materialize(Materialize node) {
        return node.traits().table();
    }

    @Override
    public Boolean repartition(Repartition node) {
        return within(node.partitioning().columns(), node);
    }

    @Override
    public Boolean sink(Sink node) {
        RecordLayout layout = node.layout();
        List<SqlType> expected = new ArrayList<>(Column.types(layout.keyColumns()));
        if (layout.window() != null) {
            expected.addAll(List.of(SqlType.BIGINT, SqlType.BIGINT));
        }
        List<Integer> key = IntStream.range(0, expected.size()).boxed().toList();
        expected.addAll(Column.types(layout.valueColumns()));
        return node.traits().types().equals(expected) && node.traits().key().equals(key);
    }

    private static List<SqlType> typesAt(List<Integer> columns, Traits traits) {
        return columns.stream()
                .map(column -> traits.schema().get(column).type())
                .toList();
    }

    private static boolean within(List<Integer> columns, PlanNode node) {
        int width = node.traits().schema().size();
        return columns.stream().allMatch(column -> column >= 0 && column < width);
    }

    private static boolean reads(Expr expression, List<SqlType> input) {
        if (expression instanceof ColumnRef column) {
            return column.index() >= 0
                    && column.index() < input.size()
                    && input.get(column.index()).equals(column.type());
        }
        for (Expr child : expression.children()) {
            if (!reads(child, input)) {
                return false;
            }
        }
        return true;
    }
}
