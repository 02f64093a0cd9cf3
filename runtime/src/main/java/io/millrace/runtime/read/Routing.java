package io.millrace.runtime.read;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Chooses a holder for each partition of one pull query, and remembers who has failed it. One thread at a time. */
final class Routing {
    private static final int PATIENCE_SECONDS = 30;
    private static final long RETRY_MILLIS = 10;
    private static final long LONGEST_RETRY_MILLIS = 100;

    /** Of a partition that nobody has served since. */
    private record Trouble(long sinceNanos, Set<String> tried) {}

    private final Demand demand;
    private final Copies copies;
    private final Map<Integer, Trouble> troubles = new HashMap<>();
    private List<Bookmark> waiting = new ArrayList<>();
    private int rounds;
    private String lastProblem = "";

    Routing(Demand demand, Copies copies) {
        this.demand = demand;
        this.copies = copies;
    }

    void add(Bookmark work) {
        if (!work.isDone()) {
            waiting.add(work);
        }
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** Takes back work whose holder could not serve these of its partitions. */
    void failed(String holder, Bookmark work, List<Integer> partitions, String problem) {
        partitions.forEach(partition -> trouble(partition).tried().add(holder));
        lastProblem = problem;
        add(work);
    }

    void served(Bookmark work) {
        work.partitions().forEach(troubles::remove);
    }

    private Trouble trouble(int partition) {
        return troubles.computeIfAbsent(partition, unused -> new Trouble(System.nanoTime(), new HashSet<>()));
    }

    /** Hands out the waiting work by holder. What has none left to try waits on, or ends the query if it is hopeless. */
    void assign(BiConsumer<String, Bookmark> start) {
        List<Bookmark> all = waiting;
        waiting = new ArrayList<>();
        for (Bookmark work : all) {
            Map<@Nullable String, List<Integer>> shares = new HashMap<>();
            for (int partition : work.partitions()) {
                shares.computeIfAbsent(holderOf(partition), unused -> new ArrayList<>())
                        .add(partition);
            }
            shares.forEach((holder, share) -> {
                boolean begun = share.get(0).equals(work.partitions().get(0));
                Bookmark part = new Bookmark(share, begun ? work.after() : Bookmark.START);
                if (holder == null) {
                    waiting.add(part);
                } else {
                    start.accept(holder, part);
                }
            });
        }
    }

    private @Nullable String holderOf(int partition) {
        Trouble known = troubles.get(partition);
        for (String holder : copies.holders(demand, partition)) {
            if (known == null || !known.tried().contains(holder)) {
                return holder;
            }
        }
        copies.checkHope(demand.fragment(), partition);
        if (System.nanoTime() - trouble(partition).sinceNanos() > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because(
                            "no node has served partition %d of table %s for %d s: %s",
                            partition,
                            demand.fragment().read.table(),
                            PATIENCE_SECONDS,
                            lastProblem.isEmpty() ? "it is still loading, or has no owner" : lastProblem)
                    .hint("Try again later. SHOW QUERIES says where its tasks are.");
        }
        return null;
    }

    /** How long to pause before {@link #startOver}. */
    long pauseMillis() {
        return Math.min(LONGEST_RETRY_MILLIS, RETRY_MILLIS * ++rounds);
    }

    /** Gives every holder of the waiting work another chance. */
    void startOver() {
        waiting.forEach(work -> work.partitions()
                .forEach(partition -> trouble(partition).tried().clear()));
    }
}
