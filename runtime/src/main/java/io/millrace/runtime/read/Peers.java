package io.millrace.runtime.read;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** How a node reaches the others. The server supplies it, and hands what arrives to {@link TableReads#answer}. */
public interface Peers {
    /** Until the server has connected its own. */
    Peers NONE = (endpoint, request, timeout) ->
            CompletableFuture.failedFuture(new IOException("this node is still starting"));

    /**
     * Sends a request and gives the whole reply. Does not block. It fails with a {@code TimeoutException} if the reply
     * is late, and with anything else if the node cannot be reached or refuses.
     *
     * @param endpoint the other node's base URL, from the slot map
     */
    CompletableFuture<byte[]> ask(String endpoint, byte[] request, Duration timeout);
}
