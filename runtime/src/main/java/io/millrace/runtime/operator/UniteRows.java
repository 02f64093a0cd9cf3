package io.millrace.runtime.operator;

import java.util.ArrayList;
import java.util.List;

/** Passes on the rows of several inputs. Its clock is that of the slowest, so that a fast one closes no window on it. */
final class UniteRows implements Backlog {
    private final List<EventClock> clocks = new ArrayList<>();
    private final EventClock passedOn;
    private final Origin origin;
    private final Operator next;

    UniteRows(TaskContext context, Operator next) {
        this.passedOn = context.clock();
        this.origin = context.origin();
        this.next = next;
    }

    /** Takes the rows of one more input, which go by this clock. */
    Operator input(EventClock clock) {
        clocks.add(clock);
        return (row, before) -> {
            long ofInput = origin.streamTimeMillis;
            origin.streamTimeMillis = clock.observe(row);
            next.accept(row, before);
            origin.streamTimeMillis = ofInput;
        };
    }

    private long slowestMillis() {
        long slowest = Long.MAX_VALUE;
        long fastest = EventClock.UNSET;
        for (EventClock clock : clocks) {
            slowest = Math.min(slowest, clock.announcedMillis());
            fastest = Math.max(fastest, clock.announcedMillis());
        }
        // Where one task sees all rows in order, no input is behind another.
        return passedOn.followsRows() ? fastest : slowest;
    }

    @Override
    public boolean isBehind() {
        return slowestMillis() > passedOn.nowMillis();
    }

    @Override
    public void catchUp(int budget) {
        passedOn.advanceTo(slowestMillis());
    }
}
