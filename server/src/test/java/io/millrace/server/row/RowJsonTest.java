package io.millrace.server.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.planner.Action;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.SqlException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows go in through the parser and come out through the printer. */
class RowJsonTest {
    private static String roundTrip(String declaration, Matching matching, String json) throws IOException {
        String sql = "CREATE " + declaration + " WITH (kafka_topic='t', partitions=1, value_format='JSON');";
        Action create = Planner.plan(
                SqlParser.parse(sql).get(0).statement(), Catalog.EMPTY, topic -> Optional.empty(), Settings.DEFAULTS);
        Source source = Catalog.EMPTY
                .apply(((Action.ChangeCatalog) create).changes())
                .sources()
                .get(0);
        byte[] line = (" " + json + "}").getBytes(UTF_8);
        Object[] values = new RowParser(source, matching).parse(line, 1, line.length - 2);
        List<SqlType> types = source.columns().stream().map(SourceColumn::type).toList();
        Row row = new Row(values.length);
        for (int column = 0; column < values.length; column++) {
            row.set(column, types.get(column), values[column]);
        }
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (JsonGenerator out = JsonText.generator(printed)) {
            new RowPrinter(types, out).print(row);
        }
        return printed.toString(UTF_8);
    }

    private static String value(Matching matching, String type, String json) throws IOException {
        return roundTrip("STREAM s (v " + type + ")", matching, "{\"v\":" + json + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SQL  | INT                      | 3.0                          | 3
            SQL  | DOUBLE                   | 2                            | 2.0
            SQL  | DOUBLE                   | "-Infinity"                  | "-Infinity"
            SQL  | DECIMAL(4, 2)            | 99.994                       | 99.99
            SQL  | DECIMAL(2, 2)            | 0.005                        | 0.01
            SQL  | DECIMAL(12, 10)          | 1e-999999999                 | 0.0000000000
            SQL  | TIME                     | "14:05:00.9"                 | "14:05"
            SQL  | TIMESTAMP                | "2025-03-09T14:05:00+01:00"  | "2025-03-09T13:05:00.000"
            SQL  | ARRAY<DECIMAL(4, 2)>     | [12.5]                       | [12.50]
            SQL  | STRUCT<a DECIMAL(4, 2)>  | {"a":12.5}                   | {"A":12.5}
            SQL  | STRUCT<a ARRAY<TIME>>    | {"A":["00:00:01.5"]}         | {"A":[1500]}
            JSON | INT                      | " 42 "                       | 42
            JSON | INT                      | ""                           | null
            JSON | STRING                   | ""                           | ""
            JSON | STRING                   | 1.50                         | "1.50"
            JSON | STRING                   | {"a": 1}                     | "{\\"a\\":1}"
            JSON | BOOLEAN                  | "TRUE"                       | true
            JSON | DATE                     | 2                            | "1970-01-03"
            JSON | TIMESTAMP                | "1709633730500"              | "2024-03-05T10:15:30.500"
            JSON | TIMESTAMP                | "2025-03-09 14:05:00"        | "2025-03-09T14:05:00.000"
            JSON | MAP<STRING, ARRAY<INT>>  | "{\\"k\\": [1, \\"2\\"]}"    | {"k":[1,2]}
            """)
    void converts(Matching matching, String type, String json, String printed) throws IOException {
        assertThat(value(matching, type, json)).isEqualTo("[" + printed + "]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SQL  | INT           | "1"
            SQL  | INT           | 2147483648
            SQL  | BIGINT        | 1.5
            SQL  | BIGINT        | 1e999999999
            SQL  | BIGINT        | 1e-999999999
            SQL  | DOUBLE        | 1e999
            SQL  | DECIMAL(4, 2) | 99.995
            SQL  | DECIMAL(4, 2) | "1e999999999"
            SQL  | STRING        | 1
            SQL  | BOOLEAN       | "true"
            SQL  | BYTES         | "not base64"
            SQL  | DATE          | 2
            SQL  | ARRAY<INT>    | "[1]"
            JSON | BOOLEAN       | "perhaps"
            JSON | DOUBLE        | "1d"
            JSON | TIME          | 86400000
            JSON | DATE          | "March"
            JSON | ARRAY<INT>    | "[1"
            """)
    void refusesWhatWouldLoseOrInventData(Matching matching, String type, String json) {
        assertThatThrownBy(() -> value(matching, type, json))
                .isInstanceOf(SqlException.class)
                .hasMessageStartingWith("V is of type");
    }

    @Test
    void matchesNames() throws IOException {
        String columns = "STREAM s (a INT, `b` INT, c INT)";

        assertThat(roundTrip(columns, Matching.SQL, "{\"a\":1,\"b\":0,\"`b`\":2,\"extra\":0}"))
                .isEqualTo("[1,2,null]");
        assertThat(roundTrip(columns, Matching.JSON, "{\"A\":1,\"a\":0,\"b\":2,\"c\":3,\"extra\":0}"))
                .isEqualTo("[1,2,3]");
    }

    @Test
    void onlyALoadedStreamMayLackItsKey() throws IOException {
        String stream = "STREAM s (k INT KEY, v INT)";

        assertThat(roundTrip(stream, Matching.JSON, "{}")).isEqualTo("[null,null]");
        assertThatThrownBy(() -> roundTrip(stream, Matching.SQL, "{}")).hasMessageContaining("key column K");
        assertThatThrownBy(() -> roundTrip("TABLE t (k INT PRIMARY KEY, v INT)", Matching.JSON, "{\"k\":null}"))
                .hasMessageContaining("key column K");
    }

    @ParameterizedTest
    @CsvSource({"DATE,45356", "DATE,20240305", "TIMESTAMP,2024", "TIMESTAMP,1709633730", "TIMESTAMP,20240305101530"})
    void refusesACellOfDigitsThatCouldMeanSeveralTimes(String type, String digits) {
        assertThatThrownBy(() -> value(Matching.JSON, type, '"' + digits + '"'))
                .hasMessageContaining("could mean several");
    }
}
