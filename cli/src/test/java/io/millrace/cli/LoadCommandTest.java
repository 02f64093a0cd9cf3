package io.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.FakeServer.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadCommandTest {
    @TempDir
    Path directory;

    @AutoClose
    private FakeServer server;

    private final List<String> written = new CopyOnWriteArrayList<>();

    @BeforeEach
    void start() throws IOException {
        server = new FakeServer();
        server.on("/ksql", "[{\"sourceDescription\":{\"fields\":[{\"name\":\"ID\"},{\"name\":\"NOTE\"}]}}]");
        server.on("/inserts-stream", this::acknowledge);
    }

    /** Refuses a row that says "bad", and falls silent at one that says "crash". */
    private Reply acknowledge(String request) {
        List<String> rows = request.lines().skip(1).toList();
        StringBuilder acks = new StringBuilder();
        int good = 0;
        while (good < rows.size() && !rows.get(good).matches(".*(bad|crash).*")) {
            acks.append("{\"status\":\"ok\",\"seq\":").append(good++).append("}\n");
        }
        written.addAll(rows.subList(0, good));
        if (good < rows.size() && rows.get(good).contains("bad")) {
            acks.append("{\"status\":\"error\",\"seq\":" + good + ",\"error_code\":40000,\"message\":\"no good\"}\n");
        }
        return new Reply(200, acks.toString());
    }

    @Test
    void readsCsvWithAByteOrderMarkBlankLinesAndQuotes() throws IOException {
        Run run = load("a.csv", "\uFEFFid,note,extra\r\n1, é ,x\r\n\r\n2,,\r\n3,\"a,\"\"b\"\"\nc\",y");
        assertThat(run)
                .isEqualTo(new Run(0, "Loaded 3 rows into T.\n", "Ignored fields that match no column: extra\n"));
        assertThat(written)
                .containsExactly(
                        "{\"id\":\"1\",\"note\":\" é \",\"extra\":\"x\"}",
                        "{\"id\":\"2\",\"note\":null,\"extra\":null}",
                        "{\"id\":\"3\",\"note\":\"a,\\\"b\\\"\\nc\",\"extra\":\"y\"}");
    }

    @Test
    void guessesTheFormatAndKeepsNumbersAsWritten() throws IOException {
        load("tabs", "id\tnote\n\ta,b\n");
        load("lines", "{\"id\":12.50}\n\n{\"id\":123456789012345678901234567890}");
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write("[\n{\"id\": [-0.0, 1e-9]}\n]".getBytes(UTF_8));
        }
        load("array.json.gz", zipped.toByteArray());
        assertThat(written)
                .containsExactly(
                        "{\"id\":null,\"note\":\"a,b\"}",
                        "{\"id\":12.50}",
                        "{\"id\":123456789012345678901234567890}",
                        "{\"id\":[-0.0,1e-9]}");
    }

    @Test
    void keepsOrderAcrossBatchesAndNamesTheRefusedLine() throws IOException {
        List<String> good =
                IntStream.range(0, 4500).mapToObj(id -> "{\"id\":" + id + "}").toList();
        Run run = load(
                "a.jsonl", good.stream().collect(Collectors.joining("\n", "\n", "\n{\"id\":\"bad\"}\n{\"id\":1}")));
        assertThat(written).isEqualTo(good);
        assertFailed(run, "line 4502: no good. The first 4500 rows were loaded. Row 4501 and those after it were not.");
    }

    @Test
    void loadsEveryRowBeforeAnUnreadableOne() throws IOException {
        assertFailed(
                load("a.csv", "id,note\n1,\"a\r\nb\"\n\n2,b,c\n3,c\n"),
                "line 5: the header has 2 fields, but this row has 3. The first row was loaded.");
        assertFailed(load("a.csv", "id,note\n1,a\n2,\"open\n3,c\n"), "line 3: Missing closing quote");
        assertFailed(load("a.csv", "id,note\n1,a\n2,é\n".getBytes(ISO_8859_1)), "line 3: the text is not UTF-8.");
        assertFailed(load("a.json", "{\"id\":1}\n{\"id\":2\n{\"id\":3}"), "line 2: Unexpected character");
        assertFailed(load("a.json", "[{\"id\":1},\n7]"), "line 2: a row must be a JSON object.");
        assertFailed(load("a.json", "[{\"id\":1}"), "line 1: Unexpected end-of-input");
        assertThat(written).hasSize(6);
    }

    @Test
    void refusesRowsThatAreTooLongOrTooDeep() throws IOException {
        assertFailed(load("a.csv", "id\n\"" + "x\n".repeat(9 << 20)), "line 2: the row is longer than 16 MiB");
        assertFailed(load("a.json", "{\"id\":" + "[".repeat(100_000)), "nesting depth");
    }

    @Test
    void saysWhichRowsAreInDoubtWhenTheServerFallsSilent() throws IOException {
        assertFailed(
                load("a.jsonl", "\n{\"id\":1}\n{\"id\":\"crash\"}\n{\"id\":3}\n"),
                "The first row was loaded. Any other of rows 2 to 3 (lines 3 to 4) may have been written.");
    }

    @Test
    void refusesAFileThatMatchesNoColumn() throws IOException {
        assertFailed(load("a.csv", "id;note\n1;a\n"), "none of its fields (id;note) matches a column of T (ID, NOTE)");
        assertThat(written).isEmpty();
    }

    @Test
    void theTargetIsANameAndNeverSql() throws IOException {
        Path file = Files.writeString(directory.resolve("a.csv"), "");
        Run.of("load", "a`; DROP STREAM b", file.toString(), "--server", server.url());
        assertThat(server.requests()).singleElement().asString().contains("DESCRIBE `a``; DROP STREAM b`;");
    }

    private static void assertFailed(Run run, String message) {
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).contains(message);
    }

    private Run load(String name, String text) throws IOException {
        return load(name, text.getBytes(UTF_8));
    }

    private Run load(String name, byte[] bytes) throws IOException {
        return Run.of("load", "t", Files.write(directory.resolve(name), bytes).toString(), "--server", server.url());
    }
}
