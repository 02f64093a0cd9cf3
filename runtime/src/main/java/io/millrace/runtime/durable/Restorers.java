package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.state.Database;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Shares the changelogs to be restored among a few threads. Thread-safe. */
public final class Restorers {
    private static final int MOST = 4;
    /** With less, a thread's batches are too small to be worth a file each. */
    private static final long LEAST_BYTES_EACH = 16 << 20;

    private final List<Restorer> threads;

    /** The budget is for all of them together. */
    public Restorers(KafkaAccess kafka, Database database, int workers, long budgetBytes) {
        int count = (int) Math.max(1, Math.min(Math.min(workers, MOST), budgetBytes / LEAST_BYTES_EACH));
        threads = IntStream.range(0, count)
                .mapToObj(index -> new Restorer(kafka, index, database, budgetBytes / count))
                .toList();
    }

    public List<? extends ClientThread> threads() {
        return threads;
    }

    /**
     * Ends by itself, with a failure, if the claim on the state lapses. A changelog always goes to the same thread, where
     * a new replay replaces the one before.
     */
    CompletableFuture<@Nullable Void> restore(ChangelogReader.Replay replay) {
        int place = replay.changelog.topic().hashCode() + replay.changelog.partition();
        threads.get(Math.floorMod(place, threads.size())).submit(replay);
        return replay.result;
    }
}
