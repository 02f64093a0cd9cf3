package io.millrace.bench.race;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.bench.nexmark.Nexmark;
import io.millrace.bench.nexmark.NexmarkSql;
import org.junit.jupiter.api.Test;

class FlinkQueryTest {
    @Test
    void onlyOneOfNexmarksQueriesIsMissing() {
        assertThat(NexmarkSql.queries())
                .map(NexmarkSql.Query::name)
                .filteredOn(name -> FlinkQuery.named(name).isEmpty())
                .containsExactly("q6");
    }

    @Test
    void theFilterKeepsTheTopDecile() {
        assertThat(FlinkQuery.named("filter").orElseThrow().select()).endsWith("price > " + Nexmark.TOP_DECILE_PRICE);
    }

    @Test
    void aSourceHasOnlyWhatTheQueryNames() {
        assertThat(FlinkQuery.named("q2").orElseThrow().columnsOf("bid")).isEqualTo("`auction` BIGINT, `price` BIGINT");
        assertThat(FlinkQuery.named("window").orElseThrow().columnsOf("bid"))
                .startsWith("`auction` BIGINT, `price` BIGINT, `dateTime` BIGINT, ts AS ")
                .contains("WATERMARK FOR ts");
    }
}
