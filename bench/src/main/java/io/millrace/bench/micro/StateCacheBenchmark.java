package io.millrace.bench.micro;

import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.row.RowTable;
import io.millrace.runtime.state.Change;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Three ways to hold a COUNT and a SUM per key through one epoch, each ending with the epoch's encoded changes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(StateCacheBenchmark.RECORDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx1g")
public class StateCacheBenchmark {
    static final int RECORDS = 1_000_000;

    private static final RowCodec STATE = RowCodec.forValue(List.of(SqlType.BIGINT, SqlType.BIGINT), List.of(0, 1));

    @Param({"1000", "1000000"})
    public int keyCount;

    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final Row scratch = new Row(2);
    private long[] keys = {};

    @Setup
    public void drawKeys() {
        keys = new SplittableRandom(1).longs(RECORDS, 0, keyCount).toArray();
    }

    /** What an aggregate does. */
    @Benchmark
    public List<Change> unboxedTable() {
        KeyTable numbers = new KeyTable();
        RowTable groups = new RowTable(2);
        for (long each : keys) {
            int held = numbers.size();
            int number = numbers.intern(RowCodec.writeLong(each, key.clear()));
            add(number < held ? groups.at(number) : empty(groups.add()), each);
        }
        List<Change> changes = new ArrayList<>();
        for (int number = 0; number < numbers.size(); number++) {
            changes.add(new Change(numbers.toArray(number), encode(groups.at(number))));
        }
        return changes;
    }

    @Benchmark
    public List<Change> boxedMap() {
        Map<List<Object>, Object[]> groups = new LinkedHashMap<>();
        for (long each : keys) {
            Object[] group = groups.computeIfAbsent(List.of(each), unused -> new Object[] {0L, 0L});
            group[0] = (Long) group[0] + 1;
            group[1] = (Long) group[1] + each;
        }
        List<Change> changes = new ArrayList<>();
        groups.forEach((name, group) -> {
            scratch.setLong(0, (Long) group[0]);
            scratch.setLong(1, (Long) group[1]);
            changes.add(new Change(
                    RowCodec.writeLong((Long) name.get(0), key.clear()).toArray(), encode(scratch)));
        });
        return changes;
    }

    /** Decodes and encodes the group for every record, as a cache of bytes alone would. */
    @Benchmark
    public List<Change> bytesPerRecord() {
        Store store = new Store(new MemoryState());
        ByteReader in = new ByteReader();
        for (long each : keys) {
            byte[] stored = store.get(RowCodec.writeLong(each, key.clear()));
            if (stored == null) {
                empty(scratch);
            } else {
                STATE.read(in.reset(stored), scratch);
            }
            add(scratch, each);
            store.put(key, encode(scratch));
        }
        return store.changes();
    }

    private static Row empty(Row group) {
        group.setLong(0, 0);
        group.setLong(1, 0);
        return group;
    }

    private static void add(Row group, long amount) {
        group.setLong(0, group.getLong(0) + 1);
        group.setLong(1, group.getLong(1) + amount);
    }

    private byte[] encode(Row group) {
        return STATE.write(group, value.clear()).toArray();
    }
}
