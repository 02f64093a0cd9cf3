package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import io.millrace.extension.Struct;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.AvroShapes;
import io.millrace.planner.schema.Inference;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Schemas that Millrace would not have made, with payloads from the formats' own libraries. */
class ForeignSchemasTest {
    private static final byte[] PREFIX = {0, 0, 0, 0, 7};

    private static SchemaText avro(String fieldType) {
        return new SchemaText(
                Language.AVRO,
                "{'type':'record','name':'R','fields':[{'name':'a','type':%s}]}"
                        .formatted(fieldType)
                        .replace('\'', '"'),
                List.of());
    }

    private static SchemaText proto(String text) {
        return new SchemaText(
                Language.PROTOBUF, text.startsWith("syntax") ? text : "syntax = \"proto3\"; " + text, List.of());
    }

    private static List<Column> inferred(SchemaText schema) {
        return ((StructType) Inference.typeOf(schema.shape(null), false).orElseThrow()).fields();
    }

    private static FormatSpec format(SchemaText schema) {
        return new FormatSpec(
                schema.language() == Language.JSON
                        ? "JSON_SR"
                        : schema.language().name(),
                true,
                Map.of(),
                new Registered(7, schema));
    }

    private static Side side(SchemaText schema) {
        return new Side(format(schema), inferred(schema));
    }

    private static byte[] framed(byte[] data) {
        return new ByteWriter().write(PREFIX).write(data).toArray();
    }

