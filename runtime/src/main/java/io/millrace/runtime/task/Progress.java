package io.millrace.runtime.task;

import io.millrace.runtime.operator.EventClock;

/**
 * What a sender tells the tasks after a repartition.
 *
 * @param clockMillis it will send nothing that was on time by an earlier clock, unless it wakes from idleness
 * @param caughtUp whether it had processed all the input there was
 */
record Progress(long clockMillis, boolean caughtUp) {
    static final Progress UNHEARD = new Progress(EventClock.UNSET, false);
}
