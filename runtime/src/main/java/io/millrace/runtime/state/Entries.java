package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of keys, values and a few flags. A large table's costs are its cache misses and the objects that the
 * collector must trace. So a short value lies beside its key, and is overwritten there. An entry is named by its
 * address, which never changes.
 *
 * <pre>key's length (4) | flags | room for the value | value's length, or ABSENT or APART | key | value, or its place in {@code apart}</pre>
 */
final class Entries {
    static final int NONE = -1;

    private static final int FLAGS = 4;
    private static final int ROOM = 5;
    private static final int LENGTH = 6;
    private static final int HEADER_BYTES = 7;
    private static final byte ABSENT = -1;
    private static final byte APART = -2;

    private static final int LONGEST_INLINE = 96;

    /** Beyond a value's first length, since numbers grow. It also holds a place in {@link #apart}. */
    private static final int SPARE_BYTES = Integer.BYTES;

    /** An array's header and the reference to it. */
    private static final int ARRAY_OVERHEAD_BYTES = 28;

    /** An address is a chunk's number, then 16 bits of offset in words of four bytes. */
    private static final int LARGEST_CHUNK = 4 << 16;

    private static final int SMALLEST_CHUNK = 256;

    /** Each has a key's hash in its upper half and its address plus one in the lower, or is 0 where free. */
    private long[] slots = new long[16];

    private byte[][] chunks = new byte[4][];
    private final List<byte @Nullable []> apart = new ArrayList<>();
    private int chunkCount;
    private int filled;
    private int size;
    private long heldBytes;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
    private long prefetched;

    /** The best guess of the room that a key without a value will come to need. */
    private int usualLength;

    /** Or {@link #NONE}. */
    int find(ByteWriter key) {
        return (int) slots[probe(key, Bytes.hash(key.array(), 0, key.length()))] - 1;
    }

