package io.millrace.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.pg.dialect.ArrayText;
import io.millrace.server.pg.dialect.Lexer;
import io.millrace.server.pg.dialect.PgType;
import io.millrace.server.pg.dialect.Token;
import io.millrace.server.pg.dialect.Translation;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Postgres's encodings of values. */
class ValuesTest {
    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({
        "0.00, 0000000000000002",
        "10000, 00010001000000000001",
        "-12.345, 0002000040000003000c0d7a",
        "0.00001, 0001fffe0000000503e8"
    })
    void laysOutANumeric(BigDecimal value, String bytes) {
        assertThat(HexFormat.of().formatHex(Numerics.encode(value))).isEqualTo(bytes);
    }

    @Test
    void readsTheNumericsThatItWrites() {
        for (int run = 0; run < 2_000; run++) {
            BigDecimal value = new BigDecimal(
                    new BigInteger(random.nextInt(100), random).multiply(BigInteger.TEN.pow(random.nextInt(9))),
                    random.nextInt(30));
            BigDecimal signed = random.nextBoolean() ? value : value.negate();
            assertThat(Numerics.decode(ByteBuffer.wrap(Numerics.encode(signed))))
                    .isEqualTo(signed);
        }
    }

    @Test
    void readsTheArraysThatItWrites() {
        List<String> pieces = List.of("a", " ", "\"", "\\", ",", "{", "}", "NULL", "");
        for (int run = 0; run < 2_000; run++) {
            List<@Nullable String> elements = new ArrayList<>();
            for (int count = random.nextInt(4); count > 0; count--) {
                elements.add(
                        random.nextInt(5) == 0
                                ? null
                                : random.ints(2, 0, pieces.size())
                                        .mapToObj(pieces::get)
                                        .collect(Collectors.joining()));
            }
            assertThat(ArrayText.parse(ArrayText.format(elements))).isEqualTo(elements);
        }
        assertThat(ArrayText.parse(" { a b , null,\"null\" } ")).containsExactly("a b", null, "null");
    }

    @Test
    void boundsTheElementsOfAnArray() {
        assertThat(ArrayText.parse(ArrayText.format(Collections.nCopies(65_535, "1"))))
                .hasSize(65_535);
        assertThatThrownBy(() -> ArrayText.parse(ArrayText.format(Collections.nCopies(65_536, "1"))))
                .hasMessageContaining("at most 65535 values");

        ByteBuffer head = ByteBuffer.allocate(16)
                .putInt(1)
                .putInt(0)
                .putInt(PgType.INT4.oid())
                .putInt(65_536)
                .flip();
        assertThatThrownBy(() -> BoundValues.read(head, PgType.INT4.arrayOid(), true, 1))
                .hasMessageContaining("at most 65535 values");
    }

    @Test
    void boundsTheElementsOfAllArraysInAStatement() {
        List<Token> twice = Lexer.statements("SELECT 1 = ANY($1), 2 = ANY($1)").get(0);

        assertThatThrownBy(() -> Translation.of(twice, setting -> null, List.of(Collections.nCopies(33_000, 1)), true))
                .hasMessageContaining("at most 65535 values");
    }

    @ParameterizedTest
    @CsvSource({
        "INT4, 1.5",
        "BOOL, maybe",
        "NUMERIC, 1e999999999",
        "DATE, 2025-02-30",
        "BYTEA, \\xZZ",
        "FLOAT8, xInfinity"
    })
    void refusesTextThatIsNotOfItsType(PgType type, String text) {
        assertThatThrownBy(() -> BoundValues.read(UTF_8.encode(text), type.oid(), false, 2))
                .hasMessageStartingWith("parameter $2 is not a valid " + type.label());
    }
}
