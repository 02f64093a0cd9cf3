package io.millrace.system.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * Whatever a client sends to the Postgres port, the node reports no fault of its own and ends the connection when asked.
 *
 * <p>The input is messages with {@code |} between them, each a type and a body, and they get their right lengths so that
 * most reach past the framing. The type {@code ^} replaces the usual login, and {@code !} sends its body as it stands.
 */
public final class WireTarget implements Consumer<byte[]> {
    private static final String LOGIN = "^\0\3\0\0user\0fuzz\0statement_timeout\0" + "500\0\0";
    private static final int PATIENCE_MILLIS = 120_000;

    private final URI address;

    public WireTarget(String url) {
        address = URI.create(url);
    }

    @Override
    public void accept(byte[] input) {
        String text = new String(input, ISO_8859_1);
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        boolean framed = true;
        for (String message : ((text.startsWith("^") ? "" : LOGIN + "|") + text + "|X").split("\\|+", -1)) {
            byte[] bytes = message.getBytes(ISO_8859_1);
            if (bytes[0] != '!') {
                sent.write(bytes, 0, bytes[0] == '^' ? 0 : 1);
                sent.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                        .putInt(bytes.length - 1 + Integer.BYTES)
                        .array());
            }
            framed &= bytes[0] != '!' && (bytes[0] != '^' || message.equals(LOGIN));
            sent.write(bytes, 1, bytes.length - 1);
        }
        String replies = exchange(sent.toByteArray(), framed);
        int fault = replies.indexOf("\0CXX000\0M");
        if (fault >= 0) {
            throw new AssertionError(replies.substring(fault).replace('\0', ' '));
        }
    }

    /** Unless all is framed, the node may be left waiting for the rest of a message. */
    private String exchange(byte[] sent, boolean framed) {
        ByteArrayOutputStream replies = new ByteArrayOutputStream();
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            try {
                socket.getOutputStream().write(sent);
                if (!framed) {
                    socket.shutdownOutput();
                }
                socket.getInputStream().transferTo(replies);
            } catch (SocketException reset) {
                // The node ended the connection with some of it unread.
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return replies.toString(ISO_8859_1);
    }
}
