package io.millrace.runtime.expr;

import io.millrace.runtime.row.Text;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The order of values that rows hold as objects. */
final class Ordering {
    private static final int FIRST_LEAD_ABOVE_SURROGATES = 0xEE;
    private static final int FIRST_SUPPLEMENTARY_LEAD = 0xF0;

    private Ordering() {}

    /** Both are text, decimals or bytes. */
    static int compare(Object left, Object right) {
        if (left instanceof Text text) {
            return compare(text, (Text) right);
        }
        return left instanceof BigDecimal decimal
                ? decimal.compareTo((BigDecimal) right)
                : ((ByteBuffer) left).compareTo((ByteBuffer) right);
    }

    /** The order of {@link String#compareTo}, without decoding. */
    private static int compare(Text left, Text right) {
        byte[] a = left.bytes();
        byte[] b = right.bytes();
        int at = Arrays.mismatch(
                a, left.offset(), left.offset() + left.length(), b, right.offset(), right.offset() + right.length());
        if (at < 0 || at == left.length() || at == right.length()) {
            return Integer.compare(left.length(), right.length());
        }
        return Integer.compare(rank(a[left.offset() + at]), rank(b[right.offset() + at]));
    }

    /** UTF-16 puts U+E000 to U+FFFF after the supplementary characters, whose surrogates are smaller. */
    private static int rank(byte unit) {
        int value = unit & 0xFF;
        return value >= FIRST_LEAD_ABOVE_SURROGATES && value < FIRST_SUPPLEMENTARY_LEAD ? value + 0x10 : value;
    }
}
