package io.millrace.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sql.Expectation;
import io.millrace.sql.SqlParser;
import org.junit.jupiter.api.Test;

class HelpPagesTest {
    @Test
    void coversEveryStatement() {
        assertThat(Expectation.after("").keywords())
                .contains("CREATE")
                .allMatch(word -> Help.on(word).isPresent());
        assertThat(Help.on("create or replace view").orElseThrow())
                .contains("VIEW")
                .doesNotContain("STREAM");
        assertThat(Help.on("create").orElseThrow()).contains("CREATE STREAM", "CREATE FUNCTION");
        assertThat(Help.on("nonsense")).isEmpty();
    }

    @Test
    void everyExampleParses() {
        assertThat(Help.pages().filter(page -> page.contains("Example:")))
                .hasSizeGreaterThan(20)
                .allSatisfy(page -> assertThat(SqlParser.parse(page.split("Example:", 2)[1]))
                        .isNotEmpty());
    }
}
