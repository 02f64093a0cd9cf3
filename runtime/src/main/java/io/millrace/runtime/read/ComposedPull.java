package io.millrace.runtime.read;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.read.Job.Progress;
import io.millrace.runtime.read.Job.Target;
import io.millrace.runtime.read.PullProgram.Compute;
import io.millrace.runtime.read.PullProgram.Given;
import io.millrace.runtime.read.PullProgram.History;
import io.millrace.runtime.read.PullProgram.Read;
import io.millrace.runtime.read.PullProgram.Step;
import io.millrace.runtime.row.Row;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pull query that needs more than one read of a table, at the node that the client asked. Its steps become
 * jobs, which it does in order, within its limits of time and memory.
 */
final class ComposedPull extends Turns {
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int ROWS_PER_LOOK = 256;

    private final TableReads reads;
    private final PullProgram program;
    final Row arguments;
    private final ReadPolicy policy;
    private final MemoryAllowance memory;

    /** Only the first is under way, unless it has put others before itself. */
    private final Deque<Job> jobs = new ArrayDeque<>();

    private final List<LongSupplier> holders = new ArrayList<>();
    private int rowsSinceLook;

    ComposedPull(TableReads reads, PullProgram program, Row arguments, ReadPolicy policy, RowSink sink) {
        super(reads.pool, program.limit, policy.timeLimit(), sink);
        this.reads = reads;
        this.program = program;
        this.arguments = arguments;
        this.policy = policy;
        this.memory = new MemoryAllowance(policy.memoryBytes(), reads.memory);
        Target client = new Target(watched((row, before) -> give(row)), () -> rowsLeft() == 0);
        jobs.add(later(() -> List.of(job(program.root, client))));
    }

    @Override
    void work(boolean mayBlock) {
        long began = System.nanoTime();
        Progress progress = Progress.MORE;
        while (progress != Progress.WAITING && !jobs.isEmpty() && rowsLeft() > 0) {
            if (awaitsClient()) {
                return;
            }
            if (System.nanoTime() - began > TURN_NANOS) {
                resume();
                break;
            }
            Job job = jobs.element();
            progress = job.advance();
            if (progress == Progress.DONE) {
                jobs.remove(job);
                job.close();
            }
            look();
        }
        if (jobs.isEmpty() || rowsLeft() == 0) {
            complete();
        } else {
            sink.flush();
            setAlarm(1_000); // The time limit holds while a read is silent, too.
        }
    }

    @Override
    void release() {
        jobs.forEach(Job::close);
        jobs.clear();
        holders.clear();
        memory.hold(0);
        reads.composed.remove(this);
    }

    /** Its row in {@link TableReads#running}. Any thread may ask. */
    List<@Nullable Object> status() {
        return List.of(program.sql, elapsed().toMillis(), memory.heldBytes());
    }

    /** A flush can give very many rows, so the limits are checked within a job's turn as well. */
    Operator watched(Operator next) {
        return (row, before) -> {
            if (++rowsSinceLook >= ROWS_PER_LOOK) {
                look();
            }
            next.accept(row, before);
        };
    }

    private void look() {
        rowsSinceLook = 0;
        checkWanted();
        long bytes = 0;
        for (LongSupplier each : holders) {
            bytes += each.getAsLong();
        }
        memory.hold(bytes);
    }

    /** Counts towards the query's memory until the job that this returns has run. */
    Job holding(LongSupplier bytes) {
        holders.add(bytes);
        return Job.once(() -> holders.remove(bytes));
    }

    /** A job that stands for others, which are made when its time has come. */
    Job later(Supplier<List<Job>> parts) {
        return Job.once(() -> interpose(parts.get()));
    }

    /** Has these jobs done, in order, before the one under way goes on. */
    void interpose(List<Job> first) {
        for (int at = first.size() - 1; at >= 0; at--) {
            jobs.addFirst(first.get(at));
        }
    }

    Job job(Step step, Target target) {
        if (step instanceof Compute compute) {
            return later(
                    () -> target.satisfied().getAsBoolean() ? List.of() : new ComputeJobs(this, compute, target).all());
        }
        if (step instanceof PullProgram.Pairing pairing) {
            return later(
                    () -> target.satisfied().getAsBoolean() ? List.of() : new JoinJobs(this, pairing, target).all());
        }
        if (step instanceof Given given) {
            return later(() -> List.of(pouring(given.rows().get().iterator(), given.types(), target)));
        }
        if (step instanceof History history) {
            return new Reading(
                    history.plan().root(), target, List.of(feed -> reads.histories.apply(history.plan(), feed)));
        }
        Fragment fragment = ((Read) step).fragment();
        return new Reading(fragment.plan.root(), target, reads.shares(fragment, arguments, policy));
    }

    private Job pouring(Iterator<List<@Nullable Object>> rows, List<SqlType> types, Target target) {
        Row row = new Row(types.size());
        return stepwise(target, () -> {
            if (!rows.hasNext()) {
                return false;
            }
            List<@Nullable Object> values = rows.next();
            for (int column = 0; column < types.size(); column++) {
                row.set(column, types.get(column), values.get(column));
            }
            target.operator().accept(row, null);
            return true;
        });
    }

    /** {@code next} gives the target a row, or returns false. */
    Job stepwise(Target target, BooleanSupplier next) {
        return () -> {
            for (int rows = 0; rows < ROWS_PER_LOOK && !sink.isFull(); rows++) {
                if (target.satisfied().getAsBoolean() || !next.getAsBoolean()) {
                    return Progress.DONE;
                }
            }
            return Progress.MORE;
        };
    }

    /** Rows that other threads read, in one or more shares at once. */
    private final class Reading implements Job {
        private final List<SqlType> types;
        private final Target target;
        private final List<Function<RowSink, Running>> unstarted;
        private final List<Feed> feeds = new ArrayList<>();

        Reading(PlanNode root, Target target, List<Function<RowSink, Running>> shares) {
            this.types = root.traits().types();
            this.target = target;
            this.unstarted = new ArrayList<>(shares);
        }

        @Override
        public Progress advance() {
            if (target.satisfied().getAsBoolean()) {
                return Progress.DONE;
            }
            unstarted.forEach(share -> feeds.add(new Feed(types, ComposedPull.this::resume).from(share)));
            unstarted.clear();
            Progress progress = Progress.WAITING;
            for (Feed feed : feeds) {
                if (program.root instanceof History && feed.hasStarted()) {
                    start(); // Its first row may be long in coming.
                }
                progress = feed.pour(target.operator()) ? Progress.MORE : progress;
            }
            feeds.removeIf(Feed::isExhausted);
            return feeds.isEmpty() ? Progress.DONE : progress;
        }

        @Override
        public void close() {
            feeds.forEach(Feed::close);
        }
    }
}
