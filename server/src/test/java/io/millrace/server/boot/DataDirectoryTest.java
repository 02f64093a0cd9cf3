package io.millrace.server.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryTest {
    @TempDir
    Path temp;

    @Test
    void keepsItsNodeIdBetweenOpenings() {
        Path path = temp.resolve("new/data");
        UUID first;
        try (DataDirectory directory = DataDirectory.open(path)) {
            first = directory.nodeId();
        }
        try (DataDirectory directory = DataDirectory.open(path);
                DataDirectory other = DataDirectory.open(temp.resolve("other"))) {
            assertThat(directory.nodeId()).isEqualTo(first).isNotEqualTo(other.nodeId());
        }
    }

    @Test
    void refusesASecondUserEvenByAnotherName() throws IOException {
        try (DataDirectory directory = DataDirectory.open(temp.resolve("data"))) {
            assertRefused(Files.createSymbolicLink(temp.resolve("link"), directory.root()), "is in use");
        }
    }

    @Test
    void refusesANewerFormatAndLeavesItUnlocked() throws IOException {
        Files.writeString(temp.resolve("node.properties"), "format.version=2\n");
        assertRefused(temp, "has format 2");
        assertRefused(temp, "has format 2");
    }

    @Test
    void refusesADamagedNodeFile() throws IOException {
        Files.writeString(temp.resolve("node.properties"), "format.version=1\nnode.id=?");
        assertRefused(temp, "is damaged");
    }

    @Test
    void refusesAPathThatIsAFile() throws IOException {
        assertRefused(Files.createFile(temp.resolve("file")), "a file is in the way");
    }

    private static void assertRefused(Path path, String reason) {
        assertThatThrownBy(() -> DataDirectory.open(path))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("\n");
    }
}
