package io.millrace.bench.race;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class DigestTest {
    private static final String A = "1{\"N\":1,\"S\":\"x\"}";
    private static final String B = "2{\"N\":2,\"S\":\"y\"}";

    @Test
    void ignoresTheOrderOfRowsAndFields() {
        assertThat(of(false, A, B)).isEqualTo(of(false, "2{\"S\":\"y\",\"N\":2}", A));
    }

    @Test
    void noticesLostRepeatedAndAlteredRows() {
        assertThat(List.of(
                        of(false, A, B),
                        of(false, A),
                        of(false, A, A),
                        of(false, A, B, B),
                        of(false, A, "3{\"N\":2,\"S\":\"y\"}"),
                        of(false, A, "2{\"N\":\"2\",\"S\":\"y\"}"),
                        of(false, "1{\"N\":2,\"S\":\"x\"}", "2{\"N\":1,\"S\":\"y\"}")))
                .doesNotHaveDuplicates();
    }

    @Test
    void takesOnlyTheLastRowOfATablesKey() {
        String stale = "1{\"N\":0}";
        assertThat(of(true, stale, B, A)).isEqualTo(of(false, A, B)).isNotEqualTo(of(true, A, B, stale));
    }

    /** Each record is a one-digit key, then its value. */
    private static Digest.Answer of(boolean table, String... records) {
        Digest digest = new Digest(table);
        for (String record : records) {
            digest.add(
                    ByteBuffer.allocate(Long.BYTES)
                            .putLong(record.charAt(0) - '0')
                            .array(),
                    record.substring(1).getBytes(UTF_8));
        }
        return digest.answer();
    }
}
