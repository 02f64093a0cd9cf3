package io.millrace.runtime.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.DynamicMessage;
import io.millrace.extension.Struct;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.AvroSchemas;
import io.millrace.planner.schema.JsonSchemas;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.ProtoSchemas;
import io.millrace.planner.schema.ProtoSchemas.Nulls;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Random columns of every type, through the formats that have schemas. */
class SchemaFormatPropertiesTest {
    private record Layout(FormatSpec format, List<Column> columns, Nulls nulls) {
        static Layout any(Samples samples) {
            String name = samples.oneOf(List.of("AVRO", "JSON_SR", "PROTOBUF", "PROTOBUF_NOSR"));
            boolean protobuf = name.startsWith("PROTOBUF");
            boolean wrapped = protobuf || samples.random().nextInt(3) > 0;
            StructType record = (StructType) named(new StructType(samples.columns(2)), protobuf);
            List<Column> columns = wrapped ? record.fields() : record.fields().subList(0, 1);
            SqlType type = wrapped ? record : columns.get(0).type();
            Nulls nulls = protobuf ? samples.oneOf(List.of(Nulls.values())) : null;
            SchemaText schema = protobuf
                    ? ProtoSchemas.of(columns, "a.b.C", nulls)
                    : name.equals("AVRO") ? AvroSchemas.of(type, "a.b.C") : JsonSchemas.of(type, wrapped);
            return new Layout(new FormatSpec(name, wrapped, Map.of(), new Registered(7, schema)), columns, nulls);
        }

        /** With names that every schema allows, and for Protobuf with a struct between two lists. */
        private static SqlType named(SqlType type, boolean protobuf) {
            if (type instanceof ArrayType array) {
                SqlType element = named(array.element(), protobuf);
                boolean listed = element instanceof ArrayType || element instanceof MapType;
                return new ArrayType(
                        protobuf && listed ? new StructType(List.of(new Column("INNER", element))) : element);
            }
            if (type instanceof MapType map) {
                return new MapType(map.key(), named(map.value(), protobuf));
            }
            return type instanceof StructType struct
                    ? new StructType(struct.fields().stream()
                            .map(field ->
                                    new Column(field.name().replaceAll("\\W", "_"), named(field.type(), protobuf)))
                            .toList())
                    : type;
        }

        /** Protobuf has no NULL list or element, and by default no NULL scalar. */
        Object readBack(Object value, SqlType type, boolean element) {
            if (nulls == null) {
                return value;
            }
            if (type instanceof ArrayType array) {
                return (value == null ? List.of() : (List<?>) value)
                        .stream()
                                .map(item -> readBack(item, array.element(), true))
                                .toList();
            }
            if (type instanceof MapType map) {
                Map<Object, Object> entries = new HashMap<>();
                (value == null ? Map.of() : (Map<?, ?>) value)
                        .forEach((key, item) -> entries.put(key, readBack(item, map.value(), false)));
                return entries;
            }
            if (type instanceof StructType struct && (value != null || element)) {
                return new Struct(
                        struct.names(),
                        IntStream.range(0, struct.fields().size())
                                .mapToObj(at -> readBack(
                                        value == null ? null : ((Struct) value).get(at),
                                        struct.fields().get(at).type(),
                                        false))
                                .toArray());
            }
            boolean message = Set.of("STRUCT", "DECIMAL", "DATE", "TIME", "TIMESTAMP")
                    .contains(type.kind().name());
            if (value != null || !(element || (nulls == Nulls.ZERO && !message))) {
                return value;
            }
            return switch (type.kind()) {
                case STRING -> "";
                case DATE -> null;
                case BYTES -> ByteBuffer.allocate(0);
                case DECIMAL -> BigDecimal.valueOf(0, ((DecimalType) type).scale());
                default -> Row.box(0, type);
            };
        }

        List<Object> readBack(List<Object> row) {
            return IntStream.range(0, row.size())
                    .mapToObj(at -> readBack(row.get(at), columns.get(at).type(), false))
                    .toList();
        }
    }

    @Property(seed = "11", tries = 2500)
    void everyValueSurvivesARoundTripInBytesThatTheFormatsOwnLibraryAgreesWith(@ForAll Random random)
            throws IOException {
        Samples samples = new Samples(random);
        Layout layout = Layout.any(samples);
        Side side = new Side(layout.format(), layout.columns());
        List<Object> row = samples.row(layout.columns());

        byte[] payload = side.write(row);

        if (payload == null) {
            assertThat(row).containsExactly((Object) null);
        } else {
            assertThat(side.read(payload)).isEqualTo(layout.readBack(row));
            assertLibraryAgrees(layout.format(), payload);
        }
    }

    private static void assertLibraryAgrees(FormatSpec format, byte[] payload) throws IOException {
        byte[] prefix = HexFormat.of()
                .parseHex(
                        format.name().equals("PROTOBUF") ? "000000000700" : format.citesSchemas() ? "0000000007" : "");
        assertThat(Arrays.copyOf(payload, prefix.length)).isEqualTo(prefix);
        byte[] data = Arrays.copyOfRange(payload, prefix.length, payload.length);
        SchemaText schema = format.schema().schema();
        switch (schema.language()) {
            case JSON ->
                assertThat(new ObjectMapper().readTree(data).isMissingNode()).isFalse();
            case PROTOBUF -> {
                DynamicMessage message =
                        DynamicMessage.parseFrom(ProtoFiles.message(ProtoFiles.parse(schema), null), data);
                assertThat(message.toBuilder()
                                .setUnknownFields(com.google.protobuf.UnknownFieldSet.getDefaultInstance())
                                .build()
                                .toByteArray())
                        .isEqualTo(data);
            }
            case AVRO -> {
                Schema avro = new Schema.Parser().parse(schema.text());
                if (avro.getType() != Schema.Type.BYTES) {
                    ByteArrayOutputStream again = new ByteArrayOutputStream();
                    Object datum = new GenericDatumReader<>(avro)
                            .read(null, DecoderFactory.get().binaryDecoder(data, null));
                    new GenericDatumWriter<>(avro)
                            .write(datum, EncoderFactory.get().directBinaryEncoder(again, null));
                    assertThat(again.toByteArray()).isEqualTo(data);
                }
            }
        }
    }

    @Property(seed = "12", tries = 800)
    void aDamagedPayloadIsRefusedOrGivesARowThatCanBeWritten(@ForAll Random random) {
        Samples samples = new Samples(random);
        Layout layout = Layout.any(samples);
        Side side = new Side(layout.format(), layout.columns());
        byte[] sound = side.write(samples.row(layout.columns()));
        for (int round = 0; sound != null && round < 40; round++) {
            byte[] damaged = samples.damage(sound);
            for (int more = random.nextInt(3); more > 0 && damaged.length > 0; more--) {
                damaged[random.nextInt(damaged.length)] = (byte) (random.nextBoolean() ? random.nextInt() : -1);
            }
            List<Object> row;
            try {
                row = side.read(damaged);
            } catch (FormatException refusal) {
                assertThat(refusal.getMessage()).hasSizeBetween(10, 300);
                continue;
            }
            byte[] rewritten = side.rewrite();
            if (layout.nulls() == null) { // In Protobuf, a map's NULL key does not survive.
                assertThat(rewritten == null ? Collections.singletonList(null) : side.read(rewritten))
                        .isEqualTo(row);
            }
        }
    }
}
