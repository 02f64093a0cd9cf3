package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import java.util.Arrays;

/** The keys from {@code from}, inclusive, up to {@code to}, in unsigned byte order. */
public record KeyRange(byte[] from, byte[] to) {
    /** All keys that start with these bytes, of which at least one must be below FF. */
    public static KeyRange prefixedBy(ByteWriter prefix) {
        int last = prefix.length() - 1;
        while (prefix.array()[last] == (byte) 0xFF) {
            last--;
        }
        byte[] to = Arrays.copyOf(prefix.array(), last + 1);
        to[last]++;
        return new KeyRange(prefix.toArray(), to);
    }

    public static KeyRange only(ByteWriter key) {
        return new KeyRange(key.toArray(), successor(key.toArray()));
    }

    /** Whether it can hold just one key, which a lookup finds faster than a scan. */
    public boolean isSingleKey() {
        return to.length == from.length + 1 && Arrays.equals(to, successor(from));
    }

    public KeyRange startingAt(byte[] key) {
        return new KeyRange(key, to);
    }

    public KeyRange after(byte[] key) {
        return startingAt(successor(key));
    }

    boolean isEmpty() {
        return Arrays.compareUnsigned(from, to) >= 0;
    }

    private static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }
}
