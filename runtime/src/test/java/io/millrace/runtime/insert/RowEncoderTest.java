package io.millrace.runtime.insert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.Action;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.SqlParser;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RowEncoderTest {
    private static final long NOW = 1_000;

    private static Action plan(String sql, Catalog catalog) {
        return Planner.plan(
                SqlParser.parse(sql).get(0).statement(), catalog, topic -> Optional.empty(), Settings.DEFAULTS);
    }

    private static EncodedRow encode(String insert) {
        Action create = plan(
                "CREATE STREAM s (v STRING, k INT KEY) WITH (kafka_topic='s', partitions=1, value_format='JSON');",
                Catalog.EMPTY);
        Catalog catalog = Catalog.EMPTY.apply(((Action.ChangeCatalog) create).changes());
        return RowEncoder.encode((Action.InsertRow) plan(insert, catalog), NOW);
    }

    @Test
    void writesKeyAndValueInTheirFormats() {
        EncodedRow row = encode("INSERT INTO s (v, k, ROWTIME) VALUES ('a' + 'b', 258, 7);");

        assertThat(row.key()).containsExactly(0, 0, 1, 2);
        assertThat(row.value()).asString(UTF_8).isEqualTo("{\"V\":\"ab\"}");
        assertThat(row.timestampMillis()).isEqualTo(7);
    }

    @Test
    void aRowOfNullsIsNoTombstone() {
        EncodedRow row = encode("INSERT INTO s (v) VALUES (NULL);");

        assertThat(row.key()).isNull();
        assertThat(row.value()).asString(UTF_8).isEqualTo("{\"V\":null}");
        assertThat(row.timestampMillis()).isEqualTo(NOW);
    }

    @Test
    void refusesATimeThatKafkaCannotStore() {
        assertThatThrownBy(() -> encode("INSERT INTO s (k, ROWTIME) VALUES (1, -5);"))
                .hasMessageContaining("ROWTIME");
    }
}
