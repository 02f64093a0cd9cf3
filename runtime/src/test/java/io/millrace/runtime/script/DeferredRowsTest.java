package io.millrace.runtime.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.host.TestHost;
import io.millrace.runtime.wire.Header;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeferredRowsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "STREAM out AS SELECT a.k, x, y FROM a LEFT JOIN b WITHIN 1 SECOND GRACE PERIOD 0 SECONDS ON a.k = b.k",
                "TABLE out AS SELECT k, COUNT(*) FROM a WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k EMIT FINAL"
            })
    void aRowDoesNotTakeTheHeadersOfTheRecordThatReleasedIt(String query) {
        OfflinePlanner planner = new OfflinePlanner(Map.of());
        planner.parse("""
                CREATE STREAM a (k STRING KEY, x INT) WITH (kafka_topic='a', partitions=1, value_format='JSON');
                CREATE STREAM b (k STRING KEY, y INT) WITH (kafka_topic='b', partitions=1, value_format='JSON');
                CREATE %s;
                """.formatted(query)).forEach(planner::plan);
        TestHost host = new TestHost();
        host.deploy("q", planner.catalog().queries().get(0).plan());

        host.write("a", message(0, "early"));
        host.write("a", message(60_000, "late"));

        assertThat(host.read("OUT"))
                .singleElement()
                .extracting(TestHost.Message::headers)
                .isEqualTo(List.of());
    }

    private static TestHost.Message message(long timeMillis, String key) {
        return new TestHost.Message(
                timeMillis, key.getBytes(UTF_8), "{}".getBytes(UTF_8), List.of(new Header(key, null)));
    }
}
