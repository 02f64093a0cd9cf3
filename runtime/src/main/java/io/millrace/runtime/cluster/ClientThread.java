package io.millrace.runtime.cluster;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats one step with a Kafka client until it is closed. A step that fails is tried again. */
public abstract class ClientThread {
    private static final Logger LOG = LoggerFactory.getLogger(ClientThread.class);
    private static final long RETRY_MILLIS = 1_000;

    private final String name;
    private volatile @Nullable Thread thread;
    private volatile @Nullable String problem;
    private volatile boolean stopping;

    protected ClientThread(String name) {
        this.name = name;
    }

    /** Returns soon, also when there is nothing to do. */
    protected abstract void step() throws InterruptedException, ExecutionException;

    /** Runs last, on the thread. */
    protected abstract void release();

    /** Whether going on after this failure could do harm. */
    protected boolean isFatal(Exception failure) {
        return false;
    }

    /** {@code onFatal} is told why, if the thread ends without having been stopped. */
    final void start(Consumer<String> onFatal) {
        Thread started = new Thread(() -> run(onFatal), name);
        started.setDaemon(true);
        thread = started;
        started.start();
    }

    /** Why the last step failed, if it did. */
    public @Nullable String problem() {
        return problem;
    }

    private void run(Consumer<String> onFatal) {
        try {
            while (!stopping) {
                if (!tryStep()) {
                    Thread.sleep(RETRY_MILLIS);
                }
            }
        } catch (InterruptedException | InterruptException e) {
            LOG.debug("{} was interrupted", name, e);
        } catch (ExecutionException | RuntimeException | Error e) {
            LOG.error("{} cannot go on", name, e);
            onFatal.accept(name + " cannot go on: " + e);
        } finally {
            // Clients do not close properly on an interrupted thread.
            Thread.interrupted();
            release();
        }
    }

    /** Takes one step. False if it failed, and the next should wait a little. Throws if there must be no next. */
    public final boolean tryStep() throws InterruptedException, ExecutionException {
        try {
            step();
            problem = null;
            return true;
        } catch (KafkaException | ExecutionException e) {
            if (e instanceof InterruptException || isFatal(e)) {
                throw e;
            }
            String description = String.valueOf(e instanceof ExecutionException ? e.getCause() : e);
            if (!description.equals(problem)) {
                LOG.warn("{} will try again after {}", name, description);
            }
            problem = description;
            return false;
        }
    }

    /** Asks the thread to end after its step. */
    public final void stop() {
        stopping = true;
    }

    /** Waits for the end, interrupting a step that is stuck. Returns whether the thread has ended. */
    public final boolean awaitStopped(Duration patience) throws InterruptedException {
        Thread running = thread;
        if (running == null) {
            return true;
        }
        running.join(patience.toMillis());
        running.interrupt();
        running.join(patience.toMillis());
        return !running.isAlive();
    }
}
