package io.millrace.runtime.read;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A pull query on a table, at the node that the client asked. It reads the partitions that are here, and asks the
 * holders of the others for one page at a time, so a slow client slows them too. Work that a holder fails goes to the
 * next from where it stopped. No row is given before every partition has a holder, and the query ends either whole or
 * with an error.
 *
 * <p>It runs in short turns on a shared pool. A turn of a {@linkplain Fragment#quick quick} lookup runs on whichever
 * thread asks for it.
 */
final class TablePull implements Running {
    private static final int STALL_SECONDS = 120;
    private static final int ENTRIES_PER_TURN = 1_000;

    /** The share of the work that one holder has. */
    private static final class Leg {
        final String holder;
        Bookmark left;

        @Nullable
        LocalRead local;

        @Nullable
        CompletableFuture<byte[]> reply;

        @Nullable
        Page page;

        Leg(String holder, Bookmark left) {
            this.holder = holder;
            this.left = left;
        }

        void close() {
            if (local != null) {
                local.close();
                local = null;
            }
        }
    }

    private final TableReads reads;
    private final Fragment fragment;
    private final Demand demand;
    private final RowSink sink;
    private final Routing routing;
    private final List<Leg> legs = new ArrayList<>();

    /** Requests for a turn that no turn has seen yet. Whoever raises it from 0 starts one, so turns never overlap. */
    private final AtomicInteger wakeUps = new AtomicInteger();

    private volatile boolean ended;
    private volatile boolean alarmSet;
    private volatile boolean alarmRang;

    /** To be asked if the likely partition has no row. Null before the first turn. */
    private @Nullable List<Integer> unlikely;

    private long rowsLeft;
    private boolean started;
    private int timeouts;
    private long readNanos = System.nanoTime();

    TablePull(TableReads reads, Demand demand, long limit, RowSink sink) {
        this.reads = reads;
        this.fragment = demand.fragment();
        this.demand = demand;
        this.rowsLeft = limit;
        this.sink = sink;
        this.routing = new Routing(demand, reads.copies);
    }

    @Override
    public void resume() {
        wake(false);
    }

    @Override
    public void cancel() {
        if (!ended) {
            ended = true;
            wake(false);
        }
    }

    void wake(boolean atOnce) {
        if (wakeUps.getAndIncrement() != 0) {
            return;
        }
        if (atOnce && fragment.quick) {
            turn(false);
        } else {
            schedule(() -> turn(true), 0);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A turn reports its own failures.
    private void schedule(Runnable work, long delayMillis) {
        try {
            reads.pool.schedule(work, delayMillis, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            fail(SqlException.of(ErrorCode.UNAVAILABLE).because("the server is shutting down"));
        }
    }

    private void turn(boolean mayBlock) {
        int seen = wakeUps.get();
        try {
            if (!ended) {
                work(mayBlock);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(TaskFailure.forClient(e));
        }
        if (ended) {
            legs.forEach(Leg::close);
        } else if (wakeUps.addAndGet(-seen) > 0) {
            schedule(() -> turn(true), 0);
        }
    }

    private void work(boolean mayBlock) {
        if (unlikely == null) {
            begin();
        }
        if (alarmRang) {
            alarmRang = false;
            routing.startOver();
        }
        legs.removeIf(leg -> !takeReply(leg));
        routing.assign(this::startLeg);
        if (routing.hasWaiting() && !alarmSet) {
            setAlarm(routing.pauseMillis());
        }
        if (!started && (routing.hasWaiting() || isAwaitingReply())) {
            readNanos = System.nanoTime();
            return;
        }
        if (sink.isFull()) {
            awaitClient();
            return;
        }
        readNanos = System.nanoTime();
        legs.removeIf(leg -> !advance(leg, mayBlock));
        if (rowsLeft > 0 && (routing.hasWaiting() || !legs.isEmpty())) {
            sink.flush();
        } else if (rowsLeft > 0 && !started && unlikely != null && !unlikely.isEmpty()) {
            routing.add(new Bookmark(unlikely, Bookmark.START));
            unlikely = List.of();
            work(mayBlock);
        } else {
            start();
            ended = true;
            sink.complete(rowsLeft == 0);
        }
    }

    private void begin() {
        TableScan scan = fragment.borrow(demand.arguments());
        List<Integer> partitions = rowsLeft == 0 ? List.of() : scan.routes.partitions();
        int likely = partitions.size() > 1 ? scan.routes.likelyPartition() : KeyRoutes.UNKNOWN;
        fragment.giveBack(scan);
        unlikely = new ArrayList<>();
        if (likely != KeyRoutes.UNKNOWN) {
            unlikely.addAll(partitions);
            unlikely.remove(Integer.valueOf(likely));
        }
        routing.add(new Bookmark(unlikely.isEmpty() ? partitions : List.of(likely), Bookmark.START));
    }

    private void startLeg(String holder, Bookmark work) {
        Leg leg = new Leg(holder, work);
        legs.add(leg);
        if (!holder.equals(Copies.HERE)) {
            ask(leg, 0);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next turn looks at the outcome.
    private void ask(Leg leg, long lease) {
        // Short at first, so that a standby soon steps in for an owner that hangs.
        Duration timeout = Duration.ofSeconds(1L + timeouts);
        byte[] request =
                PageRequest.of(reads.cluster, demand, rowsLeft, lease, leg.left).encode();
        leg.reply = reads.peers().ask(leg.holder, request, timeout);
        leg.reply.whenComplete((bytes, failure) -> wake(true));
    }

    private boolean isAwaitingReply() {
        for (Leg leg : legs) {
            if (leg.reply != null) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the leg keeps its holder. */
    private boolean takeReply(Leg leg) {
        CompletableFuture<byte[]> reply = leg.reply;
        if (reply == null || !reply.isDone()) {
            return true;
        }
        leg.reply = null;
        try {
            leg.page = Page.decode(reply.join());
            routing.served(leg.left);
            return true;
        } catch (LocalRead.Refused refusal) {
            refused(leg, refusal);
        } catch (CompletionException failure) {
            Throwable cause = Brokers.cause(failure);
            timeouts += cause instanceof TimeoutException ? 1 : 0;
            reads.copies.suspect(leg.holder);
            routing.failed(leg.holder, leg.left, leg.left.partitions(), leg.holder + " did not answer (" + cause + ")");
        }
        return false;
    }

    private void refused(Leg leg, LocalRead.Refused refusal) {
        String node = leg.holder.equals(Copies.HERE) ? "this node" : leg.holder;
        routing.failed(
                leg.holder, leg.left, refusal.partitions, "the copy on " + node + " is loading, or too far behind");
    }

    /** Gives the leg's next rows, if it has them. Returns whether it goes on. */
    private boolean advance(Leg leg, boolean mayBlock) {
        if (rowsLeft == 0) {
            return true;
        }
        if (leg.holder.equals(Copies.HERE)) {
            return readHere(leg, mayBlock);
        }
        Page page = leg.page;
        if (page != null) {
            leg.page = null;
            leg.left = page.left();
            Row row = new Row(fragment.plan.root().traits().schema().size());
            for (int count = 0; count < page.count(); count++) {
                fragment.rowCodec.read(page.rows(), row);
                give(row);
            }
            if (!leg.left.isDone() && rowsLeft > 0) {
                ask(leg, page.lease());
            }
        }
        return !leg.left.isDone();
    }

    private boolean readHere(Leg leg, boolean mayBlock) {
        if (mayBlock) {
            try {
                leg.local = leg.local == null ? new LocalRead(demand, leg.left, reads.copies) : leg.local;
            } catch (LocalRead.Refused refusal) {
                refused(leg, refusal);
                resume();
                return false;
            }
            leg.left = leg.local.advance(ENTRIES_PER_TURN, this::give, () -> rowsLeft == 0 || sink.isFull());
            if (leg.left.isDone()) {
                leg.close();
                return false;
            }
        } else if (leg.local == null
                && leg.left.after().length == 0
                && LocalRead.tryAtOnce(demand, leg.left.partitions(), reads.copies, this::give)) {
            return false;
        }
        resume();
        return true;
    }

    private void give(Row row) {
        if (rowsLeft > 0) {
            start();
            rowsLeft--;
            sink.accept(row);
        }
    }

    private void start() {
        if (!started) {
            started = true;
            sink.started();
        }
    }

    /** A snapshot keeps RocksDB from dropping old data, so a client that has stopped reading cannot keep one. */
    private void awaitClient() {
        if (System.nanoTime() - readNanos > TimeUnit.SECONDS.toNanos(STALL_SECONDS)) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED).because("the client read no rows for %d s", STALL_SECONDS);
        }
        if (!alarmSet) {
            setAlarm(1_000);
        }
    }

    private void setAlarm(long millis) {
        alarmSet = true;
        schedule(
                () -> {
                    alarmRang = true;
                    alarmSet = false;
                    resume();
                },
                millis);
    }

    private void fail(RuntimeException cause) {
        if (!ended) {
            ended = true;
            sink.fail(cause);
        }
    }
}
