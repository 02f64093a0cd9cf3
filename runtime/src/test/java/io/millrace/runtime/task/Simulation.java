package io.millrace.runtime.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.planner.Action;
import io.millrace.planner.Planner;
import io.millrace.planner.Topics;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.plan.RecordLayout;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.StoreView;
import io.millrace.runtime.wire.RecordBlock;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs one query's tasks over several partitions in memory. A seed decides which task runs next, how much it is
 * given, when it commits, and when it crashes and is rebuilt from its checkpoint.
 */
public final class Simulation {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Random random;
    private final Wiring wiring;
    private final Map<String, List<RecordBlock>> logs = new HashMap<>();
    private final List<Hosted> tasks = new ArrayList<>();
    private long wallMillis;
    private long storeOperations;

    /** The script's last statement creates the query, whose sink must be the topic OUT. */
    public Simulation(long seed, String script) {
        this(seed, "ksql", script);
    }

    public Simulation(long seed, String semantics, String script) {
        random = new Random(seed);
        Catalog catalog = Catalog.EMPTY;
        Topics topics = topic -> Optional.empty();
        for (ParsedStatement statement : SqlParser.parse(script)) {
            Action.ChangeCatalog change = (Action.ChangeCatalog) Planner.plan(
                    statement.statement(),
                    catalog,
                    topics,
                    Settings.DEFAULTS.with("auto.offset.reset", "earliest").with("millrace.sql.semantics", semantics));
            catalog = catalog.apply(change.changes());
            topics = topics.after(change);
        }
        wiring = new Wiring("q", catalog.queries().get(0).plan(), stage -> "shuffle" + stage, false);
        for (int stage = 0; stage < wiring.plan().stages().size(); stage++) {
            for (int partition = 0;
                    partition < wiring.plan().stages().get(stage).partitions();
                    partition++) {
                tasks.add(new Hosted(stage, partition));
            }
        }
    }

    public StagedPlan plan() {
        return wiring.plan();
    }

    int stageCount() {
        return wiring.plan().stages().size();
    }

    /** The running task of a stage's partition. */
    public Task task(int stage, int partition) {
        return hosted(stage, partition).task;
    }

    private Hosted hosted(int stage, int partition) {
        return tasks.stream().filter(task -> task.stage == stage).toList().get(partition);
    }

    public void write(String topic, int partition, long timeMillis, String key, String json) {
        append(topic, new Outgoing(partition, timeMillis, utf8(key), utf8(json), List.of()));
    }

    /** Writes to the partition that Kafka's producer would choose. */
    void write(String topic, int partitions, String key, long timeMillis, String json) {
        write(topic, Bytes.murmur2Partition(utf8(key), 0, utf8(key).length, partitions), timeMillis, key, json);
    }

    /** A null key goes to the partition given. */
    public void write(String topic, int partitions, byte[] key, int keylessPartition, long timeMillis, String json) {
        int partition = key == null ? keylessPartition : Bytes.murmur2Partition(key, 0, key.length, partitions);
        append(topic, new Outgoing(partition, timeMillis, key, utf8(json), List.of()));
    }

