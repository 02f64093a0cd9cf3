package io.millrace.system.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that the runner is strict: a case that passes must fail once any of its expectations is falsified. */
class ConformanceTest {
    private static final String DECLARE =
            "CREATE STREAM s (k INT KEY, d DECIMAL(3,2)) WITH (kafka_topic='in', value_format='JSON');";
    private static final String SUMS = """
            {"name": "sums", "statements": ["%s",
              "CREATE TABLE o AS SELECT k, SUM(d) AS total, MAX(CAST(NULL AS INT)) AS nothing\
               FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k;"],
             "inputs": [
              {"topic": "in", "key": 7, "value": {"d": 1.1}, "timestamp": 1500,
               "headers": [{"KEY": "h", "VALUE": "AQ=="}]}],
             "outputs": [
              {"topic": "O", "timestamp":1500, "key":7, "value": {"total": 1.10, "nothing": null},
               "window": {"start": 1000, "end": 2000, "type": "time"}, "headers":[{"KEY":"h", "VALUE":"AQ=="}]}],
             "post": {"sources": [{"name": "O", "type": "table", "valueFormat": "JSON", "keyFeatures": [],
               "schema": "k INT KEY, total DECIMAL(3,2), nothing INT",
               "keyFormat": {"format": "KAFKA", "windowType": "TUMBLING", "windowSize": 1000}}]}}
            """.formatted(DECLARE);

    @TempDir
    private Path directory;

    private List<String> run(String test) throws IOException {
        Files.writeString(directory.resolve("cases.json"), "{\"tests\": [" + test + "]}");
        StringWriter out = new StringWriter();
        boolean passed = Conformance.run(List.of(directory), new PrintWriter(out, true));
        assertThat(passed).isEqualTo(out.toString().matches("(?s)(.*\\s)?[1-9] passed, 0 failed\\s*"));
        return out.toString().lines().toList();
    }

    private static String expectingError(String lastStatement, String moreFields) {
        return "{\"name\": \"e\", \"statements\": [\"%s\", \"%s\"], %s}".formatted(DECLARE, lastStatement, moreFields);
    }

