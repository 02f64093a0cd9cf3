package io.millrace.runtime.format;

import static io.millrace.runtime.format.Utf8.EACH_BYTE;
import static io.millrace.runtime.format.Utf8.HIGH_BITS;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Text;

/**
 * A cursor over the JSON (RFC 8259) in part of an array. It checks the syntax of all that it passes, allocates nothing
 * to do so, and reads no byte outside its part. Call {@link #peek} before a method that starts at a value.
 */
final class JsonScanner {
    static final int MAX_DEPTH = 500;

    /** From {@link #smallInteger}. It has too many digits to be a result. */
    static final long NOT_SMALL = Long.MIN_VALUE;

    private static final int END = -1;
    private static final long NULL = Utf8.word("null\0\0\0\0".getBytes(US_ASCII), 0);
    private static final long TRUE = Utf8.word("true\0\0\0\0".getBytes(US_ASCII), 0);
    private static final long FALSE = Utf8.word("false\0\0\0".getBytes(US_ASCII), 0);
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    private final ByteWriter unescaped = new ByteWriter();
    private byte[] bytes = {};
    private int start;
    private int end;
    private int position;
    private boolean escaped;

    /** Whether a map may be a list of entries, and a struct may stand for a union, as under a JSON Schema. */
    boolean followsSchema;

    void reset(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        start = offset;
        end = offset + length;
        position = Utf8.skipByteOrderMark(bytes, offset, end);
    }

    byte[] bytes() {
        return bytes;
    }

    int position() {
        return position;
    }

    int remaining() {
        return end - position;
    }

    void moveTo(int position) {
        this.position = position;
    }

    /** The eight bytes from an index, first in the lowest place. Those past the end are 0, which ends every token. */
    long word(int at) {
        return end - at >= Long.BYTES ? Utf8.word(bytes, at) : lastWord(at);
    }

    private long lastWord(int at) {
        if (at < end && end - start >= Long.BYTES) {
            return Utf8.word(bytes, end - Long.BYTES) >>> ((Long.BYTES - (end - at)) * Byte.SIZE);
        }
        long word = 0;
        for (int index = end - 1; index >= at; index--) {
            word = word << Byte.SIZE | (bytes[index] & 0xFF);
        }
        return word;
    }

    private int byteAt(int at) {
        return at < end ? bytes[at] & 0xFF : END;
    }

    /** Passes white space, and returns the byte after it without taking it. */
    int peek() {
        int next = byteAt(position);
        return next > ' ' ? next : peekPastSpace();
    }

    private int peekPastSpace() {
        while (isSpace(byteAt(position))) {
            position++;
        }
        return byteAt(position);
    }

    private static boolean isSpace(int next) {
        return next == ' ' || next == '\n' || next == '\r' || next == '\t';
    }

    /** Takes the opening bracket, and tells whether an item follows. If none does, takes the closing one too. */
    boolean open(char closing) {
        position++;
        if (peek() != closing) {
            return true;
        }
        position++;
        return false;
    }

    /** After an item, takes a comma and returns true, or takes the closing bracket. */
    boolean hasMore(char closing) {
        int next = peek();
        if (next != ',' && next != closing) {
            throw malformed("expected ',' or '" + closing + "'", position);
        }
        position++;
        return next == ',';
    }

    /** Returns the index of the opening quote of the name that must come next. */
    int expectName() {
        if (peek() != '"') {
            throw malformed("expected a field name", position);
        }
        return position;
    }

    void skipColon() {
        if (peek() != ':') {
            throw malformed("expected ':'", position);
        }
        position++;
    }

    /** A number or a word that stands alone may be followed only by white space. */
    void expectBreak() {
        if (position < end && !isSpace(bytes[position])) {
            throw malformed("unexpected character", position);
        }
    }

    /** @param depth how many arrays and objects enclose the value */
    void skipValue(int depth) {
        int first = peek();
        if (first == '"') {
            skipString();
        } else if (first == '{' || first == '[') {
            skipContainer(first == '{' ? '}' : ']', depth);
        } else if (first == 'n') {
            skipNull();
        } else if (first == 't' || first == 'f') {
            readBoolean();
        } else {
            skipNumber();
        }
    }

