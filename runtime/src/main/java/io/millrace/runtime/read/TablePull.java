package io.millrace.runtime.read;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.row.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A pull query on a table, at the node that the client asked. It reads the partitions that are here, and asks the
 * holders of the others for one page at a time, so a slow client slows them too. Work that a holder fails goes to the
 * next from where it stopped. No row is given before every partition has a holder, and the query ends either whole or
 * with an error.
 *
 * <p>A turn of a {@linkplain Fragment#quick quick} lookup runs on whichever
 * thread asks for it.
 */
final class TablePull extends Turns {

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
    private final IntPredicate share;
    private final Routing routing;
    private final List<Leg> legs = new ArrayList<>();

    /** To be asked if the likely partition has no row. Null before the first turn. */
    private @Nullable List<Integer> unlikely;

    private int timeouts;

    /** {@code share} says which partitions are its to read. */
    TablePull(TableReads reads, Demand demand, IntPredicate share, long limit, Duration timeLimit, RowSink sink) {
        super(reads.pool, limit, timeLimit, sink);
        this.reads = reads;
        this.fragment = demand.fragment();
        this.demand = demand;
        this.share = share;
        this.routing = new Routing(demand, reads.copies);
    }

    @Override
    void release() {
        legs.forEach(Leg::close);
    }

    @Override
    void work(boolean mayBlock) {
        if (unlikely == null) {
            begin();
        }
        if (hasAlarmRung()) {
            routing.startOver();
        }
        legs.removeIf(leg -> !takeReply(leg));
        routing.assign(this::startLeg);
        if (routing.hasWaiting() && !isAlarmSet()) {
            setAlarm(routing.pauseMillis());
        }
        if ((!hasStarted() && (routing.hasWaiting() || isAwaitingReply())) || awaitsClient()) {
            return;
        }
        legs.removeIf(leg -> !advance(leg, mayBlock));
        if (rowsLeft() > 0 && (routing.hasWaiting() || !legs.isEmpty())) {
            sink.flush();
        } else if (rowsLeft() > 0 && !hasStarted() && unlikely != null && !unlikely.isEmpty()) {
            routing.add(new Bookmark(unlikely, Bookmark.START));
            unlikely = List.of();
            work(mayBlock);
        } else {
            complete();
        }
    }

    private void begin() {
        TableScan scan = fragment.borrow(demand.arguments());
        List<Integer> partitions = new ArrayList<>(rowsLeft() == 0 ? List.of() : scan.routes.partitions());
        partitions.removeIf(partition -> !share.test(partition));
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
        byte[] request = PageRequest.of(reads.cluster, demand, rowsLeft(), lease, leg.left)
                .encode();
        leg.reply = reads.peers().ask(leg.holder, request, timeout);
        leg.reply.whenComplete((bytes, failure) -> wake(fragment.quick));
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
        routing.failed(leg.holder, leg.left, refusal.partitions, reads.copies.reasonForRefusal(leg.holder));
    }

    /** Gives the leg's next rows, if it has them. Returns whether it goes on. */
    private boolean advance(Leg leg, boolean mayBlock) {
        if (rowsLeft() == 0) {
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
            if (!leg.left.isDone() && rowsLeft() > 0) {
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
            leg.left = leg.local.advance(fragment.entriesPerStep, this::give, () -> rowsLeft() == 0 || sink.isFull());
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
}
