package io.millrace.runtime.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads record batches of format 2 into blocks. It decompresses only as much as the next block needs, however large the
 * batch. All numbers here are zigzag varints, and a length of -1 means null.
 *
 * <pre>
 * record  length  attributes:1  timestamp - batch's  offset - batch's  length key  length value  count  header*
 * header  length name  length value
 * </pre>
 */
final class BatchReader {
    /** Text that a row holds keeps its whole block alive, and a quiet task keeps its last row. */
    private static final int BLOCK_BYTES = 32 << 10;

    private static final int AHEAD_BYTES = 2 << 10;
    private static final int LONGEST_LENGTH_BYTES = 5;

    private final BufferSupplier buffers;
    private final RecordBlock.Builder block = new RecordBlock.Builder();
    /** The records of the block in the making, and from {@link #parsed} on what has been decompressed ahead. */
    private final ByteWriter window = new ByteWriter();

    private final ByteReader in = new ByteReader();
    private int parsed;

    private @Nullable InputStream source;
    private int stepBytes;
    private int recordsLeft;
    private long baseOffset;
    private long baseMillis;
    private boolean stampedByBroker;
    private long nextOffset;

    /** It passes over records below the offset. */
    BatchReader(long offset, BufferSupplier buffers) {
        this.nextOffset = offset;
        this.buffers = buffers;
    }

    /** The first offset that it has not read or passed. */
    long nextOffset() {
        return nextOffset;
    }

    void skipTo(long offset) {
        nextOffset = Math.max(nextOffset, offset);
    }

    void open(DefaultRecordBatch batch) {
        recordsLeft = batch.countOrNull();
        require(recordsLeft >= 0, "a negative count of records");
        baseOffset = batch.baseOffset();
        stampedByBroker = batch.timestampType() == TimestampType.LOG_APPEND_TIME;
        baseMillis = stampedByBroker ? batch.maxTimestamp() : batch.baseTimestamp();
        stepBytes = (int) Math.min(BLOCK_BYTES, 4L * batch.sizeInBytes());
        source = recordsLeft == 0 ? null : batch.recordInputStream(buffers);
    }

    /** Reads on until the block is full, or the open batch has ended. Returns whether it has. */
    boolean read() throws IOException {
        InputStream open = source;
        if (open == null) {
            return true;
        }
        for (; recordsLeft > 0; recordsLeft--) {
            if (isFull()) {
                return false;
            }
            readRecord(open);
        }
        require(parsed == window.length() && open.read() < 0, "more records than it declares");
        close();
        return true;
    }

    boolean isFull() {
        return parsed >= BLOCK_BYTES;
    }

    private void readRecord(InputStream open) throws IOException {
        need(open, LONGEST_LENGTH_BYTES);
        int length = Math.toIntExact(
                in.reset(window.array(), parsed, LONGEST_LENGTH_BYTES).readSigned());
        int start = in.position();
        require(length > 0, "a record without a length");
        need(open, Math.addExact(start - parsed, length));

        in.reset(window.array(), start + 1, length - 1);
        long millis = in.readSigned();
        long offset = baseOffset + in.readSigned();
        int keyLength = readLength();
        int keyAt = in.skip(Math.max(0, keyLength));
        int valueLength = readLength();
        int valueAt = in.skip(Math.max(0, valueLength));
        long headerCount = in.readSigned();
        List<Header> headers = headerCount == 0 ? List.of() : readHeaders(headerCount);
        require(in.remaining() == 0, "a record that differs from its length");
        parsed = in.position();
        if (offset >= nextOffset) {
            block.add(
                    offset, stampedByBroker ? baseMillis : baseMillis + millis, keyAt, keyLength, valueAt, valueLength);
            block.setHeaders(headers);
            nextOffset = offset + 1;
        }
    }

    private int readLength() {
        return Math.max(RecordBlock.ABSENT, Math.toIntExact(in.readSigned()));
    }

    private List<Header> readHeaders(long count) {
        require(count > 0 && count <= in.remaining(), "an impossible count of headers");
        List<Header> headers = new ArrayList<>();
        while (headers.size() < count) {
            int nameLength = readLength();
            String name = new String(in.array(), in.skip(nameLength), nameLength, UTF_8);
            int length = readLength();
            headers.add(new Header(
                    name,
                    length == RecordBlock.ABSENT
                            ? null
                            : Arrays.copyOfRange(in.array(), in.skip(length), in.position())));
        }
        return List.copyOf(headers);
    }

    /** Step by step, so that a false length takes no more memory than there are bytes. */
    private void need(InputStream open, int count) throws IOException {
        while (window.length() - parsed < count) {
            // Little more than fills the block, since the rest must be moved for the next one.
            int most = Math.min(stepBytes, Math.max(BLOCK_BYTES, parsed + count) + AHEAD_BYTES - window.length());
            int read = open.read(window.reserve(most), window.length(), most);
            require(read > 0, "fewer records than it declares");
            window.setLength(window.length() + read);
        }
    }

    private static void require(boolean sound, String fault) {
        if (!sound) {
            throw new InvalidRecordException("it has " + fault);
        }
    }

    /** The records read since the last call; null if there are none. */
    @Nullable
    RecordBlock take() {
        RecordBlock taken = block.isEmpty() ? null : block.build(Arrays.copyOf(window.array(), parsed));
        int ahead = window.length() - parsed;
        System.arraycopy(window.array(), parsed, window.array(), 0, ahead);
        window.setLength(ahead);
        parsed = 0;
        return taken;
    }

    /** Some codecs hold native memory until then. */
    void close() throws IOException {
        InputStream open = source;
        source = null;
        if (open != null) {
            open.close();
        }
    }
}
