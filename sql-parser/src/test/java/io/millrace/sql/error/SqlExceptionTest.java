package io.millrace.sql.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SqlExceptionTest {
    private static SqlException at(int start, int end, int line, int column) {
        return SqlException.at(new Span(start, end, line, column), ErrorCode.COLUMN_NOT_FOUND)
                .because("no column %s", "AMONT");
    }

    @Test
    void showsTheLineWithCaretsAndTheHint() {
        SqlException error = at(20, 25, 2, 8).suggest("AMONT", List.of("ID", "AMOUNT"));
        assertThat(error.render("SHOW TYPES;\r\nSELECT amont FROM orders;\r\n")).isEqualTo("""
                COLUMN_NOT_FOUND at 2:8: no column AMONT
                  SELECT amont FROM orders;
                         ^^^^^
                Hint: Did you mean AMOUNT?""");
    }

    @Test
    void cutsALongLineAroundTheError() {
        assertThat(at(500, 501, 1, 501)
                        .render("a".repeat(500) + "X" + "b".repeat(500))
                        .lines()
                        .skip(1))
                .containsExactly("  ..." + "a".repeat(40) + "X" + "b".repeat(59) + "...", " ".repeat(45) + "^");
    }

    @Test
    void keepsControlCharactersOffTheTerminal() {
        SqlException error =
                SqlException.at(new Span(2, 3, 1, 3), ErrorCode.INVALID_NAME).because("bad %s", "a\n\033[2J");
        assertThat(error.render("\t\033x")).isEqualTo("INVALID_NAME at 1:3: bad a \uFFFD[2J\n   \uFFFDx\n    ^");
    }

    @Test
    void anErrorWithoutAPlaceCanBeGivenOneOnce() {
        SqlException error = SqlException.of(ErrorCode.UNAVAILABLE).because("no broker");
        Span first = new Span(0, 1, 1, 1);
        assertThat(error.render("SHOW TYPES;")).isEqualTo("UNAVAILABLE: no broker");
        assertThat(error.orAt(first).orAt(new Span(2, 3, 1, 3)).span()).isEqualTo(first);
    }

    @Test
    void suggestsOnlyWhatIsClose() {
        assertThat(Suggestions.closest("ordres", List.of("BORDERS", "ORDERS"))).contains("ORDERS");
        assertThat(Suggestions.closest("ID", List.of("id"))).contains("id");
        assertThat(Suggestions.closest("A", List.of("B"))).isEmpty();
        assertThat(Suggestions.closest("PRICE", List.of("PLACES"))).isEmpty();
    }
}
