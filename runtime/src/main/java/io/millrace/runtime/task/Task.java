package io.millrace.runtime.task;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.cluster.Vitals;
import io.millrace.runtime.extension.Watch;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.Pipeline;
import io.millrace.runtime.operator.Republication;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.Store;
import io.millrace.runtime.state.StoreView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One stage for one partition. It is the same in every host: the host fills its {@link #inputs()}, gives it turns,
 * and commits its epochs. It belongs to one thread. If it throws, or an epoch is not committed, it is thrown away and
 * built again from its last checkpoint.
 */
public final class Task {
    /** A turn ends when it has added this much, so that the host can commit before memory runs out. */
    private static final long BYTES_PER_TURN = 4 << 20;

    private static final int ROWS_PER_LOOK = 16;

    private final Checkpoint start;
    private final boolean mergesUpdates;
    private final SkipLog skips;
    private final Watch watch;
    private final TaskContext context;
    private final @Nullable Output output;
    private final Pipeline pipeline;
    private final Input[] inputs;
    private final List<IdleTimeout> idleTimeouts;
    private @Nullable Republication republication;
    private @Nullable PartitionClocks partitionClocks;
    /** As of the last epoch's end. */
    private final long[] positions;

    /** Whether a join reads a table first that this task computes, and must bring up to date before a stream meets it. */
    private final boolean computesTable;

    private final boolean awaitsBeforeTableJoin;
    private final SettledOffsets settled;
    private boolean tableChanged;
    private boolean touched;

    /** A task of a persistent query, going on from a checkpoint whose state is {@code committed}. */
    public Task(Wiring wiring, int stageIndex, int partition, Checkpoint from, StoreView committed) {
        Stage stage = wiring.plan().stages().get(stageIndex);
        PlanNode root = stage.root();
        Origin origin = new Origin();
        this.start = from;
        this.mergesUpdates = wiring.plan().mergesUpdates();
        this.watch = new Watch(wiring.query());
        this.skips = new SkipLog(wiring.query(), origin, wiring.plan().strictness(), from.counts());
        EventClock clock = EventClock.of(root, wiring.singlePartition(), origin);
        this.context = new TaskContext(new Store(committed), clock, origin, skips);
        if (root instanceof Sink sink) {
            output = new SinkOutput(sink, wiring.partitions(sink.partitions()), partition, mergesUpdates, context);
        } else if (root instanceof Repartition shuffle) {
            String topic = wiring.repartitionTopic().apply(stageIndex);
            int partitions = wiring.partitions(shuffle.partitioning().partitions());
            output = new RepartitionOutput(shuffle, topic, partitions, partition, wiring.isTimed(stageIndex), context);
        } else {
            output = null;
        }
        // Only a repartition can lead to a step that undoes a replaced row.
        this.pipeline = output == null
                ? new Pipeline(root, context, (row, before) -> {}, false)
                : new Pipeline(
                        root.inputs().get(0),
                        context,
                        output,
                        root instanceof Repartition && root.traits().table());
        this.inputs = new Input[pipeline.entries().size()];
        this.computesTable = stage.computesTableReadFirst();
        this.tableChanged = computesTable;
        this.awaitsBeforeTableJoin = stage.awaitsBeforeTableJoin();
        this.settled = new SettledOffsets(pipeline, from.inputs());
        List<Boolean> readFirst = stage.leavesReadFirst();
        List<Integer> partitionsRead = stage.partitionsRead(partition);
        for (int i = 0; i < inputs.length; i++) {
            PlanNode leaf = pipeline.entries().get(i).leaf();
            Operator operator = pipeline.entries().get(i).operator();
            TaskContext own = pipeline.entries().get(i).context();
            Checkpoint.Position position = from.inputs().get(i);
            own.clock().advanceTo(position.clockMillis());
            if (leaf instanceof Receive receive) {
                Origin.Partition source = new Origin.Partition(wiring.topicOf(leaf), partition);
                int senders = wiring.partitions(
                        wiring.plan().stages().get(receive.stage()).partitions());
                inputs[i] = new RepartitionInput(source, leaf.traits(), position, senders, own, operator);
            } else {
                Scan scan = (Scan) leaf;
                if (scan.survey().interleaved() && !wiring.singlePartition()) {
                    // The host lets it go on, as it finds that the topic's writers have nothing older.
                    own.clock().holdAt(position.clockMillis());
                    own.clock().advanceTo(position.newestMillis());
                }
                PlacementCheck placement =
                        PlacementCheck.of(scan, stage, wiring.partitions(stage.partitions()), position.keyEvidence);
                inputs[i] = new ScanInput(
                        scan,
                        wiring.singlePartition() ? 0 : partitionsRead.get(i),
                        position,
                        placement,
                        wiring.plan().strictness(),
                        own,
                        operator);
            }
            inputs[i].readFirst = readFirst.get(i);
        }
        this.positions = Arrays.stream(inputs).mapToLong(Input::position).toArray();
        // Where one task has all rows in order, a join goes by no sender's clock, so it must see the timeout itself.
        this.idleTimeouts = IdleTimeout.of(
                wiring.plan().idleMillis(),
                Arrays.stream(inputs).filter(input -> input instanceof ScanInput || wiring.singlePartition()));
        if (output instanceof SinkOutput && wiring.plan().edition() > 0) {
            republication = new Republication(wiring.plan(), context.store(), output);
        }
    }

    /**
     * The only task of a push query, or of a pull query on a stream.
     *
     * @param offsets where each partition of a scan starts
     */
    public Task(
            String query, TransientPlan plan, Function<Scan, List<Long>> offsets, StoreView committed, Operator end) {
        Origin origin = new Origin();
        this.start = Checkpoint.startingAt(List.of());
        this.mergesUpdates = plan.mergesUpdates();
        this.watch = new Watch(query);
        this.skips = new SkipLog(query, origin, plan.strictness(), start.counts());
        partitionClocks = PartitionClocks.of(plan.root(), offsets, origin);
        EventClock clock =
                partitionClocks == null ? new EventClock(true, EventClock.UNSET, origin) : partitionClocks.slowest();
        this.context = new TaskContext(new Store(committed), clock, origin, skips);
        this.output = null;
        this.pipeline = new Pipeline(plan.root(), context, end, false);
        List<Input> all = new ArrayList<>();
        Stage stage = new Stage(plan.root());
        this.computesTable = stage.computesTableReadFirst();
        this.awaitsBeforeTableJoin = stage.awaitsBeforeTableJoin();
        Iterator<Boolean> leavesReadFirst = stage.leavesReadFirst().iterator();
        for (Pipeline.Entry entry : pipeline.entries()) {
            boolean readFirst = leavesReadFirst.next();
            Scan scan = (Scan) entry.leaf();
            List<Long> starts = offsets.apply(scan);
            Operator first = partitionClocks != null && all.isEmpty()
                    ? partitionClocks.before(entry.operator())
                    : entry.operator();
            for (int partition = 0; partition < starts.size(); partition++) {
                Checkpoint.Position from =
                        new Checkpoint.Position(starts.get(partition), 0, EventClock.UNSET, List.of());
                all.add(new ScanInput(scan, partition, from, null, plan.strictness(), entry.context(), first));
                all.get(all.size() - 1).readFirst = readFirst;
            }
        }
        this.inputs = all.toArray(Input[]::new);
        this.settled =
                new SettledOffsets(pipeline, all.stream().map(Input::checkpoint).toList());
        this.idleTimeouts = IdleTimeout.of(plan.idleMillis(), all.stream());
        this.positions = Arrays.stream(inputs).mapToLong(Input::position).toArray();
    }

    /** From now on, each skipped record is also reported there. */
    public void reportSkipsTo(ProcessingLog log) {
        skips.reportTo(log);
    }

    /** From now on, records may cite any schema that is found there. */
    public void findSchemasIn(WriterSchemas schemas) {
        for (Input input : inputs) {
            if (input instanceof ScanInput scan) {
                scan.schemas = schemas;
            }
        }
    }

    /** Set while a record waits for its schema. Nothing after it in its partition is processed meanwhile. */
    public WriterSchemas.@Nullable Pending awaitedSchema() {
        for (Input input : inputs) {
            if (input.awaitedSchema != null) {
                return input.awaitedSchema;
            }
        }
        return null;
    }

    /** A record that was left out since this was last asked, if any was. */
    public Vitals.@Nullable Failure takeSkip() {
        String sample = skips.takeSample();
        return sample == null ? null : new Vitals.Failure(context.wallClock().nowMillis(), sample);
    }

    public List<Input> inputs() {
        return List.of(inputs);
    }

    /** Says what time it is. The host does so before each turn. */
    public void tick(long wallMillis) {
        pipeline.tick(wallMillis);
        for (IdleTimeout timeout : idleTimeouts) {
            touched |= timeout.tick(wallMillis);
        }
    }

    /** Processes up to {@code maxRows} rows, fewer if they take much memory. Returns whether more may be ready. */
    public boolean run(int maxRows) {
        if (republication != null && !republication.isDone()) {
            republication.advance(maxRows);
            touched = true;
            return true;
        }
        return watched(() -> {
            boolean more;
            try {
                more = takeRows(maxRows);
            } catch (RuntimeException | StackOverflowError | LinkageError | AssertionError e) {
                throw TaskFailure.at(context.origin(), e);
            }
            boolean full = pipeline.isFull();
            boolean joinWaited = joinWaits();
            touched |= pipeline.catchUp();
            return more || (full && !pipeline.isFull()) || (joinWaited && !joinWaits());
        });
    }

    /** Whether rows wait for a function's future, so that it should get turns often. */
    public boolean isWaiting() {
        return pipeline.isWaiting();
    }

    /** Whether the other side of a join must stand still, or its rows would overtake those that wait. */
    private boolean joinWaits() {
        return awaitsBeforeTableJoin && pipeline.isWaiting();
    }

    private boolean watched(BooleanSupplier work) {
        failFor(watch.begin());
        try {
            return work.getAsBoolean();
        } finally {
            failFor(watch.end());
        }
    }

    private static void failFor(@Nullable String stuckCall) {
        if (stuckCall != null) {
            throw new TaskFailure(stuckCall);
        }
    }

    /** For a push query with one scan: processes the row that another task is reading, as if from its own input. */
    public void take(Row row, Task reader) {
        context.origin().copy(reader.context.origin());
        ((ScanInput) inputs[0]).operator.accept(row, null);
        touched = true;
        if (!mergesUpdates) {
            pipeline.flush();
        }
    }

    /** For a push query: lets its windows close although some partitions are quiet. */
    public void passIdlePartitions(long steadyMillis, long wallMillis) {
        if (partitionClocks != null) {
            partitionClocks.passIdle(steadyMillis, wallMillis);
        }
    }

    private boolean takeRows(int maxRows) {
        long heldLimit = heldBytes() + cachedBytes() + BYTES_PER_TURN;
        int lookMask = pipeline.fansOut() ? 0 : ROWS_PER_LOOK - 1;
        for (int rows = 0; rows < maxRows; rows++) {
            // Looking for the next row can move a clock, which must not pass a row that is still being joined.
            if (pipeline.isFull()) {
                return false;
            }
            Input next = inputs.length == 1 ? (inputs[0].peek() ? inputs[0] : null) : earliest();
            if (next == null) {
                return false;
            }

            if (joinWaits() && (next.table || (tableChanged && !next.readFirst))) {
                return false;
            }
            if (computesTable && next.readFirst) {
                tableChanged = true;
            } else if (tableChanged) {
                pipeline.flush();
                tableChanged = pipeline.hasDueTimers();
                touched = true;
                if (tableChanged) {
                    return true;
                }
            }
            next.process();
            touched = true;
            if (!mergesUpdates) {
                pipeline.flush();
            }
            if (watch.isHurried() || ((rows & lookMask) == 0 && heldBytes() + cachedBytes() > heldLimit)) {
                break;
            }
        }
        return true;
    }

    /** The input whose next row is the oldest, tables first; none while an empty one may yet bring an older row. */
    private @Nullable Input earliest() {
        Input best = null;
        for (Input input : inputs) {
            if (input.peek() && (best == null || input.goesBefore(best))) {
                best = input;
            }
        }
        if (best != null && best.readFirst) {
            context.origin().overtakesStream = false;
            return best;
        }
        for (Input input : inputs) {
            best = best != null && input.hasRow() && input.mustOvertake(best) ? input : best;
        }
        for (Input input : inputs) {
            if (best != null && !input.hasRow() && input.mayPrecede(best)) {
                return null;
            }
        }
        context.origin().overtakesStream = best != null && best.table && hasRepartitionedStreamRow();
        return best;
    }

    private boolean hasRepartitionedStreamRow() {
        for (Input input : inputs) {
            if (input instanceof RepartitionInput && !input.table && input.hasRow()) {
                return true;
            }
        }
        return false;
    }

    /** Whether it has processed all the input there is, including what earlier stages have yet to send. */
    public boolean isDrained() {
        if (republication != null && !republication.isDone()) {
            return false;
        }
        for (Input input : inputs) {
            if (!input.isDrained()) {
                return false;
            }
        }
        return true;
    }

    /** Whether ending the epoch would commit anything. */
    public boolean hasWork(long wallMillis) {
        for (int i = 0; i < inputs.length; i++) {
            touched |= inputs[i].position() != positions[i];
        }
        return touched || hasDueTimers() || (output != null && output.hasNews(progress(), wallMillis));
    }

    /** Whether long work was cut short, and goes on at the next end of an epoch. */
    public boolean hasDueTimers() {
        return pipeline.hasDueTimers();
    }

    /** Makes the operators pass on what they hold. */
    public void flush() {
        watched(() -> {
            pipeline.flush();
            return true;
        });
        touched = false;
        Arrays.setAll(positions, i -> inputs[i].position());
    }

    /** Ends the epoch. The task takes no turn until it is told that the result is {@link #committed}. */
    public Epoch endEpoch(long wallMillis) {
        flush();
        Outbox records = output == null ? new Outbox() : output.endEpoch(progress(), wallMillis);
        Checkpoint checkpoint = new Checkpoint(
                TaskReport.Status.RUNNING,
                start.version(),
                context.clock().nowMillis(),
                start.changelogOffset(),
                settled.addTo(Arrays.stream(inputs).map(Input::checkpoint).toList()),
                start.outputOffsets(),
                counts(),
                start.vitals(),
                hasDueTimers() || (republication != null && !republication.isDone()));
        return new Epoch(
                output == null ? null : output.topic(),
                records,
                skips.letters().endEpoch(),
                context.store().changes(),
                checkpoint);
    }

    private Checkpoint.Counts counts() {
        long recordsIn = start.counts().recordsIn();
        long tableChanges = start.counts().tableChanges();
        for (Input input : inputs) {
            if (input instanceof ScanInput scan) {
                recordsIn += scan.recordsDone;
                tableChanges += scan.tableChanges;
            }
        }
        return skips.counts(recordsIn, start.counts().recordsOut() + (output == null ? 0 : output.rows), tableChanges);
    }

    /** How many rows each node of its stage has passed on since the task was built, root first. */
    public List<Long> operatorRows(Stage stage) {
        IdentityHashMap<PlanNode, Long> leaves = new IdentityHashMap<>();
        for (int i = 0; i < inputs.length; i++) {
            leaves.put(pipeline.entries().get(i).leaf(), inputs[i].rows);
        }
        return stage.root()
                .walk()
                .map(node -> output != null && (node instanceof Sink || node instanceof Repartition)
                        ? output.rows
                        : pipeline.rowsFrom(node, leaf -> leaves.getOrDefault(leaf, 0L)))
                .toList();
    }

    /** Says that the last epoch is committed, and that its changes show in the committed state. */
    public void committed() {
        context.store().markCommitted();
    }

    /** The memory that committing would free. */
    public long heldBytes() {
        return pipeline.heldBytes()
                + skips.letters().heldBytes()
                + context.store().changedBytes();
    }

    /** The memory that {@link #evictCache} would free. */
    public long cachedBytes() {
        return context.store().cachedBytes();
    }

    public void evictCache() {
        context.store().evict();
    }

    private Progress progress() {
        return new Progress(
                Math.min(context.clock().announcedMillis(), pipeline.settledMillis()),
                isDrained() && !hasDueTimers() && !isWaiting());
    }
}
