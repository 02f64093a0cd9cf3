package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sql.SqlSplitter.Ending;
import io.millrace.sql.SqlSplitter.Piece;
import io.millrace.sql.SqlSplitter.Split;
import io.millrace.sql.error.Span;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlSplitterTest {
    @Test
    void cutsOnlyAtSemicolonsThatEndAStatement() {
        String script = "--@test: one\r\nnot ? sql ';' `;` \";\" /* ; */ -- ;\n;;\n  --@next\nb '--@no';";
        Split split = SqlSplitter.split(script);
        assertThat(split.statements())
                .map(Piece::text)
                .containsExactly("not ? sql ';' `;` \";\" /* ; */ -- ;\n;", "b '--@no';");
        assertThat(split.directives()).map(Piece::text).containsExactly("--@test: one", "--@next");
        assertThat(split.directives().get(1).span())
                .isEqualTo(new Span(script.indexOf("--@next"), script.indexOf("\nb '"), 4, 3));
        assertThat(split.ending()).isEqualTo(Ending.COMPLETE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            a; -- b'   # COMPLETE       # a;
            a; b -- c  # IN_STATEMENT   # b
            a; b 'c''; # IN_STRING      # b 'c'';
            a; "b;     # IN_QUOTED_NAME # "b;
            a; /*/ b;  # IN_COMMENT     # /*/ b;
            """)
    void saysWhereTheTextStopsAndKeepsTheRest(String script, Ending ending, String last) {
        Split split = SqlSplitter.split(script);
        assertThat(split.ending()).isEqualTo(ending);
        assertThat(split.statements()).map(Piece::text).endsWith(last);
    }

    @Test
    void nothingIsComplete() {
        assertThat(SqlSplitter.split("")).isEqualTo(new Split(List.of(), List.of(), Ending.COMPLETE));
    }
}