    @Test
    void theTrueCasePasses() throws IOException {
        assertThat(run(SUMS)).containsExactly("1 passed, 0 failed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            "total": 1.10            | "total": 1.11              | value of record 1
            "total": 1.10            | "total": 1.1               | value of record 1
            "nothing": null          | "nothing": 0               | value of record 1
            `, "nothing": null`      | ``                         | value of record 1
            "nothing": null          | "nothing": null, "x": null | value of record 1
            "key":7                  | "key":8                    | key of record 1
            "key":7                  | "key":"7"                  | key of record 1
            `"key":7,`               | ``                         | key of record 1
            "timestamp":1500         | "timestamp":1501           | timestamp of record 1
            "end": 2000              | "end": 2001                | window of record 1
            "type": "time"           | "type": "session"          | window of record 1
            "window":                | "ignored":                 | window of record 1
            "VALUE":"AQ=="           | "VALUE":"Ag=="             | headers of record 1
            "headers":[              | "ignored":[                | headers of record 1
            "VALUE":"AQ=="}]}        | "VALUE":"AQ=="}]}, {"topic": "O", "value": null} | but found no more records
            "VALUE": "AQ=="}]}       | "VALUE": "AQ=="}]}, {"topic": "in", "key": 1, "value": {}} | expected no more
            "type": "table"          | "type": "stream"           | post: type
            k INT KEY, total         | k INT, total               | post: O: expected columns
            "valueFormat": "JSON"    | "valueFormat": "KAFKA"     | post: valueFormat
            "keyFeatures": []        | "keyFeatures": ["UNWRAP_SINGLES"] | post: keyFeatures
            `, "windowSize": 1000`   | ``                         | window size
            "name": "O"              | "name": "P"                | P does not exist
            "post":                  | "expectedException": {}, "post": | the last statement was accepted
            "post":                  | "expectedException": {"atRuntime": true}, "post": | no query failed
            """)
    void aFalsifiedCaseFails(String truth, String lie, String reason) throws IOException {
        assertThat(SUMS).containsOnlyOnce(truth);

        List<String> lines = run(SUMS.replace(truth, lie));

        assertThat(lines).hasSize(2).endsWith("0 passed, 1 failed");
        assertThat(lines.get(0)).startsWith("FAILED cases.json :: sums").contains(reason);
    }

    @Test
    void onlyATrueRejectionOfTheLastStatementIsTheExpectedError() throws IOException {
        String expected = "\"expectedException\": {}";

        assertThat(run(expectingError("DROP STREAM x;", expected))).endsWith("1 passed, 0 failed");
        assertThat(run(expectingError("DROP STREAM x;\", \"DROP STREAM y;", expected)))
                .endsWith("0 passed, 1 failed");
        String unsupported =
                "CREATE STREAM w (k INT KEY, v INT) WITH (kafka_topic='w', format='JSON', window_type='SESSION');"
                        + "\", \"INSERT INTO w VALUES (1, 1);";
        assertThat(run(expectingError(unsupported, expected))).endsWith("0 passed, 1 failed");
    }

    @Test
    void aQueryMayBeExpectedToStop() throws IOException {
        String input = "{\"topic\": \"in\", \"key\": 1, \"value\": {\"d\": 9}}";

        assertThat(run(expectingError(
                        "CREATE TABLE o AS SELECT k, SUM(d) FROM s GROUP BY k;",
                        "\"expectedException\": {\"atRuntime\": true}, \"inputs\": [" + input + "," + input + "]")))
                .endsWith("1 passed, 0 failed");
    }

    @Test
    void eachFormatIsARunAndLimitationsAreCountedApart() throws IOException {
        String formats =
                SUMS.replace("='JSON'", "='{FORMAT}'").replace("\"post\"", "\"format\": [\"JSON\", \"X\"], \"p\"");
        String limitation = expectingError("DROP STREAM s;", "\"expectedException\": {}, \"limitation\": true");

        assertThat(run(formats + "," + limitation))
                .endsWith("1 limitations of ksqlDB, counted apart", "1 passed, 1 failed");
    }

    @Test
    void aLimitationFailsIfAnEarlierStatementDoes() throws IOException {
        String limitation = expectingError(
                "DROP STREAM nope;\", \"DROP STREAM s;", "\"expectedException\": {}, \"limitation\": true");

        assertThat(run(limitation)).endsWith("0 passed, 1 failed");
    }

    @Test
    void aNamedFileWithoutTestsFails() throws IOException {
        Path good = Files.writeString(directory.resolve("good.sql"), "--@test: right\n" + DECLARE);
        Path empty = Files.writeString(directory.resolve("empty.sql"), DECLARE);
        PrintWriter out = new PrintWriter(new StringWriter());

        assertThat(Conformance.run(List.of(good), out)).isTrue();
        assertThat(Conformance.run(List.of(good, empty), out)).isFalse();
    }

    @Test
    void scriptsAreRunToo() throws IOException {
        Files.writeString(
                directory.resolve("s.sql"), "--@test: right\n" + DECLARE + "\n--@test: wrong\nASSERT STREAM s;");

        assertThat(run("")).hasSize(2).endsWith("1 passed, 1 failed");
    }

    @Test
    void theListOfKnownFailuresMustBeExact(@TempDir Path folder) throws IOException {
        List<Path> script = List.of(Files.writeString(
                folder.resolve("a.sql"), "--@test: good\nSHOW STREAMS;\n--@test: bad\nDESCRIBE nothing;\n"));
        Path known = folder.resolve("known.txt");
        PrintWriter out = new PrintWriter(new StringWriter());

        assertThat(Conformance.check(Files.writeString(known, "a.sql :: bad\n"), script, out))
                .isTrue();
        assertThat(Conformance.check(Files.writeString(known, ""), script, out)).isFalse();
        assertThat(Conformance.check(Files.writeString(known, "a.sql :: bad\na.sql :: good\n"), script, out))
                .isFalse();
    }
}
