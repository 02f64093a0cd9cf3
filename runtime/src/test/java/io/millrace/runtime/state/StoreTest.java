package io.millrace.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.row.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
    private static final TaskId TASK = new TaskId(1, 0, 0);

    private static final RowCodec CLUSTER_COLUMNS =
            RowCodec.forKey(List.of(SqlType.STRING, SqlType.BIGINT), List.of(0, 1));

    @TempDir
    Path directory;

    private static ByteWriter key(int number) {
        return RowCodec.writeLong(number, new ByteWriter().writeByte(0));
    }

    private static Changes put(int key, int value) {
        return Changes.of(List.of(new Change(key(key).toArray(), new byte[] {(byte) value})));
    }

    private Database open(String cluster) {
        return new Database(directory, 32 << 20, cluster);
    }

    /** In the order of the numbers, with several first bytes, and a few longer than a chunk of the cache. */
    private static ByteWriter variedKey(int number) {
        ByteWriter key = new ByteWriter().writeByte(number / 50);
        return number % 50 == 0 ? key : key.writeByte(number % 50).write(new byte[number == 77 ? 300_000 : number % 9]);
    }

    @Test
    void behavesAsASortedMapAcrossCommitsEvictionsAndCrashes() {
        Random random = new Random(7);
        TreeMap<Integer, byte[]> committed = new TreeMap<>();
        TreeMap<Integer, byte[]> model = new TreeMap<>();
        try (Database database = open("a")) {
            database.claim(new TaskId(1, 0, 1)).apply(put(5, 99), new byte[0]);
            TaskState disk = database.claim(TASK);
            Store store = new Store(disk);
            for (int step = 0; step < 20_000; step++) {
                int number = random.nextInt(300);
                int choice = random.nextInt(200);
                if (choice < 70) {
                    byte[] value = new byte[random.nextInt(random.nextInt(8) == 0 ? 200 : 12)];
                    random.nextBytes(value);
                    store.put(variedKey(number), value);
                    model.put(number, value);
                } else if (choice < 110) {
                    store.delete(variedKey(number));
                    model.remove(number);
                } else if (choice < 165) {
                    assertThat(store.get(variedKey(number))).isEqualTo(model.get(number));
                } else if (choice < 195) {
                    int end = number + random.nextInt(60);
                    int limit = 1 + random.nextInt(20);
                    List<byte[]> found = new ArrayList<>();
                    store.scan(
                            new KeyRange(
                                    variedKey(number).toArray(), variedKey(end).toArray()),
                            (key, value) -> found.add(value) && found.size() < limit);
                    assertThat(found)
                            .containsExactlyElementsOf(model.subMap(number, end).values().stream()
                                    .limit(limit)
                                    .toList());
                } else if (choice < 198) {
                    disk.apply(store.changes(), new byte[0]);
                    store.markCommitted();
                    committed = new TreeMap<>(model);
                } else if (choice < 199) {
                    store.evict();
                } else {
                    store = new Store(disk);
                    model = new TreeMap<>(committed);
                }
            }
        }
    }

    private static ByteWriter clusterKey(int cluster) {
        Row row = new Row(2);
        row.setAllNull();
        if (cluster % 4 != 0) {
            row.setObject(0, Text.of("\0".repeat(cluster % 4 - 1)));
        }
        if (cluster >= 4) {
            row.setLong(1, cluster / 8 * 1_000L);
        }
        return CLUSTER_COLUMNS.write(row, new ByteWriter().writeByte(0));
    }

    /** Cluster 0 outgrows its list, cluster 1 is too large to fetch, and the others are small. */
    @Test
    void aScanOfAClusterFindsWhatAPlainScanDoes() {
        Random random = new Random(11);
        MemoryState disk = new MemoryState();
        Clustering clustering = new Clustering(new ByteWriter().writeByte(0), CLUSTER_COLUMNS, 2);
        Store store = new Store(disk);
        store.declare(clustering);
        for (int member = 0; member < 4_090; member++) {
            store.put(RowCodec.writeLong(1_000 + member, clusterKey(0)), new byte[] {1});
        }
        int found = 0;
        for (int step = 0; step < 30_000; step++) {
            int cluster = random.nextInt(12);
            int members = cluster < 2 ? 200 : 20;
            ByteWriter key = RowCodec.writeLong(random.nextInt(members), clusterKey(cluster));
            int choice = random.nextInt(step < 5_000 ? 198 : 200);
            if (choice < 70) {
                byte[] value = new byte[random.nextInt(random.nextInt(8) == 0 ? 200 : 12)];
                random.nextBytes(value);
                store.put(key, value);
            } else if (choice < 110) {
                store.delete(key);
            } else if (choice < 130) {
                store.get(key);
            } else if (choice < 195) {
                byte[] end = RowCodec.writeLong(random.nextInt(members), clusterKey(cluster))
                        .toArray();
                KeyRange range = new KeyRange(key.toArray(), end, random.nextBoolean());
                int limit = 2 * random.nextInt(1, 20);
                List<byte[]> plain = new ArrayList<>();
                List<byte[]> listed = new ArrayList<>();
                store.scanCluster(
                        clustering, range, (k, value) -> listed.add(k) && listed.add(value) && listed.size() < limit);
                store.scan(range, (k, value) -> plain.add(k) && plain.add(value) && plain.size() < limit);
                assertThat(listed.toArray()).as("step %d", step).isEqualTo(plain.toArray());
                found += listed.size();
            } else if (choice < 198) {
                disk.apply(store.changes());
                store.markCommitted();
            } else if (choice < 199) {
                store.evict();
            } else {
                store = new Store(disk);
                store.declare(clustering);
            }
        }
        assertThat(found).isGreaterThan(10_000);
    }

    @Test
    void aKeyThatComesAndGoesWithinAnEpochIsNoChange() {
        Store store = new Store(new MemoryState());
        store.put(key(1), new byte[] {1});
        store.markCommitted();
        store.put(key(2), new byte[] {2});
        store.delete(key(2));
        store.delete(key(1));
        assertThat(store.changes()).singleElement().extracting(Change::key).isEqualTo(key(1).toArray());
    }

    @Test
    void theLastChangeToAKeyInALargeBatchWins() {
        Random random = new Random(2);
        List<Change> batch = new ArrayList<>();
        Map<Integer, byte[]> model = new HashMap<>();
        for (int change = 0; change < 5_000; change++) {
            int key = random.nextInt(1_000) - 500;
            byte[] value = random.nextInt(5) == 0 ? null : new byte[random.nextInt(300)];
            if (value != null) {
                random.nextBytes(value);
            }
            batch.add(new Change(key(key).toArray(), value));
            model.put(key, value);
        }
        try (Database database = open("a")) {
            TaskState state = database.claim(TASK);
            state.apply(Changes.of(batch), new byte[0]);
            model.forEach((key, value) -> assertThat(state.get(key(key))).isEqualTo(value));
        }
    }

    @Test
    void onlyTheNewestClaimMayWrite() {
        try (Database database = open("a")) {
            TaskState stalled = database.claim(TASK);
            TaskState successor = database.claim(TASK);
            stalled.release();
            assertThat(successor.apply(put(1, 2), new byte[] {2})).isTrue();
            assertThat(stalled.apply(put(1, 1), new byte[] {1})).isFalse();
            assertThat(stalled.wipe()).isFalse();
            assertThat(successor.get(key(1))).containsExactly(2);
            assertThat(successor.position()).containsExactly(2);
        }
    }

    @Test
    void aSnapshotIgnoresLaterBatches() {
        try (Database database = open("a")) {
            TaskState state = database.claim(TASK);
            state.apply(put(1, 1), new byte[0]);
            try (Database.Snapshot snapshot = database.snapshot()) {
                state.apply(put(1, 2), new byte[0]);
                assertThat(snapshot.of(TASK).get(key(1))).containsExactly(1);
            }
        }
    }

    @Test
    void stateOutlivesARestartButNotItsQueryOrItsCluster() {
        try (Database database = open("a")) {
            for (int query : new int[] {-3, 1, 255, 256}) {
                database.claim(new TaskId(query, 0, 0)).apply(put(1, 1), new byte[0]);
            }
            database.drop(255);
        }
        try (Database database = open("a")) {
            assertThat(database.queries()).containsExactlyInAnyOrder(-3, 1, 256);
        }
        try (Database database = open("b")) {
            assertThat(database.queries()).isEmpty();
        }
    }
}
