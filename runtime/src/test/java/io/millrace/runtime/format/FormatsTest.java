package io.millrace.runtime.format;

import static io.millrace.planner.type.SqlType.BIGINT;
import static io.millrace.planner.type.SqlType.DOUBLE;
import static io.millrace.planner.type.SqlType.INTEGER;
import static io.millrace.planner.type.SqlType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.serialization.DoubleSerializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** What holds for every format, and the two that need no more: KAFKA and NONE. */
class FormatsTest {
    private record Layout(FormatSpec format, List<Column> columns) {
        static Layout any(Samples samples) {
            return samples.oneOf(List.of(
                    new Layout(Side.JSON, samples.columns(2)),
                    new Layout(Side.BARE_JSON, List.of(new Column("A", samples.type(2)))),
                    new Layout(Side.KAFKA, List.of(new Column("A", samples.oneOf(Samples.KAFKA_TYPES)))),
                    new Layout(Side.delimited(samples.oneOf(List.of(",", "\t", " ", "§", "1"))), samples.columns(0))));
        }

        /** Past its first field, DELIMITED writes an empty value as it writes NULL. */
        List<Object> readBack(List<Object> row) {
            List<Object> empties = List.of("", ByteBuffer.allocate(0));
            List<Object> result = new ArrayList<>(row);
            if (format.name().equals("DELIMITED")) {
                result.subList(1, row.size())
                        .replaceAll(value -> value != null && empties.contains(value) ? null : value);
            }
            return result;
        }
    }

    @Property(seed = "1", tries = 2000)
    void everyValueSurvivesARoundTrip(@ForAll Random random) {
        Samples samples = new Samples(random);
        Layout layout = Layout.any(samples);
        Side side = new Side(layout.format(), layout.columns());
        List<Object> row = samples.row(layout.columns());

        byte[] payload = side.write(row);

        if (payload == null) {
            assertThat(row).containsExactly((Object) null);
        } else {
            assertThat(side.read(payload)).isEqualTo(layout.readBack(row));
        }
    }

    @Property(seed = "2", tries = 600)
    void aDamagedPayloadIsRefusedOrGivesARowThatCanBeWritten(@ForAll Random random) {
        Samples samples = new Samples(random);
        Layout layout = Layout.any(samples);
        Side side = new Side(layout.format(), layout.columns());
        byte[] sound = side.write(samples.row(layout.columns()));
        for (int round = 0; sound != null && round < 25; round++) {
            List<Object> row;
            try {
                row = side.read(samples.damage(sound));
            } catch (FormatException refusal) {
                assertThat(refusal.getMessage()).hasSizeBetween(10, 200);
                continue;
            }
            byte[] rewritten = side.rewrite();
            assertThat(rewritten == null ? Collections.singletonList(null) : side.read(rewritten))
                    .isEqualTo(layout.readBack(row));
        }
    }

    @Property(seed = "3", tries = 200)
    void kafkaNumbersAreThoseOfKafkasSerializers(@ForAll int small, @ForAll long large, @ForAll double real) {
        assertThat(Side.of(Side.KAFKA, INTEGER).write(List.of(small)))
                .isEqualTo(new IntegerSerializer().serialize("t", small));
        assertThat(Side.of(Side.KAFKA, BIGINT).write(List.of(large)))
                .isEqualTo(new LongSerializer().serialize("t", large));
        assertThat(Side.of(Side.KAFKA, DOUBLE).write(List.of(real)))
                .isEqualTo(new DoubleSerializer().serialize("t", real));
    }

    @Property(seed = "4", tries = 3000)
    void anyBytesAreAKafkaStringThatIsWellFormed(@ForAll Random random) {
        byte[] payload = new Samples(random).bytes(1 + random.nextInt(4));
        for (int at = 0; at < payload.length; at++) {
            payload[at] = (byte) (at == 0 ? payload[at] | 0xC0 : (payload[at] & 0x3F) | 0x80);
        }
        String expected = new StringDeserializer().deserialize("t", payload);
        Side side = Side.of(Side.KAFKA, STRING);

        assertThat(side.read(payload)).containsExactly(expected);
        assertThat(side.rewrite()).isEqualTo(expected.getBytes(UTF_8));
    }

    @Example
    void aKafkaNumberOfTheWrongLengthIsUnreadable() {
        assertThatThrownBy(() -> Side.of(Side.KAFKA, BIGINT).read(new byte[4]))
                .hasMessage("field A: expected the 8 bytes of BIGINT but found 4");
    }

    @Example
    void kafkaTextIsPlainOnlyIfJsonNeedNotEscapeIt() {
        PayloadReader reader = Formats.reader(Side.KAFKA, List.of(new Column("A", STRING)), new int[] {0});
        Row row = new Row(1);
        Map.of("plain café text", true, "a long \"quote\"", false, "\\", false, "é\n", false)
                .forEach((text, plain) -> {
                    byte[] payload = text.getBytes(UTF_8);
                    reader.read(payload, 0, payload.length, row);
                    assertThat(row.getText(0).isPlain()).as(text).isEqualTo(plain);
                });
    }

    @Example
    void noneIgnoresBytesAndWritesNull() {
        Side side = Side.of(new FormatSpec("NONE", false, Map.of()));

        assertThat(side.read("anything")).isEmpty();
        assertThat(side.write(List.of())).isNull();
    }

    @Example
    void aReaderTouchesOnlyItsTargets() {
        List<Column> columns = List.of(new Column("A", BIGINT), new Column("B", BIGINT), new Column("C", BIGINT));
        Map.of(Side.JSON, "{\"a\":1,\"b\":2}", Side.delimited(","), "1,2,").forEach((format, text) -> {
            Row row = new Row(3);
            row.setLong(0, 7);
            row.setLong(1, 8);
            byte[] payload = text.getBytes(UTF_8);

            Formats.reader(format, columns, new int[] {2, Formats.UNWANTED, 0}).read(payload, 0, payload.length, row);

            assertThat(row.isNull(0)).isTrue();
            assertThat(row.get(1, BIGINT)).isEqualTo(8L);
            assertThat(row.get(2, BIGINT)).isEqualTo(1L);
        });
    }
}
