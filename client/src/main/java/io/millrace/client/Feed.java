package io.millrace.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The items of a streamed response, for one consumer. A thread of its own reads the socket, because such a read can
 * neither time out nor be interrupted. Closing the feed drops the connection, which stops the query.
 */
public final class Feed<T> implements AutoCloseable {
    private static final int READ_AHEAD = 256;

    private final BlockingQueue<Arrival<T>> arrivals = new ArrayBlockingQueue<>(READ_AHEAD);
    private final InputStream body;
    private final Thread reader;
    private @Nullable Arrival<T> head;
    private volatile boolean closed;

    /** Runs on the feed's thread. */
    interface Decoder<T> {
        void decode(InputStream body, Sink<T> items) throws IOException, InterruptedException;
    }

    interface Sink<T> {
        void accept(T item) throws InterruptedException;
    }

    /** With neither, the end. */
    private record Arrival<T>(@Nullable T item, @Nullable RuntimeException failure) {}

    Feed(InputStream body, Decoder<T> decoder, Function<IOException, Failure> describe) {
        this.body = body;
        this.reader = new Thread(() -> read(decoder, describe), "millrace-response");
        reader.setDaemon(true);
        reader.start();
    }

    private void read(Decoder<T> decoder, Function<IOException, Failure> describe) {
        try {
            RuntimeException failure = null;
            try {
                decoder.decode(body, item -> arrivals.put(new Arrival<>(item, null)));
            } catch (IOException e) {
                failure = describe.apply(e);
            } catch (RuntimeException e) {
                failure = e;
            }
            arrivals.put(new Arrival<>(null, failure));
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits at most so long for {@link #next} to have an answer. */
    public boolean isReadyWithin(Duration patience) throws InterruptedException {
        if (head == null && !closed) {
            head = arrivals.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        }
        return head != null || closed;
    }

    /**
     * Waits for the next item; null at the end, and once it is closed.
     *
     * @throws Failure once the items that came before it have been taken
     */
    public @Nullable T next() throws InterruptedException {
        Arrival<T> arrival = head != null || closed ? head : arrivals.take();
        if (arrival == null || closed) {
            return null;
        }
        head = arrival.item() == null ? arrival : null;
        if (arrival.failure() != null) {
            throw arrival.failure();
        }
        return arrival.item();
    }

    @Override
    public void close() {
        closed = true;
        arrivals.offer(new Arrival<>(null, null)); // For a consumer that waits. If there is no room, none does.
        reader.interrupt();
        try {
            body.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
