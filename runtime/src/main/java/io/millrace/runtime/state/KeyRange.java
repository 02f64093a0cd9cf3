package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import java.util.Arrays;
import java.util.NavigableMap;

/** The keys from {@code from}, inclusive, up to {@code to}, in unsigned byte order or its reverse. */
public record KeyRange(byte[] from, byte[] to, boolean descending) {
    public KeyRange(byte[] from, byte[] to) {
        this(from, to, false);
    }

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

    /** The keys below this one, the greatest first. */
    public KeyRange backFrom(byte[] key) {
        return new KeyRange(from, key, true);
    }

    /** The part of a sorted map, in the order in which it is visited. */
    <V> NavigableMap<byte[], V> of(NavigableMap<byte[], V> entries) {
        NavigableMap<byte[], V> part = entries.subMap(from, true, to, false);
        return descending ? part.descendingMap() : part;
    }

    boolean isEmpty() {
        return Arrays.compareUnsigned(from, to) >= 0;
    }

    private static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }
}
