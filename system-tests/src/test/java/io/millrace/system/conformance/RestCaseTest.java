package io.millrace.system.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that cases of the HTTP API are run strictly: one that passes must fail once an expectation is falsified. */
class RestCaseTest {
    private static final String DECLARE =
            "CREATE STREAM s (k INT KEY, d DECIMAL(3,2)) WITH (kafka_topic='in', value_format='JSON', partitions=2);";
    private static final String SUMS = """
            {"statements": ["%s", "CREATE TABLE o AS SELECT k, SUM(d) AS total FROM s GROUP BY k;", "SELECT * FROM o;"],
             "inputs": [{"topic": "in", "key": 7, "value": {"d": 1.1}}, {"topic": "in", "key": 8, "value": {"d": 2}}],
             "outputs": [
              {"topic": "O", "key": 7, "value": {"total": 1.10}}, {"topic": "O", "key": 8, "value": {"total": 2.00}}],
             "responses": [{"admin": {"@type": "currentStatus"}}, {"admin": {}}, {"query": [
              {"header": {"schema": "`K` INTEGER KEY, `TOTAL` DECIMAL(3, 2)"}},
              {"row": {"columns": [8, 2.00]}}, {"row": {"columns": [7, 1.10]}}]}]}
            """.formatted(DECLARE);

    private static LiveServer server;

    @BeforeAll
    static void start() {
        server = new LiveServer();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static Optional<String> run(String test) throws IOException {
        return server.run(RestClient.JSON.readTree(test), "");
    }

    private static Optional<String> runExpectingError(int status, String statements) throws IOException {
        return run("{\"statements\": [\"" + DECLARE + "\", \"" + statements + "\"], \"expectedError\": {\"status\": "
                + status + "}}");
    }

    @Test
    void theTrueCasePasses() throws IOException {
        assertThat(run(SUMS)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            [7, 1.10]                          | [7, 1.1]                     | rows of response 3
            [7, 1.10]                          | [8, 2.00]                    | rows of response 3
            [7, 1.10]                          | [7, 1.10], "tombstone": true | element 3 of response 3
            {"row": {"columns": [8, 2.00]}},   | ~~                           | number of elements
            INTEGER KEY                        | INTEGER                      | element 1 of response 3
            currentStatus                      | streams                      | response 1
            {"admin": {}},                     | ~~                           | response 2
            "total": 1.10                      | "total": 1.11                | value of record
            {"topic": "O", "key": 7, "value": {"total": 1.10}}, | ~~          | records of O
            """)
    void aFalsifiedCaseFails(String truth, String lie, String reason) throws IOException {
        assertThat(SUMS).containsOnlyOnce(truth);

        assertThat(run(SUMS.replace(truth, lie))).get().asString().contains(reason);
    }

    @Test
    void onlyATrueRejectionOfTheLastStatementIsTheExpectedError() throws IOException {
        assertThat(runExpectingError(400, "SELECT x FROM s;")).isEmpty();
        assertThat(runExpectingError(404, "SELECT x FROM s;")).get().asString().startsWith("status");
        assertThat(runExpectingError(400, "SELECT k FROM s;")).get().asString().contains("was accepted");
        assertThat(runExpectingError(400, "DROP STREAM x;\", \"DROP STREAM y;")).isPresent();
        assertThat(runExpectingError(400, "DESCRIBE CONNECTOR c;")).isPresent();
    }
}