    private void skipContainer(char closing, int depth) {
        if (depth >= MAX_DEPTH) {
            throw new FormatException("the JSON is nested more than " + MAX_DEPTH + " deep");
        }
        for (boolean more = open(closing); more; more = hasMore(closing)) {
            if (closing == '}') {
                expectName();
                skipString();
                skipColon();
            }
            skipValue(depth + 1);
        }
    }

    void skipNull() {
        skipLiteral(NULL, 4);
    }

    boolean readBoolean() {
        boolean value = byteAt(position) == 't';
        skipLiteral(value ? TRUE : FALSE, value ? 4 : 5);
        return value;
    }

    private void skipLiteral(long literal, int length) {
        if ((word(position) & ((1L << (length * Byte.SIZE)) - 1)) != literal) {
            throw malformed("expected a value", position);
        }
        position += length;
    }

    /** Takes an integer of up to 15 digits. For anything else, stays put and returns {@link #NOT_SMALL}. */
    long smallInteger() {
        boolean negative = byteAt(position) == '-';
        int at = negative ? position + 1 : position;
        long digits = word(at) ^ ('0' * EACH_BYTE);
        int count = countDigits(digits);
        if (count == 0 || ((digits & 0xFF) == 0 && count > 1)) {
            return NOT_SMALL;
        }
        long value = valueOfDigits(digits, count);
        value = count == Long.BYTES ? takeMoreDigits(value, at + count) : takeInteger(value, at + count);
        // NOT_SMALL is its own negative.
        return negative ? -value : value;
    }

    /** Passes what {@link #smallInteger} would take, and returns whether that is anything. */
    boolean skipSmallInteger() {
        int at = byteAt(position) == '-' ? position + 1 : position;
        long digits = word(at) ^ ('0' * EACH_BYTE);
        int count = countDigits(digits);
        if (count == 0 || ((digits & 0xFF) == 0 && count > 1)) {
            return false;
        }
        if (count == Long.BYTES) {
            count += countDigits(word(at + count) ^ ('0' * EACH_BYTE));
        }
        return count < 2 * Long.BYTES && takeInteger(0, at + count) == 0;
    }

    private long takeMoreDigits(long value, int at) {
        long digits = word(at) ^ ('0' * EACH_BYTE);
        int count = countDigits(digits);
        if (count == Long.BYTES) {
            return NOT_SMALL;
        }
        return takeInteger(
                count == 0 ? value : value * ScalarParser.powerOfTen(count) + valueOfDigits(digits, count), at + count);
    }

    private long takeInteger(long value, int digitsEnd) {
        int next = byteAt(digitsEnd);
        if (next == '.' || (next | 0x20) == 'e') {
            return NOT_SMALL;
        }
        position = digitsEnd;
        return value;
    }

    /** How many places, from the lowest, hold 0 to 9. */
    private static int countDigits(long digits) {
        return Long.numberOfTrailingZeros(((digits + 0x76 * EACH_BYTE) | digits) & HIGH_BITS) >>> 3;
    }

    /** Pads the digits with leading zeros to eight, then joins neighbours into pairs, fours and the whole. */
    private static long valueOfDigits(long digits, int count) {
        long ones = digits << ((Long.BYTES - count) * Byte.SIZE);
        long pairs = (ones * 10 + (ones >>> 8)) & 0x00FF00FF00FF00FFL;
        long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000FFFF0000FFFFL;
        return (fours * 10_000 + (fours >>> 32)) & 0xFFFFFFFFL;
    }

    void skipNumber() {
        int at = byteAt(position) == '-' ? position + 1 : position;
        at = byteAt(at) == '0' ? at + 1 : skipDigits(at);
        if (byteAt(at) == '.') {
            at = skipDigits(at + 1);
        }
        if ((byteAt(at) | 0x20) == 'e') {
            int sign = byteAt(at + 1);
            at = skipDigits(sign == '+' || sign == '-' ? at + 2 : at + 1);
        }
        ScalarParser.checkLength(position, at);
        position = at;
    }

