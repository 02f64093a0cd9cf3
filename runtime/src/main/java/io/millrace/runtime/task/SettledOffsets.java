package io.millrace.runtime.task;

import io.millrace.runtime.operator.Pipeline;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * For each input of a task, an offset below which no row still waits for a future. Under load some always wait, so it
 * follows those of one moment until they have left, and then those of a later one.
 */
final class SettledOffsets {
    private final Pipeline pipeline;
    private List<Long> settled;
    private List<Long> followed;
    private BooleanSupplier passed = () -> true;
    private final Deque<Supplier<BooleanSupplier>> placesAhead = new ArrayDeque<>();

    SettledOffsets(Pipeline pipeline, List<Checkpoint.Position> start) {
        this.pipeline = pipeline;
        this.settled = start.stream().map(Checkpoint.Position::settledOffset).toList();
        this.followed = settled;
    }

    /** Adds them to the positions at the end of an epoch. */
    List<Checkpoint.Position> addTo(List<Checkpoint.Position> positions) {
        if (haveLeft() || !pipeline.isWaiting()) {
            List<Long> now = positions.stream().map(Checkpoint.Position::offset).toList();
            settled = pipeline.isWaiting() ? followed : now;
            followed = now;
            placesAhead.clear();
            placesAhead.addAll(pipeline.waitingPlaces());
            passed = () -> true;
            haveLeft();
        }
        return IntStream.range(0, positions.size())
                .mapToObj(input -> positions.get(input).settledBelow(settled.get(input)))
                .toList();
    }

    private boolean haveLeft() {
        while (passed.getAsBoolean() && !placesAhead.isEmpty()) {
            passed = placesAhead.remove().get();
        }
        return passed.getAsBoolean();
    }
}
