package io.millrace.system.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadReader;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.script.OfflinePlanner;
import io.millrace.server.row.Matching;
import io.millrace.server.row.RowParser;
import io.millrace.sql.error.SqlException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Any payload is read or found unreadable, alike whether its columns are wanted or not. The first byte chooses the
 * decoder: a digit for one of {@link #FORMATS}, and any other for the rows of {@code /inserts-stream}.
 */
final class RecordTarget implements Consumer<byte[]> {
    private static final List<String> FORMATS =
            List.of("JSON", "JSON_SR", "AVRO", "PROTOBUF", "PROTOBUF_NOSR", "DELIMITED", "DEBEZIUM_JSON");
    private static final String SIMPLE =
            "b BOOLEAN, i INT, n BIGINT, f DOUBLE, d DECIMAL(8, 3), s STRING, y BYTES, a DATE, c TIME, t TIMESTAMP";
    private static final String NESTED =
            ", l ARRAY<INT>, m MAP<STRING, DOUBLE>, p STRUCT<x STRING, q ARRAY<STRUCT<z INT>>>";
    private static final byte[] ROW = """
            {"k": 1, "b": true, "i": -7, "n": 12345678901, "f": 1.5e3, "d": 12.125, "s": "é\\"\\n,", "y": "AQI=",
             "a": "2024-02-29", "c": "01:02:03", "t": "2024-02-29T01:02:03.004",
             "l": [1, 2], "m": {"e": 2.5}, "p": {"x": "", "q": [{"z": 1}]}}""".getBytes(UTF_8);

    private record Decoder(Source source, List<Column> columns, PayloadReader all, PayloadReader none) {}

    private final List<Decoder> decoders = new ArrayList<>();
    private final RowParser inserts;

    RecordTarget() {
        OfflinePlanner planner = new OfflinePlanner(Map.of());
        for (String format : FORMATS) {
            planner.parse(("CREATE TABLE t_%1$s (k INT PRIMARY KEY, %2$s) WITH (kafka_topic='%1$s', partitions=1,"
                                    + " key_format='JSON', value_format='%1$s');")
                            .formatted(format, format.equals("DELIMITED") ? SIMPLE : SIMPLE + NESTED))
                    .forEach(planner::plan);
            Source source = planner.catalog().source("T_" + format).orElseThrow();
            List<Column> columns = source.layout().valueColumns();
            int[] all = IntStream.range(0, columns.size()).toArray();
            int[] none = Arrays.stream(all).map(column -> Formats.UNWANTED).toArray();
            decoders.add(new Decoder(
                    source,
                    columns,
                    Formats.reader(source.valueFormat(), columns, all),
                    Formats.reader(source.valueFormat(), columns, none)));
        }
        inserts = new RowParser(decoders.get(0).source(), Matching.SQL);
    }

    /** An input for each format that can be written. */
    List<byte[]> samples() {
        List<byte[]> samples = new ArrayList<>();
        for (int format = 0; format < FORMATS.indexOf("DEBEZIUM_JSON"); format++) {
            Source source = decoders.get(format).source();
            try {
                byte[] value = new RowEncoder(source.layout())
                        .encode(new RowParser(source, Matching.SQL).parse(ROW, 0, ROW.length), 0)
                        .value();
                samples.add(new ByteWriter()
                        .writeByte('0' + format)
                        .write(Objects.requireNonNull(value))
                        .toArray());
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }
        return samples;
    }

    @Override
    public void accept(byte[] input) {
        int format = input.length == 0 ? -1 : input[0] - '0';
        if (format >= 0 && format < decoders.size()) {
            Decoder decoder = decoders.get(format);
            if (isReadable(decoder.all(), decoder.columns(), input) != isReadable(decoder.none(), List.of(), input)) {
                throw new AssertionError("whether it is readable depends on the columns that are wanted");
            }
        } else if (input.length > 0) {
            try {
                new RowEncoder(decoders.get(0).source().layout()).encode(inserts.parse(input, 1, input.length - 1), 0);
            } catch (JsonProcessingException | SqlException refusal) {
                // As it should be for most inputs.
            }
        }
    }

    private static boolean isReadable(PayloadReader reader, List<Column> columns, byte[] input) {
        Row row = new Row(columns.size());
        try {
            reader.read(input, 1, input.length - 1, row);
        } catch (FormatException unreadable) {
            return false;
        }
        for (int column = 0; column < columns.size() && !row.isTombstone(); column++) {
            row.get(column, columns.get(column).type()); // Throws if the value is not one of its type.
        }
        return true;
    }
}
