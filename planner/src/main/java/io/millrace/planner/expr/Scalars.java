package io.millrace.planner.expr;

import java.math.BigDecimal;
import java.nio.ByteBuffer;

/** What the JDK's classes for BYTES and DECIMAL values lack. */
public final class Scalars {
    private Scalars() {}

    /** A copy of what remains in the buffer, whose position stays. */
    public static byte[] bytes(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    /** Digits before the point; for a number below 0.1, minus the zeros after it. */
    public static long wholeDigits(BigDecimal value) {
        return value.signum() == 0 ? 0 : (long) value.precision() - value.scale();
    }
}
