package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.millrace.extension.Struct;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class JsonAgainstJacksonTest {
    private static final ObjectMapper JACKSON = new ObjectMapper();
    private static final List<ObjectWriter> STYLES = List.of(
            JACKSON.writer(),
            JACKSON.writerWithDefaultPrettyPrinter(),
            JACKSON.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).with(JsonWriteFeature.ESCAPE_FORWARD_SLASHES));

    @Property(seed = "1", tries = 500)
    void writesTheBytesThatJacksonWrites(@ForAll Random random) throws JsonProcessingException {
        Samples samples = new Samples(random);
        List<Column> columns = samples.columns(2);
        List<Object> row = samples.row(columns);

        byte[] written = new Side(Side.JSON, columns).write(row);

        assertThat(new String(written, UTF_8)).isEqualTo(JACKSON.writeValueAsString(object(columns, row)));
    }

    @Property(seed = "2", tries = 300)
    void readsWhatJacksonWritesInAnyOrderAndStyle(@ForAll Random random) throws JsonProcessingException {
        Samples samples = new Samples(random);
        List<Column> columns = samples.columns(2);
        Side side = new Side(Side.JSON, columns);
        for (int record = 0; record < 6; record++) {
            List<Object> row = samples.row(columns);
            Map<String, Object> fields = object(columns, row);
            fields.values().removeIf(value -> value == null && random.nextBoolean());
            fields.put("undeclared" + random.nextInt(3), plain(samples.value(samples.type(2))));
            List<String> order = new ArrayList<>(fields.keySet());
            Collections.shuffle(order, random);
            Map<String, Object> shuffled = new LinkedHashMap<>();
            order.forEach(name -> shuffled.put(name, fields.get(name)));

            assertThat(side.read(samples.oneOf(STYLES).writeValueAsBytes(shuffled)))
                    .isEqualTo(row);
        }
    }

    @Property(seed = "3", tries = 300)
    void findsMalformedWhatJacksonFindsMalformed(@ForAll Random random) throws JsonProcessingException {
        Samples samples = new Samples(random);
        List<Column> columns = samples.columns(2);
        byte[] sound = samples.oneOf(STYLES).writeValueAsBytes(object(columns, samples.row(columns)));
        // A STRING takes any value, so only the syntax decides.
        Side side = new Side(Side.JSON, List.of(new Column(columns.get(0).name(), SqlType.STRING)));
        for (int round = 0; round < 40; round++) {
            byte[] damaged = samples.damage(sound);
            if (startsWithAnObject(damaged)) {
                assertThat(side.read(damaged)).hasSize(1);
            } else {
                assertThatThrownBy(() -> side.read(damaged), "%s", new String(damaged, UTF_8))
                        .isInstanceOf(FormatException.class);
            }
        }
    }

    @Property(seed = "4", tries = 2000)
    void readsNumbersAsTheJdkDoes(@ForAll Random random) {
        String number = (random.nextBoolean() ? "-" : "")
                + (random.nextInt(5) == 0 ? "0" : (1 + random.nextInt(9)) + digits(random, random.nextInt(20)))
                + (random.nextBoolean() ? "." + digits(random, 1 + random.nextInt(6)) : "")
                + (random.nextInt(4) == 0 ? "e" + (random.nextInt(30) - 20) : "");
        BigDecimal exact = new BigDecimal(number);
        boolean fitsLong = exact.toBigInteger().bitLength() < Long.SIZE;
        boolean fitsDecimal =
                exact.stripTrailingZeros().scale() <= 4 && exact.abs().compareTo(BigDecimal.TEN.pow(12)) < 0;

        assertThat(readOrNull(SqlType.DOUBLE, number)).isEqualTo(Double.parseDouble(number));
        assertThat(readOrNull(SqlType.BIGINT, number)).isEqualTo(fitsLong ? exact.longValue() : null);
        assertThat(readOrNull(new DecimalType(16, 4), number)).isEqualTo(fitsDecimal ? exact.setScale(4) : null);
    }

    @Property(seed = "5", tries = 3000)
    void passesJustTheIntegersThatItWouldTake(@ForAll Random random) {
        String ending = new Samples(random).oneOf(List.of("", ",", "} ", ".5", "e1", "E", "x"));
        byte[] text = ((random.nextBoolean() ? "-" : "") + digits(random, random.nextInt(20)) + ending).getBytes(UTF_8);
        JsonScanner taking = new JsonScanner();
        JsonScanner passing = new JsonScanner();
        taking.reset(text, 0, text.length);
        passing.reset(text, 0, text.length);

        assertThat(passing.skipSmallInteger()).isEqualTo(taking.smallInteger() != JsonScanner.NOT_SMALL);
        assertThat(passing.position()).isEqualTo(taking.position());
    }

    private static String digits(Random random, int count) {
        return random.ints(count, -3, 10)
                .mapToObj(digit -> String.valueOf(Math.max(digit, 0)))
                .collect(Collectors.joining());
    }

    private static Object readOrNull(SqlType type, String number) {
        try {
            return Side.of(Side.BARE_JSON, type).read(number).get(0);
        } catch (FormatException unreadable) {
            return null;
        }
    }

    /**
     * Jackson's byte parser lets some bad UTF-8 through, so the JDK judges the encoding. In a name it refuses half a
     * surrogate pair, which the grammar allows, so it is shown other escapes in their place.
     */
    private static boolean startsWithAnObject(byte[] payload) {
        String text = new String(payload, UTF_8).replaceAll("u[dD]", "u0");
        try (JsonParser parser = JACKSON.createParser(text)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return false;
            }
            parser.skipChildren();
            int length = (int) parser.currentTokenLocation().getCharOffset();
            return !text.substring(0, length).contains("\uFFFD");
        } catch (IOException malformed) {
            return false;
        }
    }

    private static Map<String, Object> object(List<Column> columns, List<Object> row) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int column = 0; column < columns.size(); column++) {
            fields.put(columns.get(column).name(), plain(row.get(column)));
        }
        return fields;
    }

    /** A SQL value in the types that Jackson writes without help. */
    private static Object plain(Object value) {
        Map<Object, Object> fields = new LinkedHashMap<>();
        if (value instanceof Struct struct) {
            struct.names().forEach(name -> fields.put(name, plain(struct.get(name))));
            return fields;
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, item) -> fields.put(key, plain(item)));
            return fields;
        } else if (value instanceof List<?> list) {
            return list.stream().map(JsonAgainstJacksonTest::plain).toList();
        } else if (value instanceof LocalDate date) {
            return date.toEpochDay();
        } else if (value instanceof LocalTime time) {
            return time.toNanoOfDay() / 1_000_000;
        } else if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return bytes;
        }
        return value instanceof Instant instant ? instant.toEpochMilli() : value;
    }
}
