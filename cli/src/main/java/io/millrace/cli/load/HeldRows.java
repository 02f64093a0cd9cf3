package io.millrace.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Json;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rows that wait in a temporary file until it is known how to read them. All are added before any is taken. */
final class HeldRows implements RowReader, Closeable {
    private final SeekableByteChannel file;
    private final Writer writer;
    private @Nullable BufferedReader reader;
    private long line;

    HeldRows() throws IOException {
        file = Files.newByteChannel(
                Files.createTempFile("millrace-load-", ".rows"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        writer = new BufferedWriter(new OutputStreamWriter(Channels.newOutputStream(file), UTF_8));
    }

    void add(JsonNode row, long itsLine) throws IOException {
        writer.write(itsLine + " " + Json.write(row) + "\n");
    }

    void rewind() throws IOException {
        writer.flush();
        reader = new BufferedReader(Channels.newReader(file.position(0), UTF_8));
    }

    @Override
    public @Nullable JsonNode next() throws IOException {
        String text = Objects.requireNonNull(reader).readLine();
        if (text == null) {
            return null;
        }
        int space = text.indexOf(' ');
        line = Long.parseLong(text, 0, space, 10);
        return Json.parse(text.substring(space + 1));
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
