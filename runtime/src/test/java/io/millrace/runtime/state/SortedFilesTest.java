package io.millrace.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SortedFilesTest {
    private static final TaskId TASK = new TaskId(1, 0, 0);
    private static final TaskId NEIGHBOUR = new TaskId(1, 0, 1);
    private static final SortedFiles.Limits ALWAYS = new SortedFiles.Limits(0, Integer.MAX_VALUE);

    @TempDir
    Path directory;

    /** What is only in a memtable when it closes is lost, as in a crash. */
    private Database open(SortedFiles.Limits limits) {
        return new Database(directory, 64 << 20, "test", options -> options.setAvoidFlushDuringShutdown(true), limits);
    }

    private static List<String> contents(DiskView view) {
        List<String> entries = new ArrayList<>();
        HexFormat hex = HexFormat.of();
        view.scan(
                KeyRange.prefixedBy(new ByteWriter().writeByte(1)),
                (key, value) -> entries.add(hex.formatHex(key) + "=" + hex.formatHex(value)));
        return entries;
    }

    private static Changes puts(int... keys) {
        return Changes.of(IntStream.of(keys)
                .mapToObj(key -> new Change(new byte[] {1, (byte) key}, new byte[] {7}))
                .toList());
    }

    private static Changes randomChanges(Random random) {
        List<Change> changes = new ArrayList<>();
        for (int left = random.nextInt(200); left > 0; left--) {
            ByteWriter key = new ByteWriter().writeByte(1);
            random.ints(random.nextInt(5), -1, 2).forEach(key::writeByte);
            byte[] value = new byte[random.nextInt(50) == 0 ? 5_000 : random.nextInt(20)];
            random.nextBytes(value);
            changes.add(new Change(key.toArray(), random.nextInt(4) == 0 ? null : value));
        }
        return Changes.of(changes);
    }

    @Test
    void filesAmongOtherWritesLeaveWhatBatchesWould() {
        Random random = new Random(1);
        try (Database database = open(ALWAYS)) {
            TaskState mixed = database.claim(TASK);
            TaskState plain = database.claim(NEIGHBOUR);
            for (byte step = 0; step < 60; step++) {
                Changes changes = randomChanges(random);
                byte[] position = {step};
                if (random.nextInt(10) == 0) {
                    mixed.wipe();
                    plain.wipe();
                }

                assertThat(random.nextBoolean() ? mixed.load(changes, position) : mixed.apply(changes, position))
                        .isTrue();
                plain.apply(changes, position);

                assertThat(contents(mixed)).isEqualTo(contents(plain));
                assertThat(mixed.position()).isEqualTo(position);
            }
        }
    }

    @Test
    void aFileSurvivesACrashTogetherWithAllThatCameBeforeIt() {
        try (Database database = open(ALWAYS)) {
            TaskState state = database.claim(TASK);
            state.load(puts(1), new byte[] {1});
            state.wipe();
            state.apply(puts(9), new byte[] {2});
            state.load(puts(3), new byte[] {3});
            state.apply(puts(4), new byte[] {4});
        }

        try (Database database = open(ALWAYS)) {
            assertThat(contents(database.view(TASK))).containsExactly("0103=07", "0109=07");
            assertThat(database.view(TASK).position()).containsExactly(3);
        }
    }

    @Test
    void aSnapshotDoesNotSeeALaterFile() {
        try (Database database = open(ALWAYS)) {
            database.claim(NEIGHBOUR).load(puts(1), new byte[] {1});
            try (Database.Snapshot before = database.snapshot()) {
                database.claim(TASK).load(puts(1), new byte[] {1});

                assertThat(contents(before.of(TASK))).isEmpty();
                assertThat(contents(database.view(TASK))).hasSize(1);
            }
        }
    }

    @Test
    void aLapsedClaimLoadsNothingAndNoFileIsLeftBehind() throws IOException {
        Files.write(directory.resolve("incoming-7"), new byte[10]);
        try (Database database = open(ALWAYS)) {
            TaskState lapsed = database.claim(TASK);
            database.claim(TASK).load(puts(1), new byte[] {1});

            assertThat(lapsed.load(puts(2), new byte[] {2})).isFalse();

            assertThat(contents(database.view(TASK))).containsExactly("0101=07");
            assertThat(directory).isDirectoryNotContaining("glob:**/incoming-*");
        }
    }

    @Test
    void aBatchWhoseFileCannotBeWrittenGoesThroughTheMemtable() throws IOException {
        try (Database database = open(ALWAYS)) {
            Files.createDirectory(directory.resolve("incoming-1"));

            assertThat(database.claim(TASK).load(puts(1), new byte[] {1})).isTrue();
            assertThat(contents(database.view(TASK))).containsExactly("0101=07");
        }
    }

    @Test
    void whileCompactionIsBehindBatchesGoThroughTheMemtable() {
        try (Database database = open(new SortedFiles.Limits(0, 3))) {
            TaskState state = database.claim(TASK);
            for (byte step = 0; step < 6; step++) {
                state.load(puts(step), new byte[] {step});
            }
            assertThat(contents(state)).hasSize(6);
        }

        try (Database database = open(ALWAYS)) {
            assertThat(contents(database.view(TASK))).hasSizeBetween(1, 3);
        }
    }
}
