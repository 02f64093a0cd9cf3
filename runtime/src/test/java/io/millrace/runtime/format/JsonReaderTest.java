package io.millrace.runtime.format;

import static io.millrace.planner.type.SqlType.BIGINT;
import static io.millrace.planner.type.SqlType.BOOLEAN;
import static io.millrace.planner.type.SqlType.BYTES;
import static io.millrace.planner.type.SqlType.DATE;
import static io.millrace.planner.type.SqlType.DOUBLE;
import static io.millrace.planner.type.SqlType.INTEGER;
import static io.millrace.planner.type.SqlType.STRING;
import static io.millrace.planner.type.SqlType.TIME;
import static io.millrace.planner.type.SqlType.TIMESTAMP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** In the JSON here, a single quote stands for a double one. */
class JsonReaderTest {
    private static final SqlType MONEY = new DecimalType(5, 2);
    private static final Instant MORNING = Instant.parse("2024-03-05T10:15:30Z");

    private static List<Object> read(Side side, String json) {
        return side.read(json.replace('\'', '"'));
    }

    static Stream<Arguments> accepted() {
        return Stream.of(
                arguments(INTEGER, "-2147483648", Integer.MIN_VALUE),
                arguments(INTEGER, "-7.9", -7),
                arguments(INTEGER, "12e2", 1200),
                arguments(INTEGER, "1e-999999999", 0),
                arguments(INTEGER, "'+42'", 42),
                arguments(BIGINT, "'\\u00342'", 42L),
                arguments(DOUBLE, "3", 3.0),
                arguments(DOUBLE, "'2.5e3'", 2500.0),
                arguments(DOUBLE, "'-Infinity'", Double.NEGATIVE_INFINITY),
                arguments(MONEY, "1.5", new BigDecimal("1.50")),
                arguments(MONEY, "'-999.9900'", new BigDecimal("-999.99")),
                arguments(MONEY, "0e999999999", new BigDecimal("0.00")),
                arguments(STRING, "1.10", "1.10"),
                arguments(STRING, "false", "false"),
                arguments(STRING, "[ 'a', 1, null, ['b'], {'c': ['d', 2]} ]", "[a, 1, null, [b], {\"c\":[\"d\",2]}]"),
                arguments(STRING, "'\\ud83d\\ude00 \\ud83d!\\ude00'", "😀 \uFFFD!\uFFFD"),
                arguments(BYTES, "'AQI'", ByteBuffer.wrap(new byte[] {1, 2})),
                arguments(DATE, "'2024'", LocalDate.ofEpochDay(2024)),
                arguments(DATE, "'2024-02-29'", LocalDate.of(2024, 2, 29)),
                arguments(TIME, "'08:05:01.2509'", LocalTime.of(8, 5, 1, 250_000_000)),
                arguments(TIMESTAMP, "'1709633730000'", MORNING),
                arguments(TIMESTAMP, "'2024-03-05T10:15:30.1234567Z'", MORNING.plusMillis(123)),
                arguments(TIMESTAMP, "'2024-03-05T12:15:30+02:00'", MORNING),
                arguments(TIMESTAMP, "'2024-03-05T15:45:30+0530'", MORNING),
                arguments(TIMESTAMP, "'2024-03-05 05:15:30-05'", MORNING),
                arguments(TIMESTAMP, "'2024-03-05T10:15:30'", MORNING),
                arguments(TIMESTAMP, "'2024-03-05'", Instant.parse("2024-03-05T00:00:00Z")));
    }

