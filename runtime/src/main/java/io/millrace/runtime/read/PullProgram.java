package io.millrace.runtime.read;

import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.GivenRows;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pull query's plan, cut into the parts that run apart: reads, which run where the data is, and the steps above them
 * on the node that was asked. Thread-safe; it can run any number of times.
 */
public final class PullProgram {
    /** A part of the plan. */
    sealed interface Step {}

    record Read(Fragment fragment) implements Step {}

    record History(TransientPlan plan) implements Step {}

    record Given(Supplier<List<List<@Nullable Object>>> rows, List<SqlType> types) implements Step {}

    /**
     * Operators that are flushed once, when their inputs have ended.
     *
     * @param root each of its leaves is a {@link Receive} that names one of the inputs
     * @param collect takes the root's rows, unless they go straight on
     */
    record Compute(PlanNode root, @Nullable Collect collect, List<Step> inputs) implements Step {}

    record Pairing(FiniteJoin node, Step left, Step right) implements Step {}

    /** What a plan's leaves stand for. */
    public interface Leaves {
        /** The query whose last stage stores the table. */
        Deployment keeper(String table);

        Supplier<List<List<@Nullable Object>>> systemTable(String name);
    }

    final String sql;
    final Step root;
    final long limit;
    final List<Deployment> keepers = new ArrayList<>();
    final List<Scan> streams = new ArrayList<>();

    public PullProgram(String sql, TransientPlan plan, List<SqlType> parameters, Leaves leaves) {
        this.sql = sql;
        this.limit = plan.limit();
        this.root = new Cutter(plan, parameters, leaves).whole(plan.root());
    }

    private final class Cutter {
        private final TransientPlan plan;
        private final List<SqlType> parameters;
        private final Leaves leaves;

        Cutter(TransientPlan plan, List<SqlType> parameters, Leaves leaves) {
            this.plan = plan;
            this.parameters = parameters;
            this.leaves = leaves;
        }

        Step whole(PlanNode top) {
            return top.walk().anyMatch(node -> node instanceof Repartition || node instanceof GivenRows)
                    ? step(top)
                    : read(top);
        }

        private Step step(PlanNode node) {
            if (node instanceof Repartition gather) {
                return read(gather.input());
            }
            if (node instanceof GivenRows given) {
                String name = given.table();
                return new Given(
                        name == null ? () -> List.of(List.of()) : leaves.systemTable(name),
                        node.traits().types());
            }
            if (node instanceof FiniteJoin join) {
                return new Pairing(join, step(join.left()), step(join.right()));
            }
            List<Step> inputs = new ArrayList<>();
            return node instanceof Collect collect
                    ? new Compute(cut(collect.input(), inputs), collect, inputs)
                    : new Compute(cut(node, inputs), null, inputs);
        }

        private PlanNode cut(PlanNode node, List<Step> inputs) {
            if (node instanceof Repartition
                    || node instanceof GivenRows
                    || node instanceof Collect
                    || node instanceof FiniteJoin) {
                inputs.add(step(node));
                return new Receive(inputs.size() - 1, node.traits());
            }
            List<PlanNode> below = new ArrayList<>();
            node.inputs().forEach(input -> below.add(cut(input, inputs)));
            return node.withInputs(below);
        }

        private Step read(PlanNode top) {
            PlanNode leaf = new Stage(top).leaves().get(0);
            if (leaf instanceof TableRead table) {
                Deployment keeper = leaves.keeper(table.table());
                keepers.add(keeper);
                return new Read(new Fragment(new Fragment.Plan(top, parameters), keeper));
            }
            streams.add((Scan) leaf);
            return new History(plan.history(top));
        }
    }
}
