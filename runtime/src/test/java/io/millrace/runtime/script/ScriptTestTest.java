package io.millrace.runtime.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.script.ScriptTest.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that each kind of assertion can fail, and how it says so. */
class ScriptTestTest {
    private static final String OPENING = """
            CREATE STREAM s (k INT KEY, t STRING) WITH (kafka_topic='s', value_format='JSON');
            --@test: one
            CREATE STREAM o AS SELECT * FROM s;
            INSERT INTO s (rowtime, k, t) VALUES (5, 1, 'a');
            """;

    @TempDir
    private Path directory;

    /** A tilde stands for a line break. */
    private Optional<String> run(String ending) throws IOException {
        Path file = Files.writeString(directory.resolve("t.sql"), OPENING + ending.replace('~', '\n'));
        return ScriptTest.readAll(file).get(0).run(Mode.STRAIGHT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ASSERT VALUES o VALUES (1, 'b');                     | expected (K=1, T='b') but found (K=1, T='a')
            ASSERT VALUES o (k) VALUES (2);                      | expected (K=2) but found (K=1)
            ASSERT VALUES o (t) VALUES (NULL);                   | expected (T=NULL) but found (T='a')
            ASSERT VALUES o (rowtime) VALUES (6);                | expected (ROWTIME=6) but found (ROWTIME=5)
            ASSERT VALUES o (tt) VALUES ('a');                   | stream O has no column TT
            ASSERT VALUES o VALUES (1);                          | the number of values is 1
            ASSERT NULL VALUES o KEY (1);                        | expected a tombstone (K=1) but found (K=1, T='a'
            ASSERT VALUES o (k) VALUES (1); ASSERT VALUES o (k) VALUES (1); | but found no more records
            --@value: {}~ASSERT VALUES o (k) VALUES (1);         | expected the value {} but found
            --@drained: o                                        | expected no more records but found (K=1
            --@skipped: o LATE 1                                 | expected 1 skipped as LATE but found 0
            ASSERT TABLE o;                                      | expected kind TABLE but found STREAM
            ASSERT STREAM o (k INT, t STRING);                   | but found (`K` INTEGER KEY, `T` STRING)
            ASSERT STREAM o WITH (kafka_topic='o');              | expected topic o but found O
            ASSERT STREAM o WITH (format='JSON');                | expected KEY_FORMAT JSON but found KAFKA
            ASSERT STREAM o WITH (value_delimiter='TAB');        | expected VALUE_DELIMITER TAB but found ,
            ASSERT STREAM o WITH (wrap_single_value=false);      | expected WRAP_SINGLE_VALUE false but found true
            ASSERT STREAM o WITH (timestamp='t');                | expected TIMESTAMP T but found none
            ASSERT STREAM o WITH (colour='red');                 | an assertion cannot compare COLOUR
            --@expected.error: any~SHOW STREAMS;                 | every later statement succeeded
            --@expected.error: IN_USE~DROP STREAM missing;       | SOURCE_NOT_FOUND
            --@expected.error: any~SELECT * FROM s EMIT CHANGES; | NOT_SUPPORTED
            --@expected.error: any~--@draind: o                  | Did you mean drained?
            --@refused: IN_USE~DROP STREAM o;                    | expected IN_USE, but it was accepted
            --@refused: IN_USE~DROP STREAM missing;              | SOURCE_NOT_FOUND
            --@tombstone                                         | no statement follows this directive
            --@tombstone~DROP STREAM o;                          | does not apply to it
            RUN SCRIPT 'missing.sql';                            | missing.sql is not a readable file
            DROP STREAM o                                        | SYNTAX_ERROR
            """)
    void fails(String ending, String message) throws IOException {
        assertThat(run(ending)).hasValueSatisfying(why -> assertThat(why).contains(message));
    }

    @Test
    void anErrorIsShownAtItsPlaceInTheFile() throws IOException {
        assertThat(run("SHOW STREAMS; ASSERT VALUES o (rowtim) VALUES (1);"))
                .contains(directory.resolve("t.sql") + """
                        : COLUMN_NOT_FOUND at 5:32: stream O has no column ROWTIM
                          SHOW STREAMS; ASSERT VALUES o (rowtim) VALUES (1);
                                                         ^^^^^^
                        Hint: Did you mean ROWTIME?""");
    }

    @Test
    void anExpectedErrorEndsTheTest() throws IOException {
        assertThat(run("--@expected.error: java.lang.AssertionError~ASSERT TABLE o;~nonsense;"))
                .isEmpty();
    }

    @Test
    void anIncludedScriptSharesTheSession() throws IOException {
        Files.writeString(directory.resolve("more.sql"), "INSERT INTO s VALUES (${key}, 'b');");

        assertThat(run("DEFINE key='2'; RUN SCRIPT 'more.sql'; ASSERT VALUES o (k) VALUES (1);"
                        + "ASSERT VALUES o (rowtime, k) VALUES (5, 2);"))
                .isEmpty();
    }

    @Test
    void aScriptThatRunsItselfIsStopped() throws IOException {
        Files.writeString(directory.resolve("loop.sql"), "RUN SCRIPT 'loop.sql';");

        assertThat(run("RUN SCRIPT 'loop.sql';"))
                .hasValueSatisfying(why -> assertThat(why).contains("LIMIT_EXCEEDED"));
    }
}
