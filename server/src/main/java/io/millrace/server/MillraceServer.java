package io.millrace.server;

import io.millrace.server.boot.StartupException;

/** A running node: its data directory, perhaps a broker, the engine and the HTTP API. */
@SuppressWarnings("DoNotCallSuggester") // The bodies come with the task runtime.
public final class MillraceServer implements AutoCloseable {
    private MillraceServer() {}

    /** Returns once the node takes requests and is healthy. */
    public static MillraceServer start(ServerOptions options) {
        throw new StartupException("This build cannot run a server.");
    }

    /** Where a client on this machine finds the HTTP API, with no trailing slash. */
    public String url() {
        throw new UnsupportedOperationException();
    }

    public String bootstrapServers() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
