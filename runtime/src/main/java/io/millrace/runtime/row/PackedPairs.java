package io.millrace.runtime.row;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keys and values, numbered from 0 and copied side by side into a few large arrays. An epoch holds hundreds of thousands
 * for a second or more, and as objects the collector would move each of them several times. Either may be absent.
 */
public final class PackedPairs {
    /** The length of what is absent. */
    public static final int ABSENT = -1;

    /** Chunks start small, since most epochs are. */
    private static final int SMALLEST_CHUNK = 128;

    private static final int LARGEST_CHUNK = 256 << 10;

    /** Anything longer gets a chunk of its own. */
    private static final int LONGEST_SHARING = LARGEST_CHUNK / 64;

    // A pair's place in the index has these for its key, and then for its value.
    private static final int CHUNK = 0;
    private static final int OFFSET = 1;
    private static final int LENGTH = 2;
    private static final int VALUE = 3;
    private static final int INTS_PER_PAIR = 6;

    private static final int FETCHED_AT_ONCE = 64;
    private static final byte[] NONE = {};

    /** Also the arrays that it was given to keep. */
    private byte[][] chunks = {NONE};

    private int chunkCount = 1;
    private int open;
    private int filled;
    private int[] index;
    private int size;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
    private int prefetched;

    public PackedPairs() {
        this(0);
    }

    /** With room in its index for so many. */
    public PackedPairs(int expected) {
        index = new int[expected * INTS_PER_PAIR];
    }

    public int size() {
        return size;
    }

    /** Starts a pair with a copy of this key and no value, and returns its number. */
    public int add(byte[] key, int offset, int length) {
        int at = size * INTS_PER_PAIR;
        if (at == index.length) {
            index = Arrays.copyOf(index, Math.max(4 * INTS_PER_PAIR, 2 * at));
        }
        place(at, key, offset, length);
        index[at + VALUE + LENGTH] = ABSENT;
        return size++;
    }

    /** Copies the value, over the pair's former copy if it fits there. Returns how many more bytes that took. */
    public int setValue(int pair, byte[] value, int offset, int length) {
        int at = pair * INTS_PER_PAIR + VALUE;
        if (length > index[at + LENGTH] || isWhole(at)) {
            int freed = index[at + LENGTH] > LONGEST_SHARING ? index[at + LENGTH] : 0;
            if (freed > 0) {
                chunks[index[at + CHUNK]] = NONE;
            }
            place(at, value, offset, length);
            return Math.max(0, length) - freed;
        }
        System.arraycopy(value, offset, chunks[index[at + CHUNK]], index[at + OFFSET], Math.max(0, length));
        index[at + LENGTH] = length;
        return 0;
    }

    /** Makes the array itself the pair's value. It must not change afterwards. */
    public void keepValue(int pair, byte[] value) {
        int at = pair * INTS_PER_PAIR + VALUE;
        index[at + CHUNK] = addChunk(value);
        index[at + OFFSET] = 0;
        index[at + LENGTH] = value.length;
    }

    public int keyLength(int pair) {
        return index[pair * INTS_PER_PAIR + LENGTH];
    }

    public int valueLength(int pair) {
        return index[pair * INTS_PER_PAIR + VALUE + LENGTH];
    }

    /** From 0 to 255, and 0 beyond the key's end. */
    private int keyByte(int pair, int place) {
        int at = pair * INTS_PER_PAIR;
        return place < index[at + LENGTH] ? chunks[index[at + CHUNK]][index[at + OFFSET] + place] & 0xFF : 0;
    }

    /** Four bytes of the key, the first in the highest place, with 0 beyond its end. */
    public int keyInt(int pair, int place) {
        int at = pair * INTS_PER_PAIR;
        int left = index[at + LENGTH] - place;
        byte[] chunk = chunks[index[at + CHUNK]];
        int from = index[at + OFFSET] + place;
        if (left > 0 && from + Integer.BYTES <= chunk.length) {
            return Bytes.getInt(chunk, from) & (int) ~(0xFFFFFFFFL >>> (Byte.SIZE * Math.min(left, Integer.BYTES)));
        }
        return keyByte(pair, place) << 24 | keyByte(pair, place + 1) << 16 | keyByte(pair, place + 2) << 8;
    }

    /** By their bytes, without a sign. Neither may be absent. */
    public int compareKeys(int pair, int other) {
        int a = pair * INTS_PER_PAIR;
        int b = other * INTS_PER_PAIR;
        return Arrays.compareUnsigned(
                chunks[index[a + CHUNK]],
                index[a + OFFSET],
                index[a + OFFSET] + index[a + LENGTH],
                chunks[index[b + CHUNK]],
                index[b + OFFSET],
                index[b + OFFSET] + index[b + LENGTH]);
    }

    /**
     * For a loop over the listed pairs to call at each place. Now and then it brings the next ones into the processor's
     * cache. In so short a loop as its own, the processor waits for many at once.
     */
    public void prefetch(int[] pairs, int place) {
        if (place % FETCHED_AT_ONCE == 0) {
            int sum = 0;
            for (int i = place; i < Math.min(pairs.length, place + FETCHED_AT_ONCE); i++) {
                sum += keyByte(pairs[i], 0);
            }
            prefetched = sum;
        }
    }

    /** The array never changes, and must not be changed. So too for the method below. */
    public byte @Nullable [] key(int pair) {
        return toArray(pair * INTS_PER_PAIR);
    }

    public byte @Nullable [] value(int pair) {
        return toArray(pair * INTS_PER_PAIR + VALUE);
    }

    /** Returns where the copy ends, as does the method below. */
    public int copyKey(int pair, byte[] target, int start) {
        return copy(pair * INTS_PER_PAIR, target, start);
    }

    public int copyValue(int pair, byte[] target, int start) {
        return copy(pair * INTS_PER_PAIR + VALUE, target, start);
    }

    private int copy(int at, byte[] target, int start) {
        int length = Math.max(0, index[at + LENGTH]);
        Bytes.copy(chunks[index[at + CHUNK]], index[at + OFFSET], target, start, length);
        return start + length;
    }

    private byte @Nullable [] toArray(int at) {
        byte[] chunk = chunks[index[at + CHUNK]];
        if (index[at + LENGTH] == ABSENT) {
            return null;
        }
        return isWhole(at)
                ? chunk
                : Arrays.copyOfRange(chunk, index[at + OFFSET], index[at + OFFSET] + index[at + LENGTH]);
    }

    private boolean isWhole(int at) {
        return index[at + LENGTH] == chunks[index[at + CHUNK]].length;
    }

    private void place(int at, byte[] source, int offset, int length) {
        index[at + LENGTH] = length;
        index[at + CHUNK] = 0;
        index[at + OFFSET] = 0;
        if (length > LONGEST_SHARING) {
            index[at + CHUNK] = addChunk(Arrays.copyOfRange(source, offset, offset + length));
        } else if (length > 0) {
            if (filled + length > chunks[open].length) {
                int room = Math.min(LARGEST_CHUNK, Math.max(SMALLEST_CHUNK, 2 * chunks[open].length));
                open = addChunk(new byte[Math.max(length, room)]);
                filled = 0;
            }
            System.arraycopy(source, offset, chunks[open], filled, length);
            index[at + CHUNK] = open;
            index[at + OFFSET] = filled;
            filled += length;
        }
    }

    private int addChunk(byte[] chunk) {
        if (chunkCount == chunks.length) {
            chunks = Arrays.copyOf(chunks, 2 * chunkCount);
        }
        chunks[chunkCount] = chunk;
        return chunkCount++;
    }
}