    @ParameterizedTest
    @MethodSource
    void accepted(SqlType type, String json, Object expected) {
        assertThat(read(Side.of(Side.JSON, type), "{'a':" + json + "}")).containsExactly(expected);
        assertThat(read(Side.of(Side.BARE_JSON, type), json)).containsExactly(expected);
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(INTEGER, "3000000000", "the number is out of range for INTEGER"),
                arguments(INTEGER, "'1.5'", "the text is not a valid INTEGER"),
                arguments(INTEGER, "true", "expected INTEGER but found a boolean"),
                arguments(BIGINT, "9223372036854775808", "the number is out of range for BIGINT"),
                arguments(BIGINT, "1e999999999", "the number is out of range for BIGINT"),
                arguments(BIGINT, "9".repeat(1101), "a number or time has more than 1100 characters"),
                arguments(DOUBLE, "1e309", "the number is out of range for DOUBLE"),
                arguments(DOUBLE, "''", "the text is not a valid DOUBLE"),
                arguments(MONEY, "1000", "the number is out of range for DECIMAL(5, 2)"),
                arguments(MONEY, "1e999999999", "the number is out of range for DECIMAL(5, 2)"),
                arguments(MONEY, "1.005", "the number would have to be rounded to fit DECIMAL(5, 2)"),
                arguments(MONEY, "1e-999999999", "the number would have to be rounded to fit DECIMAL(5, 2)"),
                arguments(BOOLEAN, "'true'", "expected BOOLEAN but found a string"),
                arguments(BYTES, "'AQI=='", "the text is not base64"),
                arguments(BYTES, "1234", "expected BYTES but found a number"),
                arguments(TIME, "86400001", "the number is out of range for TIME"),
                arguments(TIMESTAMP, "'2023-02-29T00:00:00'", "the text is not a valid TIMESTAMP"),
                arguments(new ArrayType(INTEGER), "[1,{}]", "expected INTEGER but found an object"),
                arguments(new MapType(STRING, INTEGER), "[]", "expected an object but found an array"),
                arguments(
                        new StructType(List.of(new Column("N", INTEGER))),
                        "{'n':[]}",
                        "field N: expected INTEGER but found an array"),
                arguments(STRING, "[".repeat(100_000), "the JSON is nested more than 500 deep"));
    }

    @ParameterizedTest(name = "{0}: {2}")
    @MethodSource
    void refused(SqlType type, String json, String cause) {
        assertThatThrownBy(() -> read(Side.of(Side.JSON, type), "{'a':" + json + "}"))
                .hasMessage("field A: " + cause);
        assertThatThrownBy(() -> read(Side.of(Side.BARE_JSON, type), json)).hasMessage("field A: " + cause);
    }

    @Test
    void theExactNameWinsAndOtherwiseTheLastSpelling() {
        Side side = new Side(Side.JSON, List.of(new Column("ID", INTEGER), new Column("Id", INTEGER)));

        assertThat(read(side, "{'id':1,'iD':2}")).containsExactly(2, null);
        assertThat(read(side, "{'id':1,'ID':2,'iD':3}")).containsExactly(2, null);
        assertThat(read(side, "{'Id':4}")).containsExactly(4, 4);
        assertThat(read(side, "{'\\u0069d':5}")).containsExactly(5, null);
        assertThat(read(side, "{'ID':6,'ID':null}")).containsExactly(null, null);
    }

    @Test
    void aValueThatLosesItsColumnToAnotherNeedNotFit() {
        Side side = Side.of(Side.JSON, INTEGER);

        assertThat(read(side, "{'a':'x','A':1,'a':[]}")).containsExactly(1);
        assertThatThrownBy(() -> read(side, "{'a':1,'A':'x'}")).isInstanceOf(FormatException.class);
        assertThat(read(side, "{}")).containsExactly((Object) null);
    }

    @Test
    void namesThatNeverRepeatOrAreLongDoNoHarm() {
        Side side = Side.of(Side.JSON, INTEGER);
        for (int record = 0; record < 1000; record++) {
            assertThat(read(side, "{'" + "n".repeat(record % 300) + record + "':0,'a':" + record + "}"))
                    .containsExactly(record);
        }
    }

    @Test
    void aByteOrderMarkAndTextAfterTheValueAreIgnored() {
        assertThat(read(Side.of(Side.JSON, INTEGER), "\uFEFF {'a':1}]junk")).containsExactly(1);
        assertThat(read(Side.of(Side.BARE_JSON, INTEGER), "1 junk")).containsExactly(1);
        assertThatThrownBy(() -> read(Side.of(Side.BARE_JSON, INTEGER), "1junk"))
                .hasMessage("field A: malformed JSON at byte 1: unexpected character");
    }

    @Test
    void aWrappedPayloadMustBeAWholeObject() {
        Side side = Side.of(Side.JSON, INTEGER);

        assertThatThrownBy(() -> read(side, "")).hasMessage("malformed JSON at its end: expected a value");
        assertThatThrownBy(() -> read(side, "7")).hasMessage("expected an object but found a number");
        assertThatThrownBy(() -> read(side, "{'a':1")).hasMessage("malformed JSON at its end: expected ',' or '}'");
    }

    @Test
    void textWithoutEscapesSharesThePayload() {
        byte[] payload = "{\"a\":\"café\"}".getBytes(UTF_8);
        Row row = new Row(1);

        Formats.reader(Side.JSON, List.of(new Column("A", STRING)), new int[] {0})
                .read(payload, 0, payload.length, row);

        assertThat(row.getText(0).bytes()).isSameAs(payload);
        assertThat(row.getText(0).isPlain()).isTrue();
    }
}
