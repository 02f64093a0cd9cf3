package io.millrace.runtime.row;

/** Rows of one width, numbered from 0 and held side by side in three arrays, so that none is an object. */
public final class RowTable {
    private static final int SMALL = 16;
    private static final int BYTES_PER_CELL = 13;

    private final Row view;
    private int capacity = SMALL;
    private int size;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
    private long prefetched;

    public RowTable(int width) {
        view = new Row(width);
        view.resize(capacity);
    }

    /** Appends a row of NULLs and returns it, as {@link #at} would. */
    public Row add() {
        if (size == capacity) {
            capacity *= 2;
            view.resize(capacity);
        }
        at(size++).setAllNull();
        return view;
    }

    /** The row, to be read and changed in place until the next call. It has no time of its own. */
    public Row at(int index) {
        view.moveTo(index);
        return view;
    }

    /** Brings the listed rows into the processor's cache. It passes over negative numbers. */
    public void prefetch(int[] numbers, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += view.touch(Math.max(0, numbers[i]));
        }
        prefetched = sum;
    }

    public long sizeBytes() {
        return (long) size * view.width() * BYTES_PER_CELL;
    }

    /** Also gives back the memory of a large table. */
    public void clear() {
        size = 0;
        if (capacity > SMALL) {
            capacity = SMALL;
            view.resize(capacity);
        }
    }
}