    private static byte[] utf8(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private List<RecordBlock> log(String topic, int partition) {
        return logs.computeIfAbsent(topic + "/" + partition, unused -> new ArrayList<>());
    }

    private void append(String topic, Outgoing record) {
        List<RecordBlock> log = log(topic, record.partition());
        log.add(RecordBlock.of(log.size(), record.timestampMillis(), record.key(), record.value(), record.headers()));
    }

    /** Some tasks are far faster than others, which is what disorders time after a repartition. */
    void runWithCrashes() {
        stumble(1_500);
        drain();
    }

    /** Gives tasks a few turns, and leaves the rest of the input where it is. */
    public void stumble(int steps) {
        int[] speeds = tasks.stream().mapToInt(task -> 1 << random.nextInt(7)).toArray();
        for (int step = 0; step < steps; step++) {
            int which = random.nextInt(tasks.size());
            Hosted task = tasks.get(which);
            task.run(1 + random.nextInt(speeds[which]), 1 + random.nextInt(speeds[which]));
            int fate = random.nextInt(10);
            if (fate < 4) {
                task.commit();
            } else if (fate < 5) {
                task.restore();
            } else if (fate < 6) {
                task.task.evictCache();
            }
        }
    }

    /** Gives one task all the input there is. */
    void run(int stage, int partition) {
        hosted(stage, partition).run(Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    /** The same, and commits one epoch. */
    void runEpoch(int stage, int partition) {
        run(stage, partition);
        hosted(stage, partition).commit();
    }

    void crash(int stage, int partition) {
        hosted(stage, partition).restore();
    }

    public void drain() {
        for (boolean worked = true; worked; ) {
            worked = false;
            for (Hosted task : tasks) {
                task.run(Integer.MAX_VALUE, Integer.MAX_VALUE);
                worked |= task.commit();
            }
        }
    }

    /** Each record of the sink as its key (with any window's start, and a session's end) and its value. */
    public List<Map.Entry<String, String>> output() {
        Sink sink = (Sink) wiring.plan().lastStage().root();
        RecordLayout.KeyWindow window = sink.layout().window();
        int bounds = window == null ? 0 : window.kind() == WindowSpec.Kind.SESSION ? 2 : 1;
        List<Map.Entry<String, String>> records = new ArrayList<>();
        for (int partition = 0; partition < sink.partitions(); partition++) {
            for (RecordBlock record : log("OUT", partition)) {
                byte[] key = record.key(0) == null ? utf8("none") : Utils.toNullableArray(record.key(0));
                StringBuilder name = new StringBuilder(new String(key, 0, key.length - 8 * bounds, UTF_8));
                for (int bound = 1; bound <= bounds; bound++) {
                    name.append('@').append(Bytes.getLong(key, key.length - 8 * bound));
                }
                records.add(Map.entry(
                        name.toString(),
                        record.value(0) == null ? "" : new String(Utils.toNullableArray(record.value(0)), UTF_8)));
            }
        }
        return records;
    }

    /** The column N of each row that the sink's topic comes to hold. */
    Map<String, Long> table() throws IOException {
        Map<String, Long> table = new TreeMap<>();
        for (Map.Entry<String, String> record : output()) {
            table.remove(record.getKey());
            if (!record.getValue().isEmpty()) {
                table.put(
                        record.getKey(),
                        JSON.readTree(record.getValue()).get("N").asLong());
            }
        }
        return table;
    }

    Checkpoint checkpoint(int stage, int partition) {
        return Checkpoint.decode(hosted(stage, partition).checkpoint);
    }

    long skipped(SkipReason reason) {
        return tasks.stream()
                .mapToLong(task ->
                        Checkpoint.decode(task.checkpoint).counts().skipped().getOrDefault(reason, 0L))
                .sum();
    }

    /** Lookups, seeks, entries scanned and entries written, of all tasks so far. A cache hides those that it serves. */
    long storeOperations() {
        return storeOperations;
    }

    void evictCaches() {
        tasks.forEach(each -> each.task.evictCache());
    }

    int storedEntries() {
        KeyRange all = new KeyRange(new byte[0], new byte[] {(byte) 0xFF});
        return tasks.stream()
                .mapToInt(task -> task.state.keys(all, Integer.MAX_VALUE).size())
                .sum();
    }

    private final class Hosted implements StoreView {
        final int stage;
        final int partition;
        final MemoryState state = new MemoryState();
        byte[] checkpoint;
        Task task;

        Hosted(int stage, int partition) {
            this.stage = stage;
            this.partition = partition;
            int inputs = wiring.plan().stages().get(stage).leaves().size();
            checkpoint = Checkpoint.startingAt(Collections.nCopies(inputs, 0L)).encode();
            restore();
        }

        private void restore() {
            task = new Task(wiring, stage, partition, Checkpoint.decode(checkpoint), this);
        }

        @Override
        public byte[] get(ByteWriter key) {
            storeOperations++;
            return state.get(key);
        }

        @Override
        public void scan(KeyRange range, Visitor visitor) {
            storeOperations++;
            state.scan(range, (key, value) -> ++storeOperations > 0 && visitor.visit(key, value));
        }

        void run(int records, int rows) {
            for (Input input : task.inputs()) {
                List<RecordBlock> log = log(input.topic(), input.partition());
                log.subList((int) input.nextOffset(), (int) Math.min(log.size(), input.nextOffset() + records))
                        .forEach(input::offer);
                input.markBehind();
                if (input.nextOffset() == log.size()) {
                    input.markCaughtUp(Long.MAX_VALUE);
                }
            }
            task.run(rows);
        }

        boolean commit() {
            wallMillis += 500;
            if (!task.hasWork(wallMillis)) {
                return false;
            }
            Epoch epoch = task.endEpoch(wallMillis);
            epoch.records().forEach(record -> append(epoch.topic(), record));
            state.apply(epoch.changes());
            storeOperations += epoch.changes().size();
            checkpoint = epoch.checkpoint().encode();
            task.committed();
            return true;
        }
    }
}
