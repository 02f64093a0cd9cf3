package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.StateException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays the changelogs of some tasks that wait to start, all at once, on its own thread. Thread-safe. */
final class Restorer extends ClientThread {
    private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);

    private final BlockingQueue<ChangelogReader.Replay> submitted = new LinkedBlockingQueue<>();
    private final Platform platform;
    private final Database database;
    private final ChangelogReader reader;

    Restorer(KafkaAccess kafka, int index, Database database, long budgetBytes) {
        super("millrace-restore-" + index);
        platform = kafka.platform();
        this.database = database;
        reader = new ChangelogReader(kafka, "restore-" + index, 50, budgetBytes);
    }

    void submit(ChangelogReader.Replay replay) {
        submitted.add(replay);
    }

    @Override
    protected void step() throws InterruptedException {
        for (ChangelogReader.Replay next = platform.take(submitted, reader.isIdle() ? 100 : 0);
                next != null;
                next = submitted.poll()) {
            reader.begin(next);
        }
        boolean restoring = !reader.isIdle();
        reader.poll(Duration.ofMillis(20));
        // Or a node that crashes again soon would have it all to do again.
        if (restoring && reader.isIdle() && database.unflushedBytes() >= Housekeeper.WORTH_FLUSHING_BYTES) {
            flush();
        }
    }

    private void flush() {
        try {
            database.flush();
        } catch (StateException e) {
            LOG.debug("Could not flush after a restore", e); // The next write fails too, and is reported.
        }
    }

    @Override
    protected void release() {
        reader.close();
    }
}
