package io.millrace.runtime.read;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.TaskId;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * The part of a pull query that runs beside a table's state, on every node that holds some of it. It keeps its compiled
 * forms between runs, so a repeated query compiles nothing. Thread-safe.
 */
final class Fragment {
    private static final int SPARE_SCANS = 8;

    /**
     * What travels to a holder, as JSON.
     *
     * @param root has one leaf, a {@link TableRead}
     */
    record Plan(PlanNode root, List<SqlType> parameters) {}

    final Plan plan;
    final TableRead read;
    final Deployment keeper;
    final int stage;
    final int partitions;
    final RowCodec argumentCodec;
    final RowCodec rowCodec;

    /** Whether it is so little work that a thread which may not block can do it: one entry, and no function. */
    final boolean quick;

    /** Whether it gives groups or the first rows of an order, each time for the entries of one step. */
    final boolean condenses;

    final int entriesPerStep;

    private final Queue<TableScan> spares = new ArrayBlockingQueue<>(SPARE_SCANS);
    private volatile byte @Nullable [] json;

    /** {@code keeper} is the query whose last stage stores the table. */
    Fragment(Plan plan, Deployment keeper) {
        this.plan = plan;
        this.read = (TableRead) new Stage(plan.root()).leaves().get(0);
        this.keeper = keeper;
        this.stage = keeper.stages().size() - 1;
        this.partitions = keeper.plan().lastStage().partitions();
        this.argumentCodec = codec(plan.parameters());
        this.rowCodec = codec(plan.root().traits().types());
        TableScan first = new TableScan(this);
        this.quick = first.routes.isOneEntry() && plan.root().walk().allMatch(Fragment::isCheap);
        this.condenses = plan.root().walk().anyMatch(node -> node instanceof Aggregate || node instanceof Collect);
        this.entriesPerStep = condenses ? 16_384 : 1_000;
        spares.add(first);
    }

    private static RowCodec codec(List<SqlType> types) {
        return RowCodec.forValue(types, RowCodec.leading(types.size()));
    }

    private static boolean isCheap(PlanNode node) {
        if (node instanceof Filter filter) {
            return isCheap(filter.condition());
        }
        return node instanceof Project project
                ? project.expressions().stream().allMatch(Fragment::isCheap)
                : node instanceof TableRead;
    }

    private static boolean isCheap(Expr expr) {
        return !(expr instanceof Expr.Call) && expr.children().stream().allMatch(Fragment::isCheap);
    }

    /** Whether its plan was made for the columns that the table has under this version of its keeper. */
    boolean fits(Deployment version) {
        return version.plan().lastStage().root().traits().schema().size() + 1
                == read.traits().schema().size();
    }

    TaskSpec spec(int partition) {
        return new TaskSpec(keeper, stage, partition);
    }

    TaskId task(int partition) {
        return new TaskId(keeper.number(), stage, partition);
    }

    byte[] json() {
        byte[] known = json;
        if (known == null) {
            known = PlanJson.write(plan);
            json = known;
        }
        return known;
    }

    /** A compiled form that is the caller's until it is given back. */
    TableScan borrow(Row arguments) {
        TableScan spare = spares.poll();
        TableScan scan = spare == null ? new TableScan(this) : spare;
        scan.bind(arguments);
        return scan;
    }

    void giveBack(TableScan scan) {
        scan.sendTo(TableScan.NOWHERE);
        if (scan.isClean()) {
            spares.offer(scan);
        }
    }
}
