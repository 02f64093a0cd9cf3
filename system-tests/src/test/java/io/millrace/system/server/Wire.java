package io.millrace.system.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The network between one node and the brokers: a relay for each, which can fail. */
final class Wire implements AutoCloseable {
    enum State {
        WHOLE,
        /** Connections are reset, and so are new ones. */
        CUT,
        /** Requests arrive and their replies do not, so that no outcome is known. */
        DEAF
    }

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<ServerSocket> listeners = new ArrayList<>();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile State state = State.WHOLE;

    /** Returns the port that leads to the given one. */
    int relayTo(int port) throws IOException {
        ServerSocket listener = new ServerSocket(Ports.take(), 100, InetAddress.getLoopbackAddress());
        listeners.add(listener);
        threads.execute(() -> {
            while (!listener.isClosed()) {
                accept(listener, port);
            }
        });
        return listener.getLocalPort();
    }

    /** A connection that has lost bytes cannot go on, so all end unless they are only going deaf. */
    void become(State next) {
        state = next == State.DEAF ? next : State.CUT;
        if (next != State.DEAF) {
            sockets.forEach(this::end);
        }
        state = next;
    }

    private void accept(ServerSocket listener, int port) {
        Socket broker = new Socket();
        Socket node;
        try {
            node = listener.accept();
        } catch (IOException closed) {
            return;
        }
        sockets.addAll(List.of(node, broker));
        try {
            broker.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            threads.execute(() -> copy(node, broker, false));
            threads.execute(() -> copy(broker, node, true));
        } catch (IOException brokerIsDown) {
            end(node);
            end(broker);
        }
    }

    private void copy(Socket from, Socket to, boolean replies) {
        byte[] buffer = new byte[32 << 10];
        try {
            to.setTcpNoDelay(true);
            for (int length;
                    state != State.CUT && (length = from.getInputStream().read(buffer)) > 0; ) {
                if (state == State.WHOLE || !replies) {
                    to.getOutputStream().write(buffer, 0, length);
                }
            }
        } catch (IOException ended) {
            // The other end learns of it below.
        } finally {
            end(from);
            end(to);
        }
    }

    private void end(Socket socket) {
        sockets.remove(socket);
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException alreadyClosed) {
            // Both directions end it.
        }
    }

    @Override
    public void close() throws IOException {
        for (ServerSocket listener : listeners) {
            listener.close();
        }
        become(State.CUT);
        threads.shutdown();
    }
}
