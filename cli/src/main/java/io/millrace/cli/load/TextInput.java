package io.millrace.cli.load;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The text of an input: unzipped if need be, decoded, and without a byte order mark. It is UTF-16 or UTF-32 if it
 * starts so, and else UTF-8, unless the first bytes that are not ASCII are not UTF-8: then it is Windows-1252. Unlike an
 * InputStreamReader this hands over all the text before a bad byte, so that the fault is met on its own line.
 */
final class TextInput extends Reader {
    /** Far above what Kafka takes in a record. It keeps an unclosed quote from drawing a whole file into memory. */
    private static final int MAX_ROW_CHARS = 16 << 20;

    private static final int BUFFER_SIZE = 1 << 16;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final InputStream source;
    private final Runnable beforeWaiting;
    private final Consumer<String> remarks;
    private CharsetDecoder decoder;

    /** Whether the encoding is still a guess, since all the text has been ASCII. */
    private boolean undecided;

    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE).flip();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
    private boolean ended;
    private int charsInRow;

    /** @param beforeWaiting runs whenever reading on might block, as on a quiet pipe */
    TextInput(InputStream input, @Nullable Charset encoding, Runnable beforeWaiting, Consumer<String> remarks)
            throws IOException {
        PushbackInputStream peeking = new PushbackInputStream(input, 2);
        byte[] magic = peeking.readNBytes(2);
        peeking.unread(magic);
        boolean zipped = magic.length == 2 && magic[0] == 0x1f && magic[1] == (byte) 0x8b;
        this.source = zipped ? unzipped(peeking) : peeking;
        this.beforeWaiting = beforeWaiting;
        this.remarks = remarks;
        while (!ended && bytes.remaining() < 4) {
            readBytes();
        }
        decoder = (encoding == null ? recognize(bytes) : encoding).newDecoder();
        undecided = encoding == null && decoder.charset().equals(StandardCharsets.UTF_8);
        if (fill() && chars.get(0) == BYTE_ORDER_MARK) {
            chars.get();
        }
    }

    /** Java takes the end of one of several joined gzip files for the end of all, if a pipe happens to be empty then. */
    private static InputStream unzipped(InputStream zipped) throws IOException {
        return new GZIPInputStream(
                new FilterInputStream(zipped) {
                    @Override
                    public int available() {
                        return 1;
                    }
                },
                BUFFER_SIZE);
    }

    private static Charset recognize(ByteBuffer start) throws BadInput {
        int first = start.remaining() < 4 ? 0x01010101 : start.getInt(0);
        if (first == 0x504B0304 || first == 0xD0CF11E0 || first == 0x50415231) {
            throw new BadInput("this is a workbook, an archive or a Parquet file. Save its rows as CSV");
        }
        if (first == 0xFFFE0000 || first == 0xFEFF) {
            return Charset.forName("UTF-32");
        }
        if (first >>> 16 == 0xFFFE || (first & 0x00FF00FF) == 0) {
            return StandardCharsets.UTF_16LE;
        }
        return first >>> 16 == 0xFEFF || (first & 0xFF00FF00) == 0 ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
    }

    /** The text that has arrived and is still unread: at least a line, if there is one. */
    String preview() throws IOException {
        fill();
        while (!ended
                && chars.remaining() < BUFFER_SIZE / 2
                && bytes.remaining() < BUFFER_SIZE / 2
                && (source.available() > 0 || chars.chars().noneMatch(c -> c == '\n' || c == '\r'))) {
            readBytes();
            decode();
        }
        return chars.toString();
    }

    /** Adds to the unread text. */
    private CoderResult decode() {
        int bytesBefore = bytes.remaining();
        int charsBefore = chars.remaining();
        CoderResult result = decoder.decode(bytes, chars.compact(), ended);
        undecided &= bytesBefore - bytes.remaining() == chars.position() - charsBefore;
        if (result.isError() && undecided) {
            undecided = false;
            decoder = Charset.forName("windows-1252").newDecoder();
            remarks.accept("The text is not UTF-8, so it is read as Windows-1252. If that is wrong, give --encoding.");
            result = decoder.decode(bytes, chars, ended);
        }
        chars.flip();
        return result;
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
            CoderResult result = decode();
            if (chars.hasRemaining()) {
                break;
            }
            if (result.isError()) {
                throw new BadInput("the text is not " + decoder.charset() + ". Give its encoding with --encoding");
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
