package io.millrace.runtime.durable;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Has a worker's node give up its slots while it lacks what any task needs. Such a node still sends heartbeats, so
 * Kafka would never move them. It belongs to the worker's thread.
 */
final class Ability {
    private static final long PATIENCE_MILLIS = 20_000;
    private static final long LOOK_INTERVAL_MILLIS = 1_000;

    private final BooleanSupplier able;
    private final Consumer<Boolean> onVerdict;
    private long lookedMillis;
    private long ableMillis;
    private volatile boolean lacking;

    Ability(BooleanSupplier able, Consumer<Boolean> onVerdict) {
        this.able = able;
        this.onVerdict = onVerdict;
    }

    /** Whether it has been unable for so long that it gives up its slots. Any thread may ask. */
    boolean isLacking() {
        return lacking;
    }

    void review(long nowMillis) {
        if (nowMillis - lookedMillis >= LOOK_INTERVAL_MILLIS) {
            lookedMillis = nowMillis;
            ableMillis = able.getAsBoolean() ? nowMillis : ableMillis;
            lacking = nowMillis - ableMillis >= PATIENCE_MILLIS;
            onVerdict.accept(!lacking);
        }
    }
}
