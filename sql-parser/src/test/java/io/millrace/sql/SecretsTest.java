package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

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
}
