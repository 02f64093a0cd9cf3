package io.millrace.runtime.task;

import io.millrace.runtime.operator.EventClock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves the event time of a quiet input on with the wall clock: each time that it has been read to its end and has
 * brought no row for the timeout, its clock gains the timeout. An input that never had a row has no time to go on from.
 */
final class IdleTimeout {
    private final long timeoutMillis;
    private final EventClock clock;
    private final List<Input> inputs;
    private long rowsSeen = -1;
    private long quietSinceMillis;
    private long reachedMillis;

    private IdleTimeout(long timeoutMillis, EventClock clock, List<Input> inputs) {
        this.timeoutMillis = timeoutMillis;
        this.clock = clock;
        this.inputs = inputs;
    }

    /** One for each clock that the inputs have; none if the timeout is 0. */
    static List<IdleTimeout> of(long timeoutMillis, Stream<Input> inputs) {
        return timeoutMillis == 0
                ? List.of()
                : inputs
                        .collect(Collectors.groupingBy(Input::clock, LinkedHashMap::new, Collectors.toList()))
                        .entrySet()
                        .stream()
                        .map(shared -> new IdleTimeout(timeoutMillis, shared.getKey(), shared.getValue()))
                        .toList();
    }

    /** Returns whether the clock moved. */
    boolean tick(long wallMillis) {
        if (clock.rowsSeen() != rowsSeen
                || clock.nowMillis() > reachedMillis
                || wallMillis < quietSinceMillis
                || !inputs.stream().allMatch(Input::isDrained)) {
            rowsSeen = clock.rowsSeen();
            quietSinceMillis = wallMillis;
            reachedMillis = clock.nowMillis();
            return false;
        }
        long gainMillis = (wallMillis - quietSinceMillis) / timeoutMillis * timeoutMillis;
        if (gainMillis == 0 || reachedMillis == EventClock.UNSET) {
            return false;
        }
        quietSinceMillis += gainMillis;
        reachedMillis = EventClock.plus(reachedMillis, gainMillis);
        clock.idleTo(reachedMillis);
        return true;
    }
}
