package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import javax.net.SocketFactory;

/** A connection of its own to a node, on which a test says exactly what is sent and when. A character is a byte. */
final class RawSocket implements AutoCloseable {
    static final String PG_LOGIN = pgMessage("", "\0\3\0\0user\0me\0\0");
    static final String HTTP2_PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + http2Frame("\4\0", 0, "");

    private final Socket socket;
    private final StringBuilder unseen = new StringBuilder();

    RawSocket(String url) {
        this(url, SocketFactory.getDefault());
    }

    RawSocket(String url, SocketFactory factory) {
        URI address = URI.create(url);
        socket = unchecked(() -> factory.createSocket(address.getHost(), address.getPort()));
    }

    static String pgMessage(String type, String body) {
        return type + int32(body.length() + 4) + body;
    }

    static String http2Frame(String typeAndFlags, int stream, String payload) {
        return int32(payload.length()).substring(1) + typeAndFlags + int32(stream) + payload;
    }

    private static String int32(int value) {
        return new String(ByteBuffer.allocate(4).putInt(value).array(), ISO_8859_1);
    }

    RawSocket send(String text) {
        return unchecked(() -> {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
            return this;
        });
    }

    boolean hasNews() {
        return unchecked(() -> socket.getInputStream().available() > 0);
    }

    /** Waits for the text, and returns all that has come since the last call. */
    String await(String expected) {
        boolean open = true;
        while (open && unseen.indexOf(expected) < 0) {
            open = read();
        }
        String seen = unseen.toString();
        unseen.setLength(0);
        assertThat(seen).contains(expected);
        return seen;
    }

    /** Waits until the node closes the connection, and returns all that has come since the last call. */
    String awaitEnd() {
        boolean open = true;
        while (open) {
            open = read();
        }
        return await("");
    }

    private boolean read() {
        return unchecked(() -> {
            byte[] bytes = new byte[8 << 10];
            socket.setSoTimeout((int) Eventually.LIMIT.toMillis());
            int count = socket.getInputStream().read(bytes);
            unseen.append(new String(bytes, 0, Math.max(0, count), ISO_8859_1));
            return count >= 0;
        });
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    private static <T> T unchecked(Step<T> step) {
        try {
            return step.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        unchecked(() -> {
            socket.close();
            return this;
        });
    }
}
