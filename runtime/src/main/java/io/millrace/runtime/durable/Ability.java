package io.millrace.runtime.durable;

import io.millrace.runtime.slot.Roster;
import java.util.function.BooleanSupplier;

/**
 * Has a worker's node give up its slots while it lacks what any task needs. Such a node still sends heartbeats, so
 * Kafka would never move them. It belongs to the worker's thread.
 */
final class Ability {
    private static final long PATIENCE_MILLIS = 20_000;
    private static final long LOOK_INTERVAL_MILLIS = 1_000;

    private final Roster roster;
    private final int worker;
    private final BooleanSupplier able;
    private long lookedMillis;
    private long ableMillis;

    Ability(Roster roster, int worker, BooleanSupplier able) {
        this.roster = roster;
        this.worker = worker;
        this.able = able;
    }

    void review(long nowMillis) {
        if (nowMillis - lookedMillis >= LOOK_INTERVAL_MILLIS) {
            lookedMillis = nowMillis;
            ableMillis = able.getAsBoolean() ? nowMillis : ableMillis;
            roster.setAble(worker, nowMillis - ableMillis < PATIENCE_MILLIS);
        }
    }
}
