package io.millrace.server.pg;

import io.millrace.sql.Limit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Postgres's binary NUMERIC, in digits of base 10,000.
 *
 * <pre>number of digits | weight of the first | sign | decimal places | digits...     two bytes each</pre>
 */
final class Numerics {
    private static final int NEGATIVE = 0x4000;
    private static final int PLACES_PER_DIGIT = 4;
    private static final BigInteger BASE = BigInteger.valueOf(10_000);

    private Numerics() {}

    static byte[] encode(BigDecimal value) {
        int places = Math.max(0, value.scale());
        int fractionDigits = (places + PLACES_PER_DIGIT - 1) / PLACES_PER_DIGIT;
        Deque<Short> digits = new ArrayDeque<>();
        BigInteger rest =
                value.abs().setScale(fractionDigits * PLACES_PER_DIGIT).unscaledValue();
        for (; rest.signum() > 0; rest = rest.divide(BASE)) {
            digits.addFirst(rest.mod(BASE).shortValue());
        }
        int weight = digits.isEmpty() ? 0 : digits.size() - fractionDigits - 1;
        while (!digits.isEmpty() && digits.getLast() == 0) {
            digits.removeLast();
        }
        ByteBuffer out = ByteBuffer.allocate(Short.BYTES * (4 + digits.size()));
        out.putShort((short) digits.size())
                .putShort((short) weight)
                .putShort((short) (value.signum() < 0 ? NEGATIVE : 0))
                .putShort((short) places);
        digits.forEach(out::putShort);
        return out.array();
    }

    /** Throws {@link IllegalArgumentException} for NaN, infinities and what no DECIMAL can hold. */
    static BigDecimal decode(ByteBuffer in) {
        int count = in.getChar();
        int weight = in.getShort();
        int sign = in.getChar();
        int places = in.getChar();
        if ((sign & ~NEGATIVE) != 0
                || Math.max(places, PLACES_PER_DIGIT * Math.max(count, Math.abs(weight))) > Limit.MAX_NUMBER_LENGTH) {
            throw new IllegalArgumentException();
        }
        BigInteger digits = BigInteger.ZERO;
        for (int read = 0; read < count; read++) {
            digits = digits.multiply(BASE).add(BigInteger.valueOf(in.getChar()));
        }
        return new BigDecimal(sign == 0 ? digits : digits.negate(), (count - 1 - weight) * PLACES_PER_DIGIT)
                .setScale(places, RoundingMode.DOWN);
    }
}
