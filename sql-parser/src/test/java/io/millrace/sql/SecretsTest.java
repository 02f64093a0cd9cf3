package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"'hunter2')", " /* a */ 'hunter2')", "-- a\n /**/ 'hunter2')", "/* 'hunter2'", "'a''hunter2"})
    void masksAValueWhateverStandsBeforeIt(String rest) {
        assertThat(Secrets.maskStatement("CREATE SINK CONNECTOR c WITH ('password'=" + rest))
                .contains("'password'=", Secrets.MASK)
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE /**/ SINK -- a\n CONNECTOR c WITH ('a'='hunter2');",
                "CREATE SINK CONNECTOR c WITH ('a'='b', 'password' 'hunter2');",
                "CREATE SINK CONNECTOR c WITH ('a'='b', 'password': 'hunter2');",
                "SET 'sasl.jaas.config'='hunter2';",
                "ALTER SYSTEM 'ksql.schema.registry.url'='https://ann:hunter2@registry';",
                "SET'sasl.jaas.config'='hunter2';",
                "DEFINE db_password='hunter2';"
            })
    void masksSecretsHoweverTheyAreGiven(String sql) {
        assertThat(Secrets.maskStatement(sql)).contains(Secrets.MASK).doesNotContain("hunter2");
    }

    @Test
    void masksBehindACommentOfAnyLength() {
        assertThat(Secrets.maskStatement("CREATE SINK /*" + " ".repeat(5_000) + "*/ CONNECTOR c WITH ('a'='hunter2');"))
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"=/*", "=--", "SET/*", "SET '", "://", "' "})
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void isQuickOnALargeTextThatRepeatsItself(String piece) {
        assertThat(Secrets.maskStatement("CREATE CONNECTOR " + piece.repeat(200_000) + " */\n,"))
                .startsWith("CREATE CONNECTOR ");
    }
}
