package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.runtime.row.Text;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks through UTF-8 without decoding it, eight bytes at a time where it can. */
final class Utf8 {
    /** Multiplied by a byte, gives a word with that byte in every place. */
    static final long EACH_BYTE = 0x0101010101010101L;

    static final long HIGH_BITS = 0x8080808080808080L;

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Utf8() {}

    /** Eight bytes with the first in the lowest place. */
    static long word(byte[] bytes, int at) {
        return (long) WORD.get(bytes, at);
    }

    /**
     * Sets the high bit in the place of the first byte that is a quote, a backslash, a control character or not ASCII; 0
     * if none is. A subtraction borrows only from the places after such a byte, so only later flags can be false.
     */
    static long specials(long word) {
        // Flipping bit 1 moves the quote, 0x22, to just above the control characters, so one test finds both.
        long quoteOrControl = (word ^ (0x02 * EACH_BYTE)) - 0x21 * EACH_BYTE;
        long backslash = (word ^ ('\\' * EACH_BYTE)) - EACH_BYTE;
        return (quoteOrControl | backslash | word) & HIGH_BITS;
    }

    /** The index of the first byte from {@code at} that {@link #specials} would flag, or else {@code end}. */
    static int skipOrdinary(byte[] bytes, int from, int end) {
        int at = from;
        for (; end - at >= Long.BYTES; at += Long.BYTES) {
            long special = specials(word(bytes, at));
            if (special != 0) {
                return at + (Long.numberOfTrailingZeros(special) >>> 3);
            }
        }
        while (at < end && bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\') {
            at++;
        }
        return at;
    }

    /** The length of the well-formed character of two to four bytes at an index, or 0 if there is none. */
    static int sequenceLength(byte[] bytes, int at, int end) {
        int lead = bytes[at] & 0xFF;
        int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (lead < 0xC2 || lead > 0xF4 || end - at < length) {
            return 0;
        }
        for (int step = 1; step < length; step++) {
            if ((bytes[at + step] & 0xC0) != 0x80) {
                return 0;
            }
        }
        int second = bytes[at + 1] & 0xFF;
        boolean overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
        boolean noCharacter = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
        return overlong || noCharacter ? 0 : length;
    }

    /** Shares the array if the bytes are well-formed. Otherwise U+FFFD replaces the bad ones, as in Kafka's client. */
    static Text text(byte[] bytes, int from, int end) {
        boolean plain = true;
        for (int at = skipOrdinary(bytes, from, end); at < end; ) {
            int length = bytes[at] >= 0 ? 1 : sequenceLength(bytes, at, end);
            if (length == 0) {
                return Text.of(new String(bytes, from, end - from, UTF_8));
            }
            plain &= length > 1;
            at = skipOrdinary(bytes, at + length, end);
        }
        return Text.of(bytes, from, end - from, plain);
    }

    static int skipByteOrderMark(byte[] bytes, int at, int end) {
        boolean marked = end - at >= 3
                && bytes[at] == (byte) 0xEF
                && bytes[at + 1] == (byte) 0xBB
                && bytes[at + 2] == (byte) 0xBF;
        return marked ? at + 3 : at;
    }
}
