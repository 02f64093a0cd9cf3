package io.millrace.runtime.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.runtime.command.CommandBackup.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandBackupTest {
    private static final Entry FIRST = Entry.of(0, "{\"a\":\n\"é\u0085\"}".getBytes(UTF_8));
    private static final Entry SECOND = Entry.of(2, "{}".getBytes(UTF_8));

    @TempDir
    Path directory;

    private CommandBackup replay(Entry... topic) {
        CommandBackup backup = new CommandBackup(directory.resolve("backup"), "id");
        List.of(topic).forEach(backup::add);
        backup.flush();
        return backup;
    }

    @Test
    void knowsADirectoryThatOnlyAnotherClusterHasUsed() {
        Path backups = directory.resolve("backup");
        assertThat(new CommandBackup(backups, "id").isFromElsewhere()).isFalse();
        replay(FIRST);
        assertThat(new CommandBackup(backups, "id").isFromElsewhere()).isFalse();
        assertThat(new CommandBackup(backups, "other").isFromElsewhere()).isTrue();
    }

    @Test
    void aFileThatIsCutOrChangedAnywhereKeepsItsSoundLinesAndIsCompletedAgain() throws IOException {
        Path file = replay(FIRST, SECOND).file();
        byte[] whole = Files.readAllBytes(file);
        for (int at = 0; at < whole.length; at++) {
            byte[] changed = whole.clone();
            changed[at] ^= 0x40;
            for (byte[] damaged : List.of(Arrays.copyOf(whole, at), changed)) {
                Files.write(file, damaged);
                assertThat(replay().unconfirmed()).isIn(List.of(), List.of(FIRST));
                replay(FIRST, SECOND).requireNothingLost("t");
                assertThat(file).hasBinaryContent(whole);
            }
        }
    }

    @Test
    void aTopicThatIsShorterOrDifferentIsNoticedAndDoesNotOverwriteTheBackup() {
        replay(FIRST, SECOND);

        assertThatThrownBy(() -> replay(FIRST).requireNothingLost("t")).hasMessageContaining("offset 2");
        assertThatThrownBy(() -> replay(new Entry(0, "other"), SECOND).requireNothingLost("t"))
                .hasMessageContaining("offset 0");
        assertThat(replay().unconfirmed()).containsExactly(FIRST, SECOND);
    }

    @Test
    void whatCouldNotBeWrittenIsWrittenLater() throws IOException {
        Path obstacle = Files.createFile(directory.resolve("backup"));
        CommandBackup backup = replay(FIRST);
        assertThat(backup.flush()).isFalse();

        Files.delete(obstacle);
        backup.add(SECOND);

        assertThat(backup.flush()).isTrue();
        assertThat(replay().unconfirmed()).containsExactly(FIRST, SECOND);
    }
}
