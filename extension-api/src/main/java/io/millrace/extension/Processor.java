package io.millrace.extension;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a stream's rows key by key, and emits any rows it likes. A {@link SqlFunction} method makes it, from a first
 * parameter of type {@link States} if it keeps any, and from the constants of the call:
 *
 * <pre>SELECT * FROM silences(TABLE readings PARTITION BY sensor, 60000)</pre>
 *
 * <p>Each task has an instance of its own, which serves many keys on one thread, and may be replaced at any time. So
 * all that it must remember belongs in {@link States}. State, timers and emitted rows commit together, exactly once.
 * A call that throws leaves no trace in any of them, and follows the query's error policy.
 *
 * @param <I> a record whose components name the columns to read, or {@link Struct} for all of them
 * @param <O> a record whose components are the columns of the result, after those of the key
 */
public interface Processor<I, O> {
    void process(I row, Context<O> context);

    /** The timer is no longer set. */
    default void onTimer(String name, Context<O> context) {}

    /** The key in hand and what can be done for it. Valid only during the call. */
    interface Context<O> {
        /** The values of PARTITION BY. */
        Struct key();

        /** The event time of the row or the timer, which is also that of the rows emitted for it. */
        long timeMillis();

        long wallClockMillis();

        /** Those of the row's Kafka record; none for a timer. */
        List<Header> headers();

        void emit(O row);

        /**
         * Sets or moves this key's timer of that name. It fires once the stream's time has reached the time given, and
         * before any row of the key that is as late. A key has at most 1,000 timers.
         */
        void setTimer(String name, long eventTimeMillis);

        /** The same by the wall clock, so it fires on a quiet stream too. */
        void setWallClockTimer(String name, long wallClockMillis);

        void cancelTimer(String name);
    }

    record Header(String key, @Nullable ByteBuffer value) {}
}
