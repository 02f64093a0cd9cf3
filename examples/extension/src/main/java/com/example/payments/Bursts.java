package com.example.payments;

import io.millrace.extension.Processor;
import io.millrace.extension.SqlFunction;
import io.millrace.extension.States;

/** A processor, with a state and a timer for each key. */
public final class Bursts implements Processor<Bursts.Payment, Bursts.Burst> {
    public record Payment(long amount) {}

    public record Burst(long payments, long total) {}

    private final States.Value<Burst> open;
    private final long quietMillis;

    private Bursts(States states, long quietMillis) {
        this.open = states.value("open", Burst.class);
        this.quietMillis = quietMillis;
    }

    @SqlFunction(name = "BURSTS", doc = "Sums up each run of a key's payments, once the key has been quiet for a time.")
    public static Processor<Payment, Burst> bursts(States states, long quietMillis) {
        if (quietMillis < 1) {
            throw new IllegalArgumentException("the quiet time must be positive");
        }
        return new Bursts(states, quietMillis);
    }

    @Override
    public void process(Payment payment, Context<Burst> context) {
        Burst before = open.get();
        open.set(
                before == null
                        ? new Burst(1, payment.amount())
                        : new Burst(before.payments() + 1, before.total() + payment.amount()));
        context.setTimer("quiet", context.timeMillis() + quietMillis);
    }

    @Override
    public void onTimer(String name, Context<Burst> context) {
        context.emit(open.get());
        open.clear();
    }
}
