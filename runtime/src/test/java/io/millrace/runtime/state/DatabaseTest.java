package io.millrace.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteWriter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
    private static final int KEYS = 8_000;

    @Test
    void deletedEntriesLeaveTheDiskWithoutFurtherWrites(@TempDir Path directory) {
        Random random = new Random(1);
        List<Change> entries = new ArrayList<>();
        for (int key = 0; key < KEYS; key++) {
            byte[] value = new byte[1_000];
            random.nextBytes(value);
            entries.add(new Change(new ByteWriter().writeInt(key).toArray(), value));
        }
        try (Database database = new Database(directory, 256 << 20, "test")) {
            TaskState state = database.claim(new TaskId(1, 0, 0));
            state.apply(Changes.of(entries), new byte[] {1});
            database.flush();
            awaitFiles(directory, bytes -> bytes > KEYS * 1_000L);
            // Until the new file replaces the memtable, the estimate is a rough one.
            await(() -> Math.abs(database.approximateBytes(new TaskId(1, 0, 0)) - KEYS * 1_000L) < KEYS * 100L);
            assertThat(database.approximateBytes(new TaskId(1, 0, 1))).isLessThan(10_000);

            state.apply(
                    Changes.of(entries.stream()
                            .map(entry -> new Change(entry.key(), null))
                            .toList()),
                    new byte[] {2});
            database.flush();
            awaitFiles(directory, bytes -> bytes < 100_000);
        }
    }

    @Test
    void aDamagedDatabaseStartsEmpty(@TempDir Path directory) throws IOException {
        TaskId task = new TaskId(1, 0, 0);
        try (Database database = new Database(directory, 64 << 20, "test")) {
            database.claim(task).apply(new Changes(), new byte[] {1});
        }
        File[] files = directory.resolve("rocksdb").toFile().listFiles((parent, name) -> name.endsWith(".sst"));
        Files.write(files[0].toPath(), new byte[10]);

        try (Database database = new Database(directory, 64 << 20, "test")) {
            assertThat(database.view(task).position()).isNull();
            assertThat(database.claim(task).apply(new Changes(), new byte[] {2}))
                    .isTrue();
        }
    }

    private static void awaitFiles(Path directory, LongPredicate size) {
        await(() -> size.test(
                Stream.of(directory.resolve("rocksdb").toFile().listFiles((parent, name) -> name.endsWith(".sst")))
                        .mapToLong(File::length)
                        .sum()));
    }

    /** The limit only ends a test that has failed. */
    private static void await(BooleanSupplier condition) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Duration.ofSeconds(30));
            LockSupport.parkNanos(10_000_000);
        }
    }
}