    private int skipDigits(int from) {
        int at = from;
        int count;
        do {
            count = countDigits(word(at) ^ ('0' * EACH_BYTE));
            at += count;
        } while (count == Long.BYTES);
        if (at == from) {
            throw malformed(from == position ? "expected a value" : "expected a digit", at);
        }
        return at;
    }

    /** Passes a string and both its quotes. */
    void skipString() {
        escaped = false;
        int at = position + 1;
        while (true) {
            long special = Utf8.specials(word(at));
            if (special == 0) {
                // A constant step, so that the next load need not wait for this word's test.
                at += Long.BYTES;
                continue;
            }
            at += Long.numberOfTrailingZeros(special) >>> 3;
            if (byteAt(at) == '"') {
                position = at + 1;
                return;
            }
            at = skipSpecial(at);
        }
    }

    private int skipSpecial(int at) {
        int next = byteAt(at);
        if (next == '\\') {
            escaped = true;
            if (ESCAPES.indexOf(byteAt(at + 1)) >= 0) {
                return at + 2;
            }
            if (escapedUnit(at) < 0) {
                throw malformed("bad escape in a string", at);
            }
            return at + 6;
        }
        if (next < ' ') {
            throw malformed(next == END ? "expected '\"'" : "control character in a string", at);
        }
        int length = Utf8.sequenceLength(bytes, at, end);
        if (length == 0) {
            throw malformed("invalid UTF-8", at);
        }
        return at + length;
    }

    /** The UTF-16 unit of the six-byte escape at an index, or a negative number if there is none. */
    private int escapedUnit(int at) {
        int unit = byteAt(at) == '\\' && byteAt(at + 1) == 'u' ? 0 : -1;
        for (int step = 2; step < 6; step++) {
            unit = unit << 4 | Character.digit(byteAt(at + step), 16);
        }
        return unit;
    }

    /** Whether the string just passed holds an escape. */
    boolean wasEscaped() {
        return escaped;
    }

    /** Takes a string, sharing the array unless it holds an escape. */
    Text readText() {
        int from = position + 1;
        skipString();
        if (!escaped) {
            return Text.of(bytes, from, position - 1 - from, true);
        }
        byte[] content = unescape(from, position - 1).toArray();
        return Text.of(content, 0, content.length, false);
    }

    /** The UTF-8 of a string that has been checked, valid until the next call. Half a surrogate pair is U+FFFD. */
    ByteWriter unescape(int from, int to) {
        unescaped.clear();
        int at = from;
        while (at < to) {
            if (bytes[at] != '\\') {
                int run = Utf8.skipOrdinary(bytes, at + 1, to);
                unescaped.write(bytes, at, run - at);
                at = run;
            } else if (bytes[at + 1] != 'u') {
                unescaped.writeByte(ESCAPED.charAt(ESCAPES.indexOf(bytes[at + 1])));
                at += 2;
            } else {
                at = unescapeCodePoint(at);
            }
        }
        return unescaped;
    }

    private int unescapeCodePoint(int at) {
        char unit = (char) escapedUnit(at);
        int following = Character.isHighSurrogate(unit) ? escapedUnit(at + 6) : -1;
        boolean pair = following >= 0 && Character.isLowSurrogate((char) following);
        int codePoint = pair ? Character.toCodePoint(unit, (char) following) : unit;
        unescaped.write(Character.toString(!pair && Character.isSurrogate(unit) ? 0xFFFD : codePoint)
                .getBytes(UTF_8));
        return at + (pair ? 12 : 6);
    }

    /** For a value that is not what its column needs. */
    FormatException mismatch(String expected) {
        int first = peek();
        int from = position;
        skipValue(0);
        position = from;
        String found = switch (first) {
            case '{' -> "an object";
            case '[' -> "an array";
            case '"' -> "a string";
            case 't', 'f' -> "a boolean";
            case 'n' -> "null";
            default -> "a number";
        };
        return new FormatException("expected " + expected + " but found " + found);
    }

    private FormatException malformed(String cause, int at) {
        String where = at < end ? "at byte " + (at - start) : "at its end";
        return new FormatException("malformed JSON " + where + ": " + cause);
    }
}
