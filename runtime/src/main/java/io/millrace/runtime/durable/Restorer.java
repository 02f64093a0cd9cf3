package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.state.Database;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Replays the changelogs of the tasks that wait to start, all at once, on its own thread. Thread-safe. */
public final class Restorer extends ClientThread {
    private final BlockingQueue<ChangelogReader.Replay> submitted = new LinkedBlockingQueue<>();
    private final Platform platform;
    private final ChangelogReader reader;

    public Restorer(KafkaAccess kafka, Database database, long budgetBytes) {
        super("millrace-restore");
        platform = kafka.platform();
        reader = new ChangelogReader(kafka, database, "restore", 50, budgetBytes);
    }

    /** Ends by itself, with a failure, if the claim on the state lapses. */
    CompletableFuture<@Nullable Void> restore(ChangelogReader.Replay replay) {
        submitted.add(replay);
        return replay.result;
    }

    @Override
    protected void step() throws InterruptedException {
        for (ChangelogReader.Replay next = platform.take(submitted, reader.isIdle() ? 100 : 0);
                next != null;
                next = submitted.poll()) {
            reader.begin(next);
        }
        reader.poll(Duration.ofMillis(20));
    }

    @Override
    protected void release() {
        reader.close();
    }
}
