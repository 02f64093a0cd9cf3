package io.millrace.cli.display;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.client.Json;
import io.millrace.client.QueryResult.Row;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableWriterTest {
    private final StringWriter text = new StringWriter();

    @Test
    void alignsWideCharactersAndNumbers() throws IOException {
        TableWriter table = table(0);
        table.write(row("[\"日本語\", 7]"));
        table.write(row("[\"a\\nb\", 12.50]"));
        table.finish();
        assertThat(text).hasToString("""
                 NAME   | N
                --------+-------
                 日本語 |     7
                 a\\nb   | 12.50
                """);
    }

    @Test
    void wrapsTheWidestColumnToFitTheScreen() throws IOException {
        TableWriter table = table(16);
        table.write(row("[\"one two 日本語日本語\", 1]"));
        table.finish();
        assertThat(text).hasToString("""
                 NAME       | N
                ------------+---
                 one two    | 1
                 日本語日本 |
                 語         |
                """);
    }

    @Test
    void repeatsTheHeaderOnlyWhenAColumnMustGrow() throws IOException {
        TableWriter table = table(0);
        for (String number : List.of("1", "20000", "300000")) {
            table.write(row("[null, " + number + "]"));
            table.flush();
        }
        table.finish();
        assertThat(text).hasToString("""
                 NAME     | N
                ----------+-------
                 NULL     |     1
                 NULL     | 20000

                 NAME     | N
                ----------+------------
                 NULL     |     300000
                """);
    }

    @Test
    void expandsWhatCannotFit() throws IOException {
        TableWriter table = table(18);
        table.write(row("[\"日本語日本語日本語\", \"one two three four\"]"));
        table.finish();
        assertThat(text).hasToString("""
                -[ ROW 1 ]--------
                NAME | 日本語日本
                     | 語日本語
                N    | one two
                     | three four
                """);
    }

    @Test
    void cutsInsteadOfWrappingWithoutSplittingACharacter() throws IOException {
        Look look = new Look(Look.Expanded.OFF, false, 6);
        TableWriter table = new TableWriter(List.of("NAME", "N"), new PrintWriter(text), 80, look);
        table.write(row("[\"日本語日本語\", \"abcdefg\"]"));
        table.finish();
        assertThat(text.toString()).endsWith(" 日本…  | abcde…\n");
    }

    private TableWriter table(int screenWidth) {
        return new TableWriter(List.of("NAME", "N"), new PrintWriter(text), screenWidth, Look.USUAL);
    }

    private static Row row(String json) throws IOException {
        return new Row(Json.parse(json).valueStream().toList(), false);
    }
}
