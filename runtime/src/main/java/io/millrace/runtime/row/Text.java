package io.millrace.runtime.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A STRING in a row. It is born either as UTF-8 bytes or as a {@code String} and makes the other form on demand, so
 * text that is only passed along is never decoded. The bytes are well-formed UTF-8 and never change.
 */
public final class Text {
    private static final int NOT_ENCODED = -1;
    private static final byte[] NO_BYTES = {};

    private byte[] bytes;
    private final int offset;
    private int length;
    private final boolean plain;
    private @Nullable String string;

    private Text(byte[] bytes, int offset, int length, boolean plain, @Nullable String string) {
        this.bytes = bytes;
        this.offset = offset;
        this.length = length;
        this.plain = plain;
        this.string = string;
    }

    /** Shares the array. {@code plain} promises that it holds nothing that JSON must escape. */
    public static Text of(byte[] utf8, int offset, int length, boolean plain) {
        return new Text(utf8, offset, length, plain, null);
    }

    public static Text of(String string) {
        return new Text(NO_BYTES, 0, NOT_ENCODED, false, string);
    }

    public byte[] bytes() {
        encode();
        return bytes;
    }

    public int offset() {
        return offset;
    }

    /** In bytes. */
    public int length() {
        encode();
        return length;
    }

    /** True if known to hold no quote, backslash or control character. */
    public boolean isPlain() {
        return plain;
    }

    private void encode() {
        if (length == NOT_ENCODED) {
            bytes = toString().getBytes(UTF_8);
            length = bytes.length;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Text text
                && length() == text.length()
                && Arrays.equals(bytes, offset, offset + length, text.bytes, text.offset, text.offset + length);
    }

    @Override
    public int hashCode() {
        return Bytes.hash(bytes(), offset, length());
    }

    @Override
    public String toString() {
        if (string == null) {
            string = new String(bytes, offset, length, UTF_8);
        }
        return string;
    }
}
