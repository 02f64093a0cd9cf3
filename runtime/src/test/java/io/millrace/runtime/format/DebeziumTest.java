package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.script.OfflinePlanner;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumTest {
    private static final String KEY = """
{"type":"record","name":"Key","fields":[{"name":"id","type":"int"}]}""";
    private static final String ENVELOPE = """
{"type":"record","name":"Envelope","fields":[
  {"name":"before","type":["null",{"type":"record","name":"Value","fields":[
    {"name":"id","type":"int"},
    {"name":"total","type":{"type":"bytes","logicalType":"decimal","precision":8,"scale":2}},
    {"name":"ratio","type":["null",{"type":"record","name":"io.debezium.data.VariableScaleDecimal",
      "fields":[{"name":"scale","type":"int"},{"name":"value","type":"bytes"}]}]},
    {"name":"born","type":{"type":"int","connect.name":"io.debezium.time.Date"}},
    {"name":"placed","type":{"type":"long","connect.name":"io.debezium.time.MicroTimestamp"}},
    {"name":"seen","type":{"type":"string","connect.name":"io.debezium.time.ZonedTimestamp"}}]}]},
  {"name":"after","type":["null","Value"]},
  {"name":"source","type":{"type":"record","name":"Source","fields":[{"name":"db","type":"string"}]}},
  {"name":"op","type":"string"}]}""";
    private static final String ROW = """
{"Value":{"id":1,"total":"\\u0004\\u00d2","ratio":{"io.debezium.data.VariableScaleDecimal":{"scale":3,"value":"\\u007d"}},
  "born":1,"placed":-1,"seen":"1970-01-01T02:00:01+02:00"}}""";

    private final OfflinePlanner planner = new OfflinePlanner(Map.of());
    private List<Column> columns = List.of();

    private PayloadReader declare(String definitions, String properties) {
        planner.plan(planner.parse(
                        "CREATE TABLE t " + definitions + " WITH (kafka_topic='t', partitions=1, " + properties + ");")
                .get(0));
        Source table = planner.catalog().source("T").orElseThrow();
        columns = table.layout().valueColumns();
        return Formats.reader(
                table.valueFormat(),
                columns,
                IntStream.range(0, columns.size()).toArray(),
                planner.registry().writerSchemas());
    }

    /** Times are given as the numbers that a row holds. */
    private String read(PayloadReader reader, byte[] payload) {
        Row row = new Row(columns.size());
        reader.read(payload, 0, payload.length, row);
        return row.isTombstone()
                ? "deleted"
                : IntStream.range(0, columns.size())
                        .mapToObj(at -> row.isNull(at)
                                        || !Row.heldAsLong(columns.get(at).type())
                                        || columns.get(at).type().equals(SqlType.DOUBLE)
                                ? row.get(at, columns.get(at).type())
                                : (Object) row.getLong(at))
                        .map(String::valueOf)
                        .collect(Collectors.joining(" "));
    }

    private static byte[] event(String schema, String value) {
        String payload = "{\"before\":null,\"after\":{\"v\":" + value + "},\"op\":\"c\"}";
        return (schema == null ? payload : """
{"schema":{"type":"struct","fields":[{"type":"struct","field":"after","fields":[{"field":"v",%s}]}]},"payload":%s}""".formatted(schema, payload)).getBytes(UTF_8);
    }

    /** An expectation that starts with ! is part of the refusal. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
DECIMAL(6,3) | | "type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"} | "BNI=" | 12.340
DECIMAL(6,1) | | "type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"} | "BNI=" | !field V
DOUBLE       | | "type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"} | "BNI=" | 12.34
DECIMAL(6,2) | | "type":"string"                                   | "1234"           | 1234.00
TIMESTAMP    | | "type":"int64","name":"io.debezium.time.NanoTimestamp" | -1           | -1
TIMESTAMP    | | "type":"int64","name":"io.debezium.time.Timestamp" | 5               | 5
TIME         | | "type":"int64","name":"io.debezium.time.MicroTime" | 60000000        | 60000
TIME         | | "type":"string","name":"io.debezium.time.ZonedTime" | "00:00:01.5Z"  | 1500
BIGINT       | | "type":"int64","name":"io.debezium.time.MicroTime" | 60000000        | 60000000
DATE         | | "type":"int64","name":"io.debezium.time.Timestamp" | 5               | !expected DATE
DECIMAL(6,3) | | | "BNI="                          | 1.234
DECIMAL(6,3) | | | {"scale":1,"value":"BNI="}      | 123.400
DECIMAL(6,3) | | | {"scale":2000000000,"value":""} | !scale
DECIMAL(6,2) | | | "12.5"                          | 12.50
DECIMAL(6,2) | | | 1234                            | 1234.00
DECIMAL(9,2) | | | "1234"                          | !DECIMAL_HANDLING_MODE
DECIMAL(9,2) | decimal_handling_mode='string'  | | "1234" | 1234.00
DECIMAL(9,2) | decimal_handling_mode='precise' | | "1234" | -26588.24
TIMESTAMP    | | | 1709633730123                   | 1709633730123
TIMESTAMP    | | | 1709633730123456                | 1709633730123
TIMESTAMP    | | | 1709633730123456789             | 1709633730123
TIMESTAMP    | | | 157766400000000                 | !TIME_UNIT
TIMESTAMP    | time_unit='microseconds' | | 157766400000000 | 157766400000
TIME         | | | 60000000                        | !TIME_UNIT
TIME         | | | 34200250000                     | 34200250
DATE         | | | "1970-01-03Z"                   | 2
ARRAY<DECIMAL(4,2)> | | | ["BNI=", null]           | [12.34, null]
""")
    void readsDecimalsAndTimes(String type, String property, String schema, String value, String expected) {
        PayloadReader reader = declare(
                "(id INT PRIMARY KEY, v " + type + ")",
                "format='DEBEZIUM_JSON'" + (property == null ? "" : ", " + property));
        for (int again = 0; again < 2; again++) {
            if (expected.startsWith("!")) {
                assertThatThrownBy(() -> read(reader, event(schema, value)))
                        .isInstanceOf(FormatException.class)
                        .hasMessageContaining(expected.substring(1));
            } else {
                assertThat(read(reader, event(schema, value))).isEqualTo(expected);
            }
        }
    }

    @Test
    void eachRecordIsReadByItsOwnSchema() {
        PayloadReader reader = declare("(id INT PRIMARY KEY, v TIMESTAMP)", "format='DEBEZIUM_JSON'");
        for (int round = 0; round < 40; round++) {
            String name = round % 2 == 0 ? "MicroTimestamp" : "Timestamp";
            String schema =
                    "\"type\":\"int64\",\"name\":\"io.debezium.time.%s\",\"doc\":\"%d\"".formatted(name, round % 20);
            assertThat(read(reader, event(schema, "7000"))).isEqualTo(round % 2 == 0 ? "7" : "7000");
        }
    }

    private byte[] avro(String before, String after, String op) throws IOException {
        planner.registry().register("t-key", new SchemaText(Language.AVRO, KEY, List.of()));
        int id = planner.registry().register("t-value", new SchemaText(Language.AVRO, ENVELOPE, List.of()));
        Schema schema = new Schema.Parser().parse(ENVELOPE);
        String json =
                "{\"before\":%s,\"after\":%s,\"source\":{\"db\":\"x\"},\"op\":\"%s\"}".formatted(before, after, op);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(ByteBuffer.allocate(5).putInt(1, id).array());
        new GenericDatumWriter<>(schema)
                .write(
                        new GenericDatumReader<>(schema)
                                .read(null, DecoderFactory.get().jsonDecoder(schema, json)),
                        EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    @Test
    void avroGivesTheColumnsOfTheKeyAndTheRow() throws IOException {
        byte[] update = avro(ROW, ROW, "u");
        PayloadReader reader = declare("", "value_format='DEBEZIUM_AVRO'");
        assertThat(planner.catalog().source("T").orElseThrow().columns())
                .map(column -> column.name() + " " + column.type().kind())
                .containsExactly(
                        "ID INTEGER",
                        "TOTAL DECIMAL",
                        "RATIO STRING",
                        "BORN DATE",
                        "PLACED TIMESTAMP",
                        "SEEN TIMESTAMP");
        assertThat(read(reader, update)).isEqualTo("12.34 0.125 1 -1 1000");
        assertThat(read(reader, avro(ROW, "null", "d"))).isEqualTo("deleted");

        planner.plan(planner.parse("CREATE TABLE copy AS SELECT * FROM t;").get(0));
        Source copy = planner.catalog().source("COPY").orElseThrow();
        assertThat(List.of(copy.keyFormat().name(), copy.valueFormat().name())).containsOnly("AVRO");
    }

    @ParameterizedTest
    @CsvSource({"DEBEZIUM_AVRO", "DEBEZIUM_JSON"})
    void aDamagedEventIsReadOrRefused(String format) throws IOException {
        byte[] whole = format.endsWith("AVRO")
                ? avro(ROW, ROW, "u")
                : event(
                        "\"type\":\"array\",\"items\":{\"type\":\"struct\",\"name\":\"io.debezium.data.VariableScaleDecimal\"}",
                        "[{\"scale\":1,\"value\":\"BNI=\"}],\"seen\":1709633730123");
        PayloadReader reader = declare(
                "(id INT PRIMARY KEY, v ARRAY<DECIMAL(9,3)>, ratio DECIMAL(9,3), seen TIMESTAMP)",
                "format='" + format + "'");
        Random random = new Random(3);
        int refused = 0;
        for (int round = 0; round < 5_000; round++) {
            byte[] damaged =
                    Arrays.copyOf(whole, random.nextInt(10) == 0 ? 6 + random.nextInt(whole.length) : whole.length);
            damaged[5 + random.nextInt(damaged.length - 5)] =
                    random.nextBoolean() ? (byte) random.nextInt() : whole[random.nextInt(whole.length)];
            try {
                read(reader, damaged);
            } catch (FormatException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(500, 4_900);
    }
}