    /** Brings the entries with these hashes into the processor's cache. In so short loops, it waits for many at once. */
    void prefetch(int[] hashes, int count) {
        int mask = slots.length - 1;
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += slots[hashes[i] & mask];
        }
        for (int i = 0; i < count; i++) {
            int at = hashes[i] & mask;
            while (slots[at] != 0 && (int) (slots[at] >>> 32) != hashes[i]) {
                at = (at + 1) & mask;
            }
            sum += slots[at] == 0 ? 0 : flags((int) slots[at] - 1);
        }
        prefetched = sum;
    }

    /** The same for listed entries. */
    void prefetch(int[] listed, int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum += flags(listed[i]);
        }
        prefetched = sum;
    }

    /** The key must be new. */
    int add(ByteWriter key, byte @Nullable [] value, int flags) {
        if (value != null) {
            usualLength = value.length > LONGEST_INLINE ? 0 : value.length;
        }
        int bytes = (HEADER_BYTES + key.length() + usualLength + SPARE_BYTES + 3) & ~3;
        int entry = allocate(bytes);
        byte[] chunk = chunk(entry);
        int at = offset(entry);
        Bytes.setInt(chunk, at, key.length());
        chunk[at + FLAGS] = (byte) flags;
        chunk[at + ROOM] = (byte) (bytes - HEADER_BYTES - key.length());
        System.arraycopy(key.array(), 0, chunk, at + HEADER_BYTES, key.length());
        setValue(entry, value);

        int hash = Bytes.hash(key.array(), 0, key.length());
        slots[probe(key, hash)] = (long) hash << 32 | (entry + 1);
        if (++size == slots.length / 4 * 3) {
            grow();
        }
        return entry;
    }

    byte[] key(int entry) {
        int at = offset(entry);
        return Arrays.copyOfRange(chunk(entry), at + HEADER_BYTES, valueAt(chunk(entry), at));
    }

    int compareKey(int entry, byte[] key, int length) {
        byte[] chunk = chunk(entry);
        int at = offset(entry);
        return Arrays.compareUnsigned(chunk, at + HEADER_BYTES, valueAt(chunk, at), key, 0, length);
    }

    void appendTo(Changes changes, int entry) {
        byte[] chunk = chunk(entry);
        int at = offset(entry);
        int length = chunk[at + LENGTH];
        if (length >= 0) {
            changes.append(chunk, at + HEADER_BYTES, Bytes.getInt(chunk, at), chunk, valueAt(chunk, at), length);
        } else {
            changes.append(chunk, at + HEADER_BYTES, Bytes.getInt(chunk, at), value(entry));
        }
    }

    int firstKeyByte(int entry) {
        return chunk(entry)[offset(entry) + HEADER_BYTES] & 0xFF;
    }

    /** Later writes do not change the array. */
    byte @Nullable [] value(int entry) {
        byte[] chunk = chunk(entry);
        int at = offset(entry);
        int length = chunk[at + LENGTH];
        int from = valueAt(chunk, at);
        if (length >= 0) {
            return Arrays.copyOfRange(chunk, from, from + length);
        }
        return length == ABSENT ? null : apart.get(Bytes.getInt(chunk, from));
    }

    /** Or -1 if it has no value. */
    int valueLength(int entry) {
        int length = chunk(entry)[offset(entry) + LENGTH];
        byte[] value = length == APART ? value(entry) : null;
        return value == null ? Math.max(-1, length) : value.length;
    }

    /** May keep the array. */
    void setValue(int entry, byte @Nullable [] value) {
        byte[] chunk = chunk(entry);
        int at = offset(entry);
        int from = valueAt(chunk, at);
        if (chunk[at + LENGTH] == APART) {
            heldBytes += footprint(value) - footprint(apart.set(Bytes.getInt(chunk, from), value));
        } else if (value == null) {
            chunk[at + LENGTH] = ABSENT;
        } else if (value.length <= chunk[at + ROOM]) {
            chunk[at + LENGTH] = (byte) value.length;
            System.arraycopy(value, 0, chunk, from, value.length);
        } else {
            chunk[at + LENGTH] = APART;
            Bytes.setInt(chunk, from, apart.size());
            apart.add(value);
            heldBytes += footprint(value);
            usualLength = value.length > LONGEST_INLINE ? 0 : value.length;
        }
    }

    int flags(int entry) {
        return chunk(entry)[offset(entry) + FLAGS];
    }

    void setFlags(int entry, int flags) {
        chunk(entry)[offset(entry) + FLAGS] = (byte) flags;
    }

    long sizeBytes() {
        return size == 0 ? 0 : heldBytes + (long) slots.length * Long.BYTES;
    }

    private byte[] chunk(int entry) {
        return chunks[entry >>> 16];
    }

    private static int offset(int entry) {
        return (entry & 0xFFFF) << 2;
    }

    private static int valueAt(byte[] chunk, int at) {
        return at + HEADER_BYTES + Bytes.getInt(chunk, at);
    }

    private static int footprint(byte @Nullable [] value) {
        return value == null ? 0 : ARRAY_OVERHEAD_BYTES + value.length;
    }

    /** Chunks start small, since a node may have thousands of tables. A longer key gets one of its own. */
    private int allocate(int bytes) {
        if (chunkCount == 0 || filled + bytes > chunks[chunkCount - 1].length) {
            if (chunkCount == chunks.length) {
                chunks = Arrays.copyOf(chunks, 2 * chunkCount);
            }
            int length = Math.max(bytes, Math.min(LARGEST_CHUNK, SMALLEST_CHUNK << Math.min(chunkCount, 16)));
            chunks[chunkCount++] = new byte[length];
            heldBytes += length;
            filled = 0;
        }
        int entry = Math.multiplyExact(chunkCount - 1, 1 << 16) | filled >> 2;
        filled += bytes;
        return entry;
    }

    /** The slot that holds the key, or else the free one where it belongs. */
    private int probe(ByteWriter key, int hash) {
        int mask = slots.length - 1;
        for (int at = hash & mask; ; at = (at + 1) & mask) {
            long slot = slots[at];
            if (slot == 0 || ((int) (slot >>> 32) == hash && holds((int) slot - 1, key))) {
                return at;
            }
        }
    }

    private boolean holds(int entry, ByteWriter key) {
        byte[] chunk = chunk(entry);
        int at = offset(entry);
        return Arrays.equals(chunk, at + HEADER_BYTES, valueAt(chunk, at), key.array(), 0, key.length());
    }

    private void grow() {
        long[] larger = new long[2 * slots.length];
        int mask = larger.length - 1;
        for (long slot : slots) {
            if (slot != 0) {
                int at = (int) (slot >>> 32) & mask;
                while (larger[at] != 0) {
                    at = (at + 1) & mask;
                }
                larger[at] = slot;
            }
        }
        slots = larger;
    }
}
