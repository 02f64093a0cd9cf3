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
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadCommandTest {
    @TempDir
    Path directory;

    @AutoClose
    private FakeServer server;

    private final List<String> written = new CopyOnWriteArrayList<>();

    private volatile String idType = "STRING";

    @BeforeEach
    void start() throws IOException {
        server = new FakeServer();
        server.on("/ksql", request -> new Reply(200, describe()));
        server.on("/inserts-stream", this::acknowledge);
    }

    /** Declares NOTE as text, and ID as a type. */
    private String describe() {
        return """
 [{"sourceDescription":{"fields":[{"name":"ID","schema":{"type":"%s"}},{"name":"NOTE"}]}}]""".formatted(idType);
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
                        "{\"ID\":\"1\",\"NOTE\":\" é \"}",
                        "{\"ID\":\"2\",\"NOTE\":null}",
                        "{\"ID\":\"3\",\"NOTE\":\"a,\\\"b\\\"\\nc\"}");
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
                        "{\"ID\":null,\"NOTE\":\"a,b\"}",
                        "{\"ID\":12.50}",
                        "{\"ID\":123456789012345678901234567890}",
                        "{\"ID\":[-0.0,1e-9]}");
    }

    @Test
    void keepsOrderAcrossBatchesAndNamesTheRefusedLine() throws IOException {
        List<String> good =
                IntStream.range(0, 45_000).mapToObj(id -> "{\"ID\":" + id + "}").toList();
        Run run = load(
                "a.jsonl", good.stream().collect(Collectors.joining("\n", "\n", "\n{\"id\":\"bad\"}\n{\"id\":1}")));
        assertThat(written).isEqualTo(good);
        assertFailed(
                run,
                "line 45002: no good. The first 45000 rows were loaded. Row 45001 and those after it were not; --skip 45000");
    }

    @Test
    void loadsEveryRowBeforeAnUnreadableOne() throws IOException {
        assertFailed(
                load("a.csv", "id,note\n1,\"a\r\nb\"\n\n2,b,c\n3,c\n"),
                "line 5: the header has 2 fields, but this row has 3. The first row was loaded.");
        assertFailed(load("a.csv", "id,note\n1,a\n2,\"open\n3,c\n"), "line 3: Missing closing quote");
        assertFailed(load("a.csv", "id,note\n1,Ã©\n2,é\n".getBytes(ISO_8859_1)), "line 3: the text is not UTF-8.");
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
                "The first row was loaded. Any of rows 2 to 3 (lines 3 to 4) may have been written.");
    }

    @Test
    void refusesAFileThatMatchesNoColumn() throws IOException {
        assertFailed(load("a.csv", "a;b\n1;a\n"), "none of the fields (a, b) matches a column of T (ID, NOTE)");
        assertThat(written).isEmpty();
    }

    @Test
    void theTargetIsANameAndNeverSql() throws IOException {
        Path file = Files.writeString(directory.resolve("a.csv"), "");
        Run.of("load", "a`; DROP STREAM b", file.toString(), "--server", server.url());
        assertThat(server.requests()).singleElement().asString().contains("DESCRIBE `a``; DROP STREAM b`;");
    }

    @Test
    void findsTheHeaderTheSeparatorAndTheEncoding() throws IOException {
        List<String> texts = List.of(
                "id,note\n1,€ é\n",
                "Report, March\n\n;\n Note ;ID;\r€ é;1;\r;;\r",
                "sep=|\nI.D.|note\n1|€ é",
                "id, note\n1, \"€ é\"\n",
                "Notes\t\nid\tnote\n1\t€ é\n");
        for (String text : texts) {
            for (String encoding : List.of("UTF-8", "UTF-16", "UTF-16LE", "windows-1252")) {
                written.clear();
                assertThat(load("a.csv", text.getBytes(encoding)).exitCode())
                        .as("%s in %s", text, encoding)
                        .isZero();
                assertThat(written).singleElement().asString().contains("\"ID\":\"1\"", "\"NOTE\":\"€ é\"");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', quoteCharacter = '`', textBlock = """
            DOUBLE > 1,234 & 2,5 & NA > 1.234 2.5 null
            DOUBLE > 1.234 & 1.234.567,5 > 1234 1234567.5
            DOUBLE > 1,234 & 12,34,567.50 & (3) & 4- & −5 & 1e3 > 1234 1234567.50 -3 -4 -5 1e3
            DOUBLE > 1.234 & 5 > 1.234 5
            BIGINT > 1,234 & 1 234 & 1'234 & 007 > 1234 1234 1234 7
            BOOLEAN > Yes & FALSE & 1 > true false true
            TIME > 1:02 PM & 00:00:01.5 & 12 am > 46920000 1500 0
            DATE > 02/01/1970 & 13/01/1970 > 1 12
            DATE > 02/01/1970 & 01/13/70 > 31 12
            DATE > 02.01.1970 & 1970/1/3 & 4 Jan 1970 & January 5th, 1970 & 06-JAN-70 & 19700107 > 1 2 3 4 5 6
            TIMESTAMP > 1970-01-01 00:00:01 & 1970-01-01T01:00+0100 & Thu, 01 Jan 1970 00:00:02 GMT > 1000 0 2000
            TIMESTAMP > 1700000000 & 1700000000123 & 1970-01-02 > 1700000000000 1700000000123 86400000
            """)
    void readsAColumnAsAWhole(String type, String cells, String values) throws IOException {
        idType = type;
        assertThat(load("a.tsv", "id\tnote\n" + cells.replace(" & ", "\t\n") + "\t\n")
                        .err())
                .isEmpty();
        assertThat(written)
                .map(row -> row.replaceAll("\\{\"ID\":|,\"NOTE.*", ""))
                .containsExactly(values.split(" ", -1));
    }

    @Test
    void namesTheFlagThatSettlesAnAmbiguity() throws IOException {
        idType = "DATE";
        assertFailed(
                load("a.csv", "id\n01/01/1970\n03/04/1970\n"),
                "line 3: in the column 'id', '03/04/1970' may have the day or the month first, and no other row tells which. Add --date-order dmy or --date-order mdy. No row was loaded.");
        assertFailed(load("b.csv", "id\n450000\n"), "--epoch");
        assertFailed(load("b.csv", "id\n202403051030\n"), "--epoch");
        idType = "DOUBLE";
        assertFailed(load("c.csv", "id;note\n1.234;\n"), "--decimal");
        assertThat(written).isEmpty();
        load("c.csv", "id;note\n1.234;\n", "--decimal", "comma");
        idType = "TIMESTAMP";
        load("a.csv", "id\n01/02/1970\n", "--date-order", "mdy", "--zone", "+01:00");
        load("b.csv", "id\n25570.5\n", "--epoch", "spreadsheet");
        assertThat(written).containsExactly("{\"ID\":1234,\"NOTE\":null}", "{\"ID\":82800000}", "{\"ID\":129600000}");
    }

    @Test
    void goesOnAfterARowThatContradictsTheOthers() throws IOException {
        idType = "DATE";
        String text = "id,note\n13/01/1970,\n01/14/1970,\n02/01/1970,\n";
        assertFailed(
                load("a.csv", text),
                "line 3: in the column 'id', '01/14/1970' contradicts '13/01/1970' in an earlier row. The first row was loaded.");
        assertThat(load("a.csv", text, "--skip", "2").out()).isEqualTo("Loaded 1 row into T.\n");
        assertThat(written).containsExactly("{\"ID\":12,\"NOTE\":null}", "{\"ID\":1,\"NOTE\":null}");
    }

    @Test
    void createsAStreamThatFitsEveryRow() throws IOException {
        load(
                "a.csv",
                "Sales;;;;;\nOrder id;Zip;Price;Day;At;Paid`\n1;01234;3;13.1.2024;2024-01-01;true\n2;55555;2,5;;2024-01-01 10:00;\n",
                "--create",
                "--key",
                "order_id");
        load("a.jsonl", "{\"a\":{\"b\":[1,2.5]},\"c\":1}\n{\"c\":\"x\",\"a\":{\"d\":\"7\"}}", "--create");
        assertThat(server.requests())
                .filteredOn(request -> request.contains("CREATE"))
                .satisfiesExactly(
                        csv -> assertThat(csv)
                                .contains(
                                        "(`ORDER_ID` BIGINT KEY, `ZIP` STRING, `PRICE` DOUBLE, `DAY` DATE, `AT` TIMESTAMP, `PAID` BOOLEAN)"),
                        json -> assertThat(json).contains("(`A` STRUCT<`B` ARRAY<DOUBLE>, `D` STRING>, `C` STRING)"));
        assertThat(written)
                .hasSize(4)
                .contains(
                        "{\"ORDER_ID\":2,\"ZIP\":\"55555\",\"PRICE\":2.5,\"DAY\":null,\"AT\":1704103200000,\"PAID\":null}");
    }

    @Test
    void takesNoRowOfDataForTheHeaderOfANewStream() throws IOException {
        assertThat(load("frame.csv", ",a,b\n0,1,2\n1,3,4\n", "--create").out()).startsWith("Loaded 2 rows");
        assertThat(written).containsExactly("{\"A\":1,\"B\":2}", "{\"A\":3,\"B\":4}");
        assertFailed(
                load("noted.csv", "a,b,c,d,,\n1,2,3,4,,\n5,6,7,8,check,\n9,10,11,12,,\n", "--create"),
                "line 3: field 5 has a value, but no name in the header");
    }

    @Test
    void keepsAsTextANumberThatADoubleWouldRound() throws IOException {
        load("ids.csv", "id\n9007199254740993\n0.5\n", "--create");
        assertThat(written).containsExactly("{\"ID\":\"9007199254740993\"}", "{\"ID\":\"0.5\"}");
    }

    private static void assertFailed(Run run, String message) {
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).contains(message);
    }

    private Run load(String name, String text, String... flags) throws IOException {
        return load(name, text.getBytes(UTF_8), flags);
    }

    private Run load(String name, byte[] bytes, String... flags) throws IOException {
        String file = Files.write(directory.resolve(name), bytes).toString();
        return Run.of(Stream.concat(Stream.of("load", "t", file, "--server", server.url()), Stream.of(flags))
                .toArray(String[]::new));
    }
}
