package io.millrace.runtime.task;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.operator.Foresight;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.TaskContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One partition of a repartition topic: the rows of all the earlier stage's tasks, and how far each has come. */
final class RepartitionInput extends Input {
    private final Envelope.Reader envelope;
    private final Progress[] senders;

    private final TaskContext context;
    private final Operator operator;
    private final @Nullable Lookahead lookahead;
    private boolean open;
    private int rowsDone;

    RepartitionInput(
            Origin.Partition partition,
            Traits traits,
            Checkpoint.Position from,
            int senderCount,
            TaskContext context,
            Operator operator) {
        super(partition, traits, from.offset(), context.clock());
        this.envelope = new Envelope.Reader(traits);
        this.senders = new Progress[senderCount];
        Arrays.setAll(senders, sender -> sender < from.senders.size() ? from.senders.get(sender) : Progress.UNHEARD);
        this.rowsDone = from.rowsDone;

        this.context = context;
        this.operator = operator;
        this.lookahead = operator instanceof Foresight foresight ? new Lookahead(traits, foresight) : null;
    }

    @Override
    boolean decode(Incoming record) {
        if (!open) {
            open = true;
            ByteBuffer value = requireNonNull(record.value());
            envelope.open(value);
            if (lookahead != null) {
                lookahead.open(value);
            }
            clock().othersAreAt(slowestBesides(envelope.sender()));
            for (int done = 0; done < rowsDone; done++) {
                readRow();
            }
        }
        if (envelope.hasRow()) {
            readRow();
            return true;
        }
        open = false;
        rowsDone = 0;
        Progress progress = envelope.progress();
        if (progress != null) {
            senders[envelope.sender()] = progress;
            clock().advanceTo(Arrays.stream(senders)
                    .mapToLong(Progress::clockMillis)
                    .min()
                    .orElseThrow());
        }
        return false;
    }

    private void readRow() {
        if (lookahead != null) {
            lookahead.step();
        }
        envelope.read(row);
    }

    @Override
    void deliver(Incoming record) {
        context.origin().copy(envelope.origin());
        operator.accept(row, envelope.before());
        rowsDone++;
    }

    @Override
    boolean isDrained() {
        return super.isDrained() && allCaughtUpOrPast(Long.MAX_VALUE);
    }

    @Override
    boolean mayPrecede(Input other) {
        boolean lookedUp = table && !other.table;
        // A table's rows go first on a tie, so its senders must be beyond the stream's time.
        long timeMillis = lookedUp ? other.reachedMillis() + 1 : other.row.timeMillis();
        return super.mayPrecede(other)
                || !allCaughtUpOrPast(readFirst ? Long.MAX_VALUE : timeMillis)
                || (other.table != table && clock().nowMillis() < timeMillis && other.askForRelease());
    }

    @Override
    boolean mustOvertake(Input other) {
        return table && !other.table && clock().nowMillis() <= other.reachedMillis();
    }

    @Override
    long reachedMillis() {
        return Math.max(row.timeMillis(), envelope.origin().streamTimeMillis);
    }

    private long slowestBesides(int sender) {
        long slowest = Long.MAX_VALUE;
        for (int other = 0; other < senders.length; other++) {
            if (other != sender && !senders[other].caughtUp()) {
                slowest = Math.min(slowest, senders[other].clockMillis());
            }
        }
        return slowest;
    }

    private boolean allCaughtUpOrPast(long timeMillis) {
        for (Progress sender : senders) {
            if (!sender.caughtUp() && sender.clockMillis() < timeMillis) {
                return false;
            }
        }
        return true;
    }

    @Override
    Checkpoint.Position checkpoint() {
        return new Checkpoint.Position(position(), rowsDone, clock().nowMillis(), List.of(senders));
    }
}
