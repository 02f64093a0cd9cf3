package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Replays the changelogs of the tasks that wait to start, all at once, on its own thread. A node has several. Thread-safe. */
public final class Restorer extends ClientThread {
    /** More would share the budget out into batches too small to sort with profit. */
    private static final int MOST_THREADS = 4;

    private final AtomicInteger replays = new AtomicInteger();
    private final BlockingQueue<ChangelogReader.Replay> submitted = new LinkedBlockingQueue<>();
    private final Platform platform;
    private final ChangelogReader reader;

    private Restorer(KafkaAccess kafka, int number, long budgetBytes) {
        super("millrace-restore-" + number);
        platform = kafka.platform();
        reader = new ChangelogReader(kafka, "restore-" + number, 50, budgetBytes);
    }

    /** They share the budget. */
    public static List<Restorer> forWorkers(int workers, KafkaAccess kafka, long budgetBytes) {
        int count = Math.min(workers, MOST_THREADS);
        return IntStream.range(0, count)
                .mapToObj(number -> new Restorer(kafka, number, budgetBytes / count))
                .toList();
    }

    /** By the one that has least to do. It ends by itself, with a failure, if the claim on the state lapses. */
    static CompletableFuture<@Nullable Void> restore(List<Restorer> all, ChangelogReader.Replay replay) {
        Restorer chosen;
        synchronized (all) {
            chosen = Collections.min(all, Comparator.comparingInt(restorer -> restorer.replays.get()));
            chosen.replays.incrementAndGet();
        }
        chosen.submitted.add(replay);
        return replay.result.whenComplete((done, failure) -> chosen.replays.decrementAndGet());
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
