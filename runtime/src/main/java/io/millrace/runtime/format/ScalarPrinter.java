package io.millrace.runtime.format;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.millrace.runtime.row.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Base64;

/** Appends the text of scalars, as the text formats share it. */
final class ScalarPrinter {
    private static final int MAX_LONG_LENGTH = 20;

    /** From here on, Java prints a double with an exponent. */
    private static final double EXPONENT_FROM = 1e7;

    private ScalarPrinter() {}

    static void integer(long value, ByteWriter out) {
        out.setLength(NumberOutput.outputLong(value, out.reserve(MAX_LONG_LENGTH), out.length()));
    }

    /** As {@link Double#toString(double)}. */
    static void floating(double value, ByteWriter out) {
        if (value != 0 && Math.abs(value) < EXPONENT_FROM && value == Math.rint(value)) {
            integer((long) value, out);
            out.writeByte('.').writeByte('0');
        } else {
            ascii(Double.toString(value), out);
        }
    }

    static void base64(ByteBuffer value, ByteWriter out) {
        out.write(Base64.getEncoder().encode(value.duplicate()));
    }

    static void ascii(String text, ByteWriter out) {
        byte[] into = out.reserve(text.length());
        int start = out.length();
        for (int index = 0; index < text.length(); index++) {
            into[start + index] = (byte) text.charAt(index);
        }
        out.setLength(start + text.length());
    }
}
