package io.millrace.runtime.read;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.operator.CollectRows;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.operator.Pipeline;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.RowCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pours each input of a step through its operators, one input after another, and flushes them once. So they are the
 * operators of persistent queries, and their only epoch is the whole input.
 */
final class ComputeJobs {
    /** The aggregates that keep the values that they are given. */
    private static final Set<String> KEEPERS = Set.of("COLLECT_LIST", "COLLECT_SET", "HISTOGRAM");

    /** Boxed values take about this many times their packed bytes. */
    private static final int BOXING_FACTOR = 8;

    private final ComposedPull query;
    private final PullProgram.Compute step;
    private final Job.Target target;
    private final TaskContext context;
    private final @Nullable CollectRows collected;
    private final Pipeline pipeline;
    private long keptBytes;

    ComputeJobs(ComposedPull query, PullProgram.Compute step, Job.Target target) {
        this.query = query;
        this.step = step;
        this.target = target;
        this.context = TableScan.newContext(query.arguments);
        this.collected = step.collect() == null ? null : new CollectRows(step.collect(), target.operator());
        this.pipeline = new Pipeline(
                step.root(), context, query.watched(collected == null ? target.operator() : collected), false);
    }

    List<Job> all() {
        List<Job> jobs = new ArrayList<>();
        for (Pipeline.Entry entry : pipeline.entries()) {
            PullProgram.Step input = step.inputs().get(((Receive) entry.leaf()).stage());
            jobs.add(query.job(input, new Job.Target(weighed(entry), this::isSatisfied)));
        }
        jobs.add(Job.once(pipeline::flush));
        if (collected != null) {
            jobs.add(query.stepwise(target, collected::giveNext));
        }
        jobs.add(query.holding(this::heldBytes));
        return jobs;
    }

    /** An aggregate does not know how its lists grow between flushes, so all that it is given counts as kept. */
    private Operator weighed(Pipeline.Entry entry) {
        if (step.root()
                .walk()
                .noneMatch(node -> node instanceof Aggregate aggregate
                        && aggregate.calls().stream().anyMatch(call -> KEEPERS.contains(call.function())))) {
            return entry.operator();
        }
        List<SqlType> types = entry.leaf().traits().types();
        RowCodec codec = RowCodec.forValue(types, RowCodec.leading(types.size()));
        ByteWriter packed = new ByteWriter();
        return (row, before) -> {
            keptBytes += (long) BOXING_FACTOR * codec.write(row, packed.clear()).length();
            entry.operator().accept(row, null);
        };
    }

    private long heldBytes() {
        return pipeline.heldBytes()
                + context.store().cachedBytes()
                + keptBytes
                + (collected == null ? 0 : collected.heldBytes());
    }

    private boolean isSatisfied() {
        return collected == null ? target.satisfied().getAsBoolean() : collected.isSatisfied();
    }
}
