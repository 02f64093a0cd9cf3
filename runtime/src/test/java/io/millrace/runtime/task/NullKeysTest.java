package io.millrace.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NullKeysTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT * FROM s                             |                     | none
            SELECT b, a, EXPLODE(v) FROM s WHERE v[1] > 0 |                   | none
            SELECT * FROM s                             | {}                  | {"A":null,"B":null}
            SELECT * FROM s PARTITION BY b, a           |                     | {"B":null,"A":null}
            SELECT v, COALESCE(a, 1) FROM s PARTITION BY COALESCE(a, 1) |     | 1
            """)
    void aRecordWithoutAKeyGetsOneOnlyFromPartitionBy(String query, String key, String expected) {
        Simulation simulation = new Simulation(0, """
                CREATE STREAM s (a INT KEY, b INT KEY, v ARRAY<INT>) WITH (kafka_topic='s', partitions=1, format='JSON');
                CREATE STREAM out AS %s;
                """.formatted(query));
        simulation.write("s", 0, 0, key, "{\"v\":[1]}");
        simulation.drain();
        assertThat(simulation.output())
                .singleElement()
                .extracting(Map.Entry::getKey)
                .isEqualTo(expected);
    }
}
