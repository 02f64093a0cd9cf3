package io.millrace.bench.nexmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.bench.race.Digest;
import io.millrace.bench.race.SqlEngine.Sink;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class RowCheckTest {
    private static final Sink TABLE = new Sink(true, List.of("ID"), false, 0);
    private static final Sink STREAM = new Sink(false, List.of("ID"), false, 0);

    @Test
    void findsColumnsInAnyKindOfKey() {
        Digest.Answer right = batch(List.of("a", 7L));
        assertThat(List.of(
                        read(STREAM, false, "a={\"n\":7}"),
                        read(new Sink(true, List.of("ID"), true, 8), false, "\"a\"WINDOWED={\"N\":7.0}"),
                        read(new Sink(true, List.of("id", "n"), true, 0), false, "{\"n\":7,\"id\":\"a\"}={}"),
                        read(new Sink(true, List.of("PLACE"), false, 0), false, "1={\"ID\":\"a\",\"N\":7}")))
                .containsOnly(right);
    }

    @Test
    void aTableEndsAsItsLastRecordsLeaveIt() {
        assertThat(read(TABLE, false, "a={\"N\":1}", "b={\"N\":2}", "a={\"N\":3}", "b="))
                .isEqualTo(batch(List.of("a", 3)));
    }

    @Test
    void noticesLostRepeatedAndAlteredRows() {
        assertThat(List.of(
                        read(STREAM, false),
                        read(STREAM, false, "a={\"N\":1}"),
                        read(STREAM, false, "a={\"N\":1}", "a={\"N\":1}"),
                        read(STREAM, false, "b={\"N\":1}"),
                        read(STREAM, false, "a={\"N\":\"1\"}"),
                        read(STREAM, false, "a={}"),
                        read(STREAM, false, "a={\"N\":1700000000001}"),
                        read(STREAM, false, "a={\"N\":1700000000002}"),
                        read(STREAM, false, "a={\"N\":1234567.891}"),
                        read(STREAM, false, "a={\"N\":1234567.892}")))
                .doesNotHaveDuplicates();
    }

    @Test
    void forgivesTheLastBitsOfAFraction() {
        assertThat(read(STREAM, false, "a={\"N\":" + (0.1 + 0.2) + "}"))
                .isEqualTo(batch(List.of("a", new BigDecimal("0.300"))));
    }

    @Test
    void addsUpWindowsOfProcessingTime() {
        Sink windows = new Sink(true, List.of("ID"), true, 1);
        assertThat(read(windows, true, "5x={\"N\":1}", "5x={\"N\":2}", "5y={\"N\":4}"))
                .isEqualTo(batch(List.of(5, 6)));
    }

    private static Digest.Answer batch(List<?> row) {
        Digest digest = new Digest(false);
        RowCheck.add(digest, row);
        return digest.answer();
    }

    /** Each record is {@code key=value}. */
    private static Digest.Answer read(Sink sink, boolean totals, String... records) {
        Map<String, String> columns = new LinkedHashMap<>();
        columns.put("id", "VARCHAR");
        columns.put("n", "DOUBLE");
        RowCheck check = new RowCheck(columns, sink, totals);
        for (String record : records) {
            String[] parts = record.split("=", -1);
            byte[] value = parts[1].isEmpty() ? null : parts[1].getBytes(UTF_8);
            check.accept(new ConsumerRecord<>("sink", 0, 0, parts[0].getBytes(UTF_8), value));
        }
        return check.answer();
    }
}
