package io.millrace.runtime.task;

import io.millrace.runtime.wire.Header;
import io.millrace.runtime.wire.RecordBlock;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The record that an input has come to in a block. It moves on, so it must not be kept. */
final class Incoming {
    final RecordBlock block;
    private final int end;
    private int number;

    /** For the records from {@code first} up to {@code end}, of which there must be one. */
    Incoming(RecordBlock block, int first, int end) {
        this.block = block;
        this.number = first;
        this.end = end;
    }

    /** Returns whether there was another. */
    boolean advance() {
        return ++number < end;
    }

    long offset() {
        return block.offset(number);
    }

    long timestampMillis() {
        return block.timestampMillis(number);
    }

    byte[] bytes() {
        return block.bytes();
    }

    boolean hasKey() {
        return keyLength() != RecordBlock.ABSENT;
    }

    int keyAt() {
        return block.keyAt(number);
    }

    int keyLength() {
        return block.keyLength(number);
    }

    boolean hasValue() {
        return valueLength() != RecordBlock.ABSENT;
    }

    int valueAt() {
        return block.valueAt(number);
    }

    int valueLength() {
        return block.valueLength(number);
    }

    /** A view that may be kept, as is the value below. */
    @Nullable
    ByteBuffer key() {
        return block.key(number);
    }

    @Nullable
    ByteBuffer value() {
        return block.value(number);
    }

    List<Header> headers() {
        return block.headers(number);
    }
}
