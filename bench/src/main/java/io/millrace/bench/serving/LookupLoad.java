package io.millrace.bench.serving;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.bench.harness.Percentiles;
import io.millrace.client.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.LongFunction;

/**
 * Looks up random accounts over HTTP/1.1, with the key as a literal in the SQL, and checks every reply. It shares the
 * cores with the server, so it is one thread on bare sockets. A connection carries one request at a time.
 */
final class LookupLoad implements AutoCloseable {
    private static final int CONNECTIONS = 32;
    private static final String LENGTH = "content-length: ";
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final class Connection {
        final SocketChannel channel;
        final ByteBuffer reply = ByteBuffer.allocate(4 << 10);
        long id;
        long dueNanos;

        Connection(SocketChannel channel) {
            this.channel = channel;
        }
    }

    private final Selector selector = Selector.open();
    private final Queue<Connection> idle = new ArrayDeque<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private final int keys;
    private final LongFunction<String> expected;
    private final String head;

    /** {@code expected} gives what the reply about an account must contain. */
    LookupLoad(String url, int keys, LongFunction<String> expected) throws IOException {
        URI server = URI.create(url);
        this.keys = keys;
        this.expected = expected;
        this.head = "POST /query-stream HTTP/1.1\r\nhost: " + server.getAuthority()
                + "\r\ncontent-type: application/json\r\n" + LENGTH;
        while (idle.size() < CONNECTIONS) {
            SocketChannel channel = SocketChannel.open(new InetSocketAddress(server.getHost(), server.getPort()));
            Connection connection = new Connection(channel);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                    .configureBlocking(false)
                    .register(selector, SelectionKey.OP_READ, connection);
            idle.add(connection);
        }
    }

    /** Returns how many were answered each second. */
    double flatOut(Duration length) throws IOException {
        long began = System.nanoTime();
        return run(length, 0).count() * 1e9 / (System.nanoTime() - began);
    }

    /** Each is timed from when it was due, even if no connection was free then. */
    Percentiles paced(Duration length, int perSecond) throws IOException {
        return run(length, 1_000_000_000L / perSecond);
    }

    private Percentiles run(Duration length, long gapNanos) throws IOException {
        Percentiles times = new Percentiles();
        long dueNanos = System.nanoTime();
        long endNanos = dueNanos + length.toNanos();
        while (dueNanos - endNanos < 0 || idle.size() < CONNECTIONS) {
            long now = System.nanoTime();
            if (now - endNanos > PATIENCE.toNanos()) {
                throw new Failure("The server has stopped answering lookups, or cannot keep up at all.");
            }
            dueNanos = gapNanos == 0 ? now : dueNanos;
            for (; !idle.isEmpty() && dueNanos - now <= 0 && dueNanos - endNanos < 0; dueNanos += gapNanos) {
                send(idle.remove(), dueNanos);
            }
            selector.select(1);
            for (SelectionKey ready : selector.selectedKeys()) {
                Connection connection = (Connection) ready.attachment();
                if (receive(connection)) {
                    times.add(System.nanoTime() - connection.dueNanos);
                    idle.add(connection);
                }
            }
            selector.selectedKeys().clear();
        }
        return times;
    }

    private void send(Connection connection, long dueNanos) throws IOException {
        connection.id = random.nextInt(keys);
        connection.dueNanos = dueNanos;
        String body = "{\"sql\":\"SELECT * FROM accounts WHERE id = " + connection.id + ";\"}";
        ByteBuffer request = ByteBuffer.wrap((head + body.length() + "\r\n\r\n" + body).getBytes(US_ASCII));
        while (request.hasRemaining()) {
            connection.channel.write(request);
        }
    }

    /** Returns whether the reply is whole. */
    private boolean receive(Connection connection) throws IOException {
        if (connection.channel.read(connection.reply) < 0) {
            throw new Failure("The server closed a connection.");
        }
        String reply = new String(connection.reply.array(), 0, connection.reply.position(), US_ASCII);
        int body = reply.indexOf("\r\n\r\n") + 4;
        int length = reply.indexOf(LENGTH) + LENGTH.length();
        boolean whole = body >= 4
                && (length < LENGTH.length()
                        ? reply.endsWith("\r\n0\r\n\r\n")
                        : reply.length() - body >= Integer.parseInt(reply, length, reply.indexOf('\r', length), 10));
        if (whole) {
            if (!reply.startsWith("HTTP/1.1 200") || reply.indexOf(expected.apply(connection.id), body) < 0) {
                throw new Failure("A wrong reply about account " + connection.id + ": " + reply);
            }
            connection.reply.clear();
        }
        return whole;
    }

    @Override
    public void close() throws IOException {
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }
}
