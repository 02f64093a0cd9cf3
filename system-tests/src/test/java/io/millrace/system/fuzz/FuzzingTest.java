package io.millrace.system.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays the seeds, and all that fuzzing has found. PostgresWireTest does so for the target that needs a node. */
class FuzzingTest {
    @ParameterizedTest
    @ValueSource(strings = {"sql", "dialect", "records"})
    void noKnownInputFindsAFault(String name) throws IOException {
        Consumer<byte[]> target = Fuzzing.offline(name);
        assertThat(Fuzzing.inputs(Path.of("src/test/resources/fuzz"), name))
                .isNotEmpty()
                .allSatisfy(input -> Fuzzing.replay(target, input));
    }

    @Test
    void everyWrittenFormatHasASeed() {
        RecordTarget target = new RecordTarget();
        assertThat(target.samples()).hasSize(6).allSatisfy(target::accept);
    }
}
