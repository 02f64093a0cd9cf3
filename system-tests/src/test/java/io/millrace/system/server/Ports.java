package io.millrace.system.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Ports for processes that must come back at the same address. They lie below the range that outgoing connections
 * draw from, so none is taken in between. {@code -Dports=N} gives the first to try.
 */
final class Ports {
    private static int next = Integer.getInteger("ports", 21_400);

    private Ports() {}

    static synchronized int take() {
        while (true) {
            try (ServerSocket socket = new ServerSocket(next++, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException inUse) {
                // The next is tried.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