    private static byte[] framed(String hex) {
        return framed(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    private static byte[] datum(SchemaText text, String json) throws IOException {
        Schema schema = AvroShapes.parse(text);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Object datum = new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
        new GenericDatumWriter<>(schema).write(datum, EncoderFactory.get().directBinaryEncoder(out, null));
        return framed(out.toByteArray());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            'float'                                               | 1.5                | DOUBLE | 1.5
            ['int','null']                                        | {'int':-4}         | INTEGER | -4
            ['int','null']                                        | null               | INTEGER | null
            ['long']                                              | {'long':4}         | BIGINT | 4
            {'type':'enum','name':'E','symbols':['X','Y']}        | 'Y'                | STRING | Y
            {'type':'map','values':['null','long']}               | {'k':{'long':2}}   | MAP<STRING, BIGINT> | {k=2}
            {'type':'long','logicalType':'timestamp-micros'}      | 1500               | BIGINT | 1500
            {'type':'string','logicalType':'uuid'}                | 'u'                | STRING | u
            ['null','int','string']                               | {'string':'s'}     | STRUCT<`INT` INTEGER, `STRING` STRING> | Struct{STRING=s}
            ['null','int','string']                               | null               | STRUCT<`INT` INTEGER, `STRING` STRING> | null
            {'type':'fixed','name':'F','size':3,'logicalType':'decimal','precision':5,'scale':2} | 'ÿÿþ' | DECIMAL(5, 2) | -0.02
            """)
    void avroIsInferredReadAndWrittenBack(String type, String datum, String column, String value) throws IOException {
        SchemaText schema = avro(type);
        byte[] payload = datum(schema, "{'a':" + datum + "}");
        Side side = side(schema);

        assertThat(inferred(schema).get(0).type()).hasToString(column);
        assertThat(side.read(payload)).hasToString("[" + value + "]");
        assertThat(side.rewrite()).isEqualTo(payload);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            'int'                                             | 4            | BIGINT    | [4]
            'long'                                            | 4            | INTEGER   | [4]
            'long'                                            | 4000000000   | INTEGER   | field a: the number is out of range for INTEGER
            'boolean'                                         | true         | STRING    | [true]
            'float'                                           | 0.1          | STRING    | [0.1]
            ['int','string']                                  | {'int':3}    | STRING    | [3]
            {'type':'long','logicalType':'timestamp-micros'}  | -1500        | TIMESTAMP | [1969-12-31T23:59:59.998Z]
            {'type':'int','logicalType':'date'}               | 1            | TIMESTAMP | field a: expected TIMESTAMP but the schema has DATE
            ['null','string']                                 | null         | INTEGER   | [null]
            ['null','string']                                 | {'string':'3'} | INTEGER | field a: expected INTEGER but the schema has string
            """)
    void avroIsConvertedToTheDeclaredType(String type, String datum, SqlType.Kind column, String expected)
            throws IOException {
        Row row = new Row(1);
        SqlType declared = new SqlType.Simple(column);
        byte[] payload = datum(avro(type), "{'a':" + datum + "}");
        String outcome;
        try {
            Formats.reader(format(avro(type)), List.of(new Column("A", declared)), new int[] {0})
                    .read(payload, 0, payload.length, row);
            outcome = "[" + row.get(0, declared) + "]";
        } catch (FormatException e) {
            outcome = e.getMessage();
        }
        assertThat(outcome).isEqualTo(expected);
    }

    @Test
    void avroBlocksMayGiveTheirSize() {
        assertThat(side(avro("{'type':'array','items':'int'}")).read(framed("03 04 02 04 02 06 00")))
                .containsExactly(List.of(1, 2, 3));
    }

    @Test
    void aFewBytesCannotAskForEndlessWork() {
        for (String items : List.of("'null'", "{'type':'record','name':'Empty','fields':[]}")) {
            SchemaText schema = avro("{'type':'array','items':" + items + "}");
            PayloadReader reader =
                    Formats.reader(format(schema), List.of(new Column("B", SqlType.BIGINT)), new int[] {0});
            byte[] payload = framed("feffffffffffffff7f");
            assertThatThrownBy(() -> reader.read(payload, 0, payload.length, new Row(1)))
                    .hasMessageContaining("more items than its size allows");
        }
    }

    @Test
    void aRecordWithinItselfIsLeftOutAndBounded() {
        SchemaText list = avro("['null','R']},{'name':'n','type':'int'");

        assertThat(side(list).read(framed("02 02 00 02 04 06"))).containsExactly(3);
        assertThatThrownBy(() -> side(list).read(framed("02".repeat(100_000))))
                .hasMessageContaining("levels of nesting");
    }

    @Test
    void eachRecordIsReadByTheSchemaThatItCites() throws IOException {
        SchemaText later = avro("'string'},{'name':'B','type':'int'");
        UUID guid = UUID.randomUUID();
        Map<String, SchemaText> registry = Map.of("8", later, guid.toString(), later, "9", proto("message M {}"));
        PayloadReader reader = Formats.reader(
                format(avro("'int'")),
                List.of(new Column("A", SqlType.STRING), new Column("B", SqlType.BIGINT)),
                new int[] {0, 1},
                registry::get);
        Row row = new Row(2);
        byte[] evolved = datum(later, "{'a':'x','B':5}");
        evolved[4] = 8;

        reader.read(evolved, 0, evolved.length, row);
        assertThat(row.get(1, SqlType.BIGINT)).isEqualTo(5L);
        reader.read(framed("06"), 0, 6, row);
        assertThat(Arrays.asList(row.get(0, SqlType.STRING), row.get(1, SqlType.BIGINT)))
                .containsExactly("3", null);
        byte[] header = new ByteWriter()
                .writeByte(1)
                .writeLong(guid.getMostSignificantBits())
                .writeLong(guid.getLeastSignificantBits())
                .toArray();
        reader.readCited(header, evolved, 5, evolved.length - 5, row);
        assertThat(row.get(0, SqlType.STRING)).isEqualTo("x");
        evolved[4] = 9;
        assertThatThrownBy(() -> reader.read(evolved, 0, evolved.length, row))
                .hasMessage("its schema 9 cannot be used: it is PROTOBUF, not AVRO");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            message M { sint32 a = 1; sfixed32 b = 2; int32 c = 3; }       | a: -1 b: -2 c: -3        | [-1, -2, -3]
            message M { uint32 a = 1; fixed32 b = 2; sint64 c = 3000; }    | a: 4294967295 b: 4294967294 c: -9 | [4294967295, 4294967294, -9]
            message M { enum E { X = 0; Y = 4; } E a = 1; E b = 2; float c = 3; } | b: Y c: 0.5      | [X, Y, 0.5]
            message M { map<string, int64> a = 1; repeated string b = 2; } | a { key: "k" value: 2 }  | [{k=2}, []]
            message M { int32 n = 1; oneof pay { string card = 2; M.Cash cash = 3; } message Cash { int32 c = 1; } } | cash { } | [Struct{CASH=Struct{C=0}}, 0]
            message M { oneof pay { string card = 2; int32 cash = 3; } }   | cash: 0                  | [Struct{CASH=0}]
            message M { optional int32 a = 1; optional int32 b = 2; }      | b: 0                     | [null, 0]
            message M { M next = 1; int32 n = 2; }                         | n: 1                     | [1]
            syntax = "proto2"; message M { required int32 a = 1; repeated int32 b = 2; optional string c = 3; } | a: 0 b: 1 b: 2 | [0, [1, 2], null]
            """)
    void protobufIsInferredReadAndWrittenBack(String text, String message, String values) throws IOException {
        SchemaText schema = proto(text);
        DynamicMessage.Builder builder = DynamicMessage.newBuilder(ProtoFiles.message(ProtoFiles.parse(schema), null));
        TextFormat.merge(message, builder);
        byte[] payload = framed(new ByteWriter()
                .writeByte(0)
                .write(builder.build().toByteArray())
                .toArray());
        Side side = side(schema);

        assertThat(side.read(payload)).hasToString(values);
        assertThat(side.rewrite()).isEqualTo(payload);
    }

    @Test
    void protobufFieldsMayComeInPiecesAndAmongUnknownOnes() {
        Side side = side(proto("message M { message P { int32 x = 1; int32 y = 2; } P p = 1; repeated int32 r = 2; }"));

        // p.x, r packed, an unknown group, p.y, r unpacked
        assertThat(side.read(framed("00 0a020801 12020102 4b08014c 0a021002 1003")))
                .hasToString("[Struct{X=1,Y=2}, [1, 2, 3]]");
    }

    @Test
    void protobufIndexesChooseTheMessage() {
        SchemaText file = proto(
                "message A { int32 n = 1; } message B { map<string, string> m = 1; message C { sint32 n = 2; } }");
        FormatSpec format =
                new FormatSpec("PROTOBUF", true, Map.of(FormatSpec.FULL_NAME, "B.C"), new Registered(7, file));
        Side side = new Side(format, List.of(new Column("N", SqlType.INTEGER)));

        assertThat(side.write(List.of(-1))).isEqualTo(framed("04 02 00 1001"));
        assertThat(side.read(framed("04 02 00 1001"))).containsExactly(-1);
        assertThat(side.read(framed("00 0805"))).containsExactly(5);
        assertThatThrownBy(() -> side.read(framed("02 04"))).hasMessage("its schema has no message at index 2");
    }

    @Test
    void jsonSchemaUnionsMapsAndDefaults() {
        SchemaText schema = new SchemaText(Language.JSON, """
                {"type":"object","required":["id"],"definitions":{"n":{"type":"integer"}},"properties":{
                 "id":{"$ref":"#/definitions/n"},"note":{"type":"string"},"unit":{"type":"string","default":"kg"},
                 "tags":{"type":"object","connect.type":"map","additionalProperties":{"type":"boolean"}},
                 "v":{"oneOf":[{"type":"string"},{"type":"integer"},{"type":"number"}]}}}""", List.of());
        Side side = side(schema);

        List<Object> row = side.read(framed("{\"v\":1.5,\"id\":1,\"tags\":{\"a\":true}}".getBytes(UTF_8)));

        assertThat(((Struct) row.get(4)).get(2)).isEqualTo(1.5);
        assertThat(side.rewrite())
                .isEqualTo(framed("{\"id\":1,\"unit\":\"kg\",\"tags\":{\"a\":true},\"v\":1.5}".getBytes(UTF_8)));
        assertThatThrownBy(() -> side.write(Collections.nCopies(5, null)))
                .hasMessage("field id: the schema needs a value, and has no default");
    }
}
