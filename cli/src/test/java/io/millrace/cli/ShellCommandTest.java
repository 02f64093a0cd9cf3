package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.FakeServer.Reply;
import io.millrace.client.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ShellCommandTest {
    private static final String ROWS = """
            [{"header":{"schema":"`A``B` STRING KEY, `N` DECIMAL(4, 2), `S` STRUCT<`X` INTEGER>"}},
            {"row":{"columns":["日本",12.50,{"X":1}]}},
            {"row":{"columns":["a,\\u001b",1.00,null]}},
            {"row":{"columns":["",null,null],"tombstone":true}}]""";

    @TempDir
    Path directory;

    @AutoClose
    private FakeServer server;

    @BeforeEach
    void start() throws IOException {
        server = new FakeServer();
    }

    @Test
    void writesRowsAsJsonAndCsv() {
        server.on("/query-stream", ROWS);
        assertThat(shell("-o", "json", "-e", "select 1")).isEqualTo(new Run(0, """
                {"A`B":"日本","N":12.50,"S":{"X":1}}
                {"A`B":"a,\\u001B","N":1.00,"S":null}
                {"A`B":"","N":null,"S":null,"@deleted":true}
                """, ""));
        assertThat(shell("-e", "select 1").out())
                .isEqualTo("A`B,N,S\n日本,12.50,\"{\"\"X\"\":1}\"\n\"a,\033\",1.00,\n\"\",,\n");
        assertThat(shell("--output", "TABULAR", "-e", "select 1").out())
                .contains("a,\\u001b", "<deleted>")
                .endsWith("(3 rows)\n");
    }

    @Test
    void aResultThatBreaksOffOrFailsIsAnError() {
        String start = ROWS.substring(0, ROWS.length() - 1);
        server.on(
                "/query-stream",
                request -> new Reply(
                        200, request.contains("1") ? start : start + ",{\"errorMessage\":{\"message\":\"boom\"}}]"));
        Run broken = shell("-o", "csv", "-e", "SELECT 1;");
        assertThat(broken.exitCode()).isEqualTo(1);
        assertThat(broken.out()).hasLineCount(4);
        assertThat(broken.err()).startsWith("Lost the connection");
        assertThat(shell("-o", "csv", "-e", "SELECT 2;")).isEqualTo(new Run(1, broken.out(), "boom\n"));
    }

    @Test
    void sendsTheSessionWithEveryRequest() throws IOException {
        server.on("/ksql", "[]");
        Path file = Files.writeString(directory.resolve("a.sql"), "DEFINE v='x;y'; DEFINE w='1';\nUNDEFINE W;");
        Run run = shell(
                "-e", "SET 'ksql.streams.a'='1'; SET 'b'='2';",
                "-f", file.toString(),
                "-e", "SET 'a'='${V}'; UNSET 'b'; SHOW STREAMS; exit; SHOW TABLES;");
        assertThat(run.exitCode()).isZero();
        JsonNode last = Json.parse(server.requests().get(server.requests().size() - 1));
        assertThat(last).hasToString("""
                {"ksql":"SHOW STREAMS;","streamsProperties":{"a":"x;y"},"sessionVariables":{"v":"x;y"}}""");
    }

    @Test
    void stopsAtTheFirstErrorAndPointsIntoTheFile() throws IOException {
        server.on("/ksql", request -> !request.contains("nope") ? new Reply(200, "[]") : new Reply(400, """
                {"error_code":40001,"message":"m","code":"SOURCE_NOT_FOUND","reason":"no NOPE at 100%",
                 "hint":"Try ROPE.","position":{"line":1,"column":10,"start":9,"end":13}}"""));
        Path file = Files.writeString(
                directory.resolve("a.sql"),
                "\uFEFF-- a;\r\nSHOW\r\n STREAMS;\r\n\r\nSHOW TABLES; DESCRIBE nope;\r\nSHOW TYPES;");
        assertThat(shell("-f", file.toString())).isEqualTo(new Run(1, "", file + """
                : SOURCE_NOT_FOUND at 5:23: no NOPE at 100%
                  SHOW TABLES; DESCRIBE nope;
                                        ^^^^
                Hint: Try ROPE.
                """));
        assertThat(server.requests()).hasSize(3);
    }

    @Test
    void aByteOrderMarkDoesNotHideTheFirstSetting() throws IOException {
        server.on("/ksql", "[]");
        Path file = Files.writeString(directory.resolve("a.properties"), "\uFEFFa=1\r\n");
        assertThat(shell("--config-file", file.toString(), "-e", "SHOW TYPES;").exitCode())
                .isZero();
        assertThat(server.requests()).singleElement().asString().contains("{\"a\":\"1\"}");
    }

    @Test
    void aFileInUtf16IsRefused() throws IOException {
        String file =
                Files.writeString(directory.resolve("wide"), "a=1", UTF_16).toString();
        assertThat(shell("--config-file", file, "-e", "SHOW TYPES;").err()).contains("it is UTF-16");
        assertThat(shell("-f", file).err()).contains("it is not UTF-8");
    }

    @Test
    void aServerThatHangsUpMayWantTls() {
        server.on("/ksql", request -> {
            throw new IllegalStateException("Closes the connection.");
        });
        assertThat(shell("-e", "SHOW TYPES;").err())
                .startsWith("Lost the connection")
                .contains("https://");
    }

    @Test
    @Timeout(20)
    void aLongCommentFullOfStatementsIsReadQuickly() throws IOException {
        server.on("/ksql", "[]");
        Path file = Files.writeString(
                directory.resolve("a.sql"),
                "/*\n" + "SELECT a FROM b;\n".repeat(20_000) + "*/ SHOW TYPES;\n\\nope\nSHOW VIEWS;");
        assertThat(shell("-f", file.toString()).err()).contains("line 20003: There is no command");
        assertThat(server.requests()).singleElement().asString().contains("SHOW TYPES");
    }

    @Test
    void aScriptThatRunsItselfIsStopped() throws IOException {
        Path file = directory.resolve("loop.sql");
        Files.writeString(file, "RUN SCRIPT '" + file + "';");
        Run run = shell("-f", file.toString());
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).contains("nested more than 16 deep");
    }

    @Test
    void describesASource() {
        server.on("/ksql", """
                [{"@type":"sourceDescription","sourceDescription":{"name":"T","type":"TABLE","topic":"t",
                  "windowType":null,"writeQueries":[{"id":"CTAS_T_1"}],"fields":[
                    {"name":"ID","type":"KEY","schema":{"type":"DECIMAL","parameters":{"precision":4,"scale":2}}},
                    {"name":"TAGS","schema":{"type":"ARRAY","memberSchema":{"type":"STRING"}}}]}}]""");
        assertThat(shell("-o", "table", "-e", "DESCRIBE t;").out()).isEqualTo("""
                TABLE T
                  Topic:        t
                  Written by:   CTAS_T_1

                 Column | Type          | Role
                --------+---------------+-------------
                 ID     | DECIMAL(4, 2) | PRIMARY KEY
                 TAGS   | ARRAY<STRING> |

                """);
    }

    @Test
    void keepsRemarksOutOfData() {
        server.on("/ksql", """
                [{"@type":"currentStatus","commandStatus":{"status":"SUCCESS","message":"Stream created"}},
                 {"@type":"kafka_topics","topics":[{"name":"b","replicaInfo":[3,3]},{"name":"a","replicaInfo":[1]}]}]""");
        assertThat(shell("-o", "csv", "-e", "SHOW TOPICS;"))
                .isEqualTo(new Run(0, "Topic,Partitions,Replicas\na,1,1\nb,2,3\n", "Stream created\n"));
    }

    @Test
    void aWrongOrAbsentServerIsOneLine() {
        assertThat(shell("-e", "SHOW STREAMS;").err()).hasLineCount(1).contains("(HTTP 404) is not Millrace's");
        server.close();
        Run run = shell("-e", "SHOW STREAMS;");
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).startsWith("Cannot reach a server at " + server.url());
    }

    @Test
    void takesKsqlDbsFlags() throws IOException {
        server.on("/query-stream", ROWS);
        Path config = Files.writeString(directory.resolve("cli.properties"), "auto.offset.reset=earliest");
        Run run = shell(
                "--define",
                "t=a=b",
                "--config-file",
                config.toString(),
                "--query-row-limit",
                "1",
                "--execute",
                "SELECT 1");
        assertThat(run.out()).hasLineCount(2);
        JsonNode request = Json.parse(server.requests().get(0));
        assertThat(request.at("/sessionVariables/t").asText()).isEqualTo("a=b");
        assertThat(request.at("/properties/auto.offset.reset").asText()).isEqualTo("earliest");
    }

    @Test
    void commandsEndWithTheirLineAndSpoolKeepsATranscript() throws IOException {
        server.on("/query-stream", ROWS);
        Path copy = directory.resolve("a; b.txt");
        Path inner = Files.writeString(directory.resolve("inner.sql"), "\\x on -- don't wrap\nSELECT\n 'exit';");
        Path file = Files.writeString(
                directory.resolve("a.sql"),
                "output tabular\nSPOOL '" + copy + "'\ntiming\nRUN SCRIPT " + inner + "\nspool off; SELECT 2;\n\\nope");
        Run run = shell("-f", file.toString());
        assertThat(run.err()).isEqualTo(file + ", line 6: There is no command \\nope. Type help for a list.\n");
        assertThat(server.requests()).hasSize(2);
        assertThat(Files.readString(copy))
                .contains("millrace> SELECT\n 'exit';\n-[ ROW 1 ]", "A`B | 日本\n")
                .containsPattern("\\(3 rows\\)\nTime: [\\d.]+ ms\n\\z");
    }

    @Test
    void theCaretAllowsForWideCharacters() {
        server.on("/query-stream", request -> new Reply(400, """
                {"error_code":40001,"code":"COLUMN_NOT_FOUND","reason":"no",
                 "position":{"line":1,"column":14,"start":13,"end":16}}"""));
        assertThat(shell("-e", "SELECT '日本', `語`;").err()).endsWith("\n" + " ".repeat(17) + "^^^^\n");
    }

    private Run shell(String... options) {
        String[] arguments = new String[options.length + 2];
        arguments[0] = "shell";
        arguments[1] = server.url();
        System.arraycopy(options, 0, arguments, 2, options.length);
        return Run.of(arguments);
    }
}
