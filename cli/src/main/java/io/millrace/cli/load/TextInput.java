package io.millrace.cli.load;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPInputStream;

/**
 * The text of an input: unzipped if need be, strictly UTF-8, and without a byte order mark. Unlike an
 * InputStreamReader it hands over all the text before a bad byte, so that the fault is met on its own line.
 */
final class TextInput extends Reader {
    /** Far above what Kafka takes in a record. It keeps an unclosed quote from drawing a whole file into memory. */
    private static final int MAX_ROW_CHARS = 16 << 20;

    private static final int BUFFER_SIZE = 1 << 16;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final InputStream source;
    private final Runnable beforeWaiting;
    private final CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE).flip();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
    private boolean ended;
    private int charsInRow;

    /** @param beforeWaiting runs whenever reading on might block, as on a quiet pipe */
    TextInput(InputStream input, Runnable beforeWaiting) throws IOException {
        PushbackInputStream peeking = new PushbackInputStream(input, 2);
        byte[] magic = peeking.readNBytes(2);
        peeking.unread(magic);
        boolean zipped = magic.length == 2 && magic[0] == 0x1f && magic[1] == (byte) 0x8b;
        this.source = zipped ? new GZIPInputStream(peeking, BUFFER_SIZE) : peeking;
        this.beforeWaiting = beforeWaiting;
        if (fill() && chars.get(0) == BYTE_ORDER_MARK) {
            chars.get();
        }
    }

    /** The text that has arrived and is still unread. */
    String preview() throws IOException {
        return fill() ? chars.toString() : "";
    }

    void startRow() {
        charsInRow = 0;
    }

    @Override
    public int read(char[] target, int offset, int length) throws IOException {
        if (charsInRow > MAX_ROW_CHARS) {
            throw new BadInput("the row is longer than " + (MAX_ROW_CHARS >> 20) + " MiB. Is a quote left open?");
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, chars.remaining());
        chars.get(target, offset, count);
        charsInRow += count;
        return count;
    }

    /** Returns false at the end of the input. */
    private boolean fill() throws IOException {
        while (!chars.hasRemaining()) {
            CoderResult result = decoder.decode(bytes, chars.clear(), ended);
            if (chars.flip().hasRemaining()) {
                break;
            }
            if (result.isError()) {
                throw new BadInput("the text is not UTF-8");
            }
            if (ended) {
                return false;
            }
            readBytes();
        }
        return true;
    }

    private void readBytes() throws IOException {
        if (source.available() == 0) {
            beforeWaiting.run();
        }
        bytes.compact();
        int count = source.read(bytes.array(), bytes.position(), bytes.remaining());
        ended = count < 0;
        bytes.position(bytes.position() + Math.max(count, 0)).flip();
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
