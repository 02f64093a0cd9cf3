package io.millrace.bench.harness;

import java.math.BigInteger;

/** The numbers below a count, each once in so many turns, in an order that helps no cache and no sorted store. */
public final class Shuffle {
    private static final double GOLDEN_SECTION = 0.6180339887;

    private final long count;
    private final long stride;

    public Shuffle(int count) {
        long coprime = (long) (count * GOLDEN_SECTION);
        while (!BigInteger.valueOf(coprime).gcd(BigInteger.valueOf(count)).equals(BigInteger.ONE)) {
            coprime++;
        }
        this.count = count;
        this.stride = coprime;
    }

    public long at(long turn) {
        return turn % count * stride % count;
    }
}
