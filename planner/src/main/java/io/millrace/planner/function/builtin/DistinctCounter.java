package io.millrace.planner.function.builtin;

import io.millrace.extension.Aggregator;
import io.millrace.extension.Struct;
import io.millrace.planner.expr.ValueText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts distinct values by their 64-bit hashes. A small state is the hashes themselves, ascending. Past
 * {@link #MAX_EXACT} it becomes a HyperLogLog sketch of one byte per register, which is longer than any small state.
 * States are stored, so neither the layout nor the hash may change.
 */
final class DistinctCounter<T> implements Aggregator.Merging<T, ByteBuffer, Long> {
    private static final int MAX_EXACT = 1_024;
    private static final int INDEX_BITS = 14;
    private static final int REGISTERS = 1 << INDEX_BITS;
    private static final int MAX_RANK = Long.SIZE - INDEX_BITS + 1;

    @Override
    public ByteBuffer initial() {
        return ByteBuffer.allocate(0);
    }

    @Override
    public ByteBuffer add(ByteBuffer state, @Nullable T value) {
        if (value == null) {
            return state;
        }
        long hash = hash(value);
        return knows(state, hash)
                ? state
                : merge(state, ByteBuffer.allocate(Long.BYTES).putLong(0, hash));
    }

    private static boolean isSketch(ByteBuffer state) {
        return state.remaining() == REGISTERS;
    }

    /** Whether adding the hash would change nothing. */
    private static boolean knows(ByteBuffer state, long hash) {
        if (isSketch(state)) {
            return state.get(state.position() + register(hash)) >= rank(hash);
        }
        int low = 0;
        int high = state.remaining() / Long.BYTES;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long found = state.getLong(state.position() + middle * Long.BYTES);
            if (found == hash) {
                return true;
            } else if (found < hash) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return false;
    }

    @Override
    public ByteBuffer merge(ByteBuffer earlier, ByteBuffer later) {
        if (!isSketch(earlier) && !isSketch(later)) {
            ByteBuffer union = union(earlier.slice(), later.slice());
            if (union.remaining() <= MAX_EXACT * Long.BYTES) {
                return union;
            }
        }
        byte[] registers = new byte[REGISTERS];
        if (isSketch(earlier)) {
            earlier.get(earlier.position(), registers);
        } else {
            raise(registers, earlier.slice());
        }
        raise(registers, later.slice());
        return ByteBuffer.wrap(registers);
    }

    private static ByteBuffer union(ByteBuffer left, ByteBuffer right) {
        ByteBuffer union = ByteBuffer.allocate(left.remaining() + right.remaining());
        while (left.hasRemaining() && right.hasRemaining()) {
            int order = Long.compare(left.getLong(left.position()), right.getLong(right.position()));
            long least = order <= 0 ? left.getLong() : right.getLong();
            if (order != 0) {
                union.putLong(least);
            }
        }
        return union.put(left).put(right).flip();
    }

    private static void raise(byte[] registers, ByteBuffer state) {
        if (isSketch(state)) {
            for (int at = 0; at < REGISTERS; at++) {
                registers[at] = (byte) Math.max(registers[at], state.get(at));
            }
            return;
        }
        while (state.hasRemaining()) {
            long hash = state.getLong();
            registers[register(hash)] = (byte) Math.max(registers[register(hash)], rank(hash));
        }
    }

    private static int register(long hash) {
        return (int) (hash >>> (Long.SIZE - INDEX_BITS));
    }

    private static int rank(long hash) {
        return Math.min(Long.numberOfLeadingZeros(hash << INDEX_BITS) + 1, MAX_RANK);
    }

    /** A sketch is read with Ertl's estimator (arXiv:1702.01284), which needs no table of corrections. */
    @Override
    public Long result(ByteBuffer state) {
        if (!isSketch(state)) {
            return (long) state.remaining() / Long.BYTES;
        }
        int[] withRank = new int[MAX_RANK + 1];
        for (int at = state.position(); at < state.limit(); at++) {
            withRank[state.get(at)]++;
        }
        double weight = 0;
        for (int rank = MAX_RANK; rank > 0; rank--) {
            weight = (weight + withRank[rank]) / 2;
        }
        weight += REGISTERS * weightOfEmpty((double) withRank[0] / REGISTERS);
        return Math.round(REGISTERS / (2 * Math.log(2)) * REGISTERS / weight);
    }

    /** The series x + x² + 2x⁴ + 4x⁸ + ..., where x is the share of registers that are empty. */
    private static double weightOfEmpty(double share) {
        double sum = share;
        double power = share * share;
        for (double factor = 1; power * factor > Math.ulp(sum); factor *= 2) {
            sum += power * factor;
            power *= power;
        }
        return sum;
    }

    private static long hash(@Nullable Object value) {
        if (value instanceof Integer || value instanceof Long) {
            return mix(1, ((Number) value).longValue());
        } else if (value instanceof List<?> list) {
            return list.stream().mapToLong(DistinctCounter::hash).reduce(2, DistinctCounter::mix);
        } else if (value instanceof Struct struct) {
            return IntStream.range(0, struct.names().size())
                    .mapToLong(at -> hash(struct.get(at)))
                    .reduce(3, DistinctCounter::mix);
        } else if (value instanceof Map<?, ?> map) {
            return mix(
                    4,
                    map.entrySet().stream()
                            .mapToLong(entry -> mix(hash(entry.getKey()), hash(entry.getValue())))
                            .sum());
        }
        return value == null
                ? 0
                : ValueText.format(value).chars().asLongStream().reduce(5, DistinctCounter::mix);
    }

    /** Combines two words and scrambles them with the finalizer of SplitMix64. */
    private static long mix(long seed, long value) {
        long bits = seed * 0x9E3779B97F4A7C15L + value;
        bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return bits ^ (bits >>> 31);
    }
}
