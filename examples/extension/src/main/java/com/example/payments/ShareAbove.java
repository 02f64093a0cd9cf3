package com.example.payments;

import io.millrace.extension.Aggregator;
import io.millrace.extension.SqlFunction;

/** An aggregate. It merges and retracts, so it works in session windows and on tables too. */
public record ShareAbove(long limit) implements Aggregator.Retracting<Long, ShareAbove.Counts, Double> {
    public record Counts(long above, long all) {}

    @SqlFunction(name = "SHARE_ABOVE", doc = "The share of the values that exceed a limit.")
    public static Aggregator.Retracting<Long, Counts, Double> shareAbove(long limit) {
        return new ShareAbove(limit);
    }

    @Override
    public Counts initial() {
        return new Counts(0, 0);
    }

    @Override
    public Counts add(Counts counts, Long value) {
        return counted(counts, value, 1);
    }

    @Override
    public Counts retract(Counts counts, Long value) {
        return counted(counts, value, -1);
    }

    private Counts counted(Counts counts, Long value, int times) {
        return value == null ? counts : merge(counts, new Counts(value > limit ? times : 0, times));
    }

    @Override
    public Counts merge(Counts earlier, Counts later) {
        return new Counts(earlier.above() + later.above(), earlier.all() + later.all());
    }

    @Override
    public Double result(Counts counts) {
        return counts.all() == 0 ? null : (double) counts.above() / counts.all();
    }
}
