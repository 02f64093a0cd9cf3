package io.millrace.runtime.operator;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.Condition;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A hash join. It holds all the right rows, packed, and then pairs each left row as it comes. The hash only finds
 * candidates, and all the conditions are tested on each, so values are equal here just as they are elsewhere.
 */
public final class JoinFinite implements Operator {
    private static final int OVERHEAD_BYTES = 32;
    private static final int NONE = -1;
    private static final int PROBES_PER_CALL = 256;

    /** A left row that may have very many matches, and so is paired a little at a time. */
    private static final class Probe {
        final Row row;
        int candidate;
        boolean found;

        Probe(Row row, int candidate) {
            this.row = row;
            this.candidate = candidate;
        }
    }

    private final FiniteJoin node;
    private final int leftWidth;
    private final Hash leftHash;
    private final Hash rightHash;
    private final Condition condition;
    private final RowCodec incoming;
    private final RowCodec intoOutput;
    private final Runnable onBacklog;
    private final Operator next;
    private final Row output;
    private final ByteWriter scratch = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final KeyTable hashes = new KeyTable();
    private final List<byte[]> rows = new ArrayList<>();
    private final Queue<Probe> probes = new ArrayDeque<>();
    private final BitSet matched = new BitSet();

    /** By the number of a hash, its last row. */
    private int[] lasts = new int[16];

    /** By row, the one before it that has the same hash. */
    private int[] earlier = new int[16];

    private long rowBytes;
    private int unmatchedFrom;

    /** {@code onBacklog} asks for {@link #pairNext} to be called before many more left rows come. */
    public JoinFinite(FiniteJoin node, TaskContext context, Runnable onBacklog, Operator next) {
        Compilers compilers = Compilers.reportingTo(context.skips(), context.arguments());
        List<FiniteJoin.Equal> equalities = node.equalities().stream()
                .filter(equal -> TypeRules.isOrdered(equal.left().type()))
                .toList();
        List<SqlType> types = node.traits().types();
        List<SqlType> rightTypes = node.right().traits().types();
        this.node = node;
        this.leftWidth = node.leftWidth();
        this.leftHash = new Hash(equalities.stream().map(FiniteJoin.Equal::left).toList(), compilers.quiet());
        this.rightHash =
                new Hash(equalities.stream().map(FiniteJoin.Equal::right).toList(), compilers.quiet());
        this.condition = node.conditions().isEmpty()
                ? row -> true
                : compilers
                        .reporting()
                        .condition(
                                node.conditions().size() == 1
                                        ? node.conditions().get(0)
                                        : new Expr.And(node.conditions()));
        this.incoming = RowCodec.forValue(rightTypes, RowCodec.leading(rightTypes.size()));
        this.intoOutput = RowCodec.forValue(
                types, IntStream.range(leftWidth, types.size()).boxed().toList());
        this.onBacklog = onBacklog;
        this.next = next;
        this.output = new Row(types.size());
    }

    /** Takes a right row. All come before the first left one. */
    public void hold(Row row) {
        boolean canMatch = !row.isTombstone() && rightHash.write(row, scratch.clear());
        if (!canMatch && !node.kind().keepsRight()) {
            return;
        }
        int number = rows.size();
        if (number == earlier.length) {
            earlier = Arrays.copyOf(earlier, 2 * number);
            lasts = Arrays.copyOf(lasts, 2 * number);
        }
        if (canMatch) {
            int known = hashes.size();
            int hash = hashes.intern(scratch);
            earlier[number] = hash < known ? lasts[hash] : NONE;
            lasts[hash] = number;
        }
        rows.add(incoming.write(row, scratch.clear()).toArray());
        rowBytes += OVERHEAD_BYTES + scratch.length();
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        int hash = leftHash.write(row, scratch.clear()) ? hashes.find(scratch) : NONE;
        int last = hash < 0 ? NONE : lasts[hash];
        if (last != NONE && earlier[last] != NONE) {
            probes.add(new Probe(row.duplicate(), last));
            if (probes.size() % PROBES_PER_CALL == 1) {
                onBacklog.run();
            }
        } else if (last == NONE || !pair(row, last)) {
            pad(row);
        }
    }

    /** Tests the next candidate of the left rows that have several. False if none is left. */
    public boolean pairNext() {
        Probe probe = probes.peek();
        if (probe == null) {
            return false;
        }
        probe.found |= pair(probe.row, probe.candidate);
        probe.candidate = earlier[probe.candidate];
        if (probe.candidate == NONE && !probes.remove().found) {
            pad(probe.row);
        }
        return true;
    }

    private boolean pair(Row left, int right) {
        output.copy(0, left, 0, leftWidth);
        intoOutput.read(in.reset(rows.get(right)), output);
        boolean matches = condition.test(output);
        if (matches) {
            matched.set(right);
            next.accept(output, null);
        }
        return matches;
    }

    private void pad(Row left) {
        if (node.kind().keepsLeft()) {
            output.setAllNull();
            output.copy(0, left, 0, leftWidth);
            next.accept(output, null);
        }
    }

    /** After the last left row: passes on the next right row that is kept without a match. False if none is left. */
    public boolean giveNextUnmatched() {
        int number = matched.nextClearBit(unmatchedFrom);
        if (!node.kind().keepsRight() || number >= rows.size()) {
            return false;
        }
        unmatchedFrom = number + 1;
        output.setAllNull();
        intoOutput.read(in.reset(rows.get(number)), output);
        next.accept(output, null);
        return true;
    }

    @Override
    public long heldBytes() {
        return rowBytes + hashes.sizeBytes();
    }

    /** The same for rows whose values are equal, although their types may differ in width or scale. */
    private static final class Hash {
        private final Evaluator[] values;
        private final SqlType[] types;
        private final Row cell = new Row(1);

        Hash(List<Expr> expressions, ExpressionCompiler compiler) {
            this.values = expressions.stream().map(compiler::evaluator).toArray(Evaluator[]::new);
            this.types = expressions.stream().map(Expr::type).toArray(SqlType[]::new);
        }

        /** Returns false if a value is NULL, and so equals nothing. */
        boolean write(Row row, ByteWriter out) {
            long hash = 0;
            for (int at = 0; at < values.length; at++) {
                values[at].evaluate(row, cell, 0);
                if (cell.isNull(0)) {
                    return false;
                }
                hash = hash * 0x9E3779B97F4A7C15L + ofCell(types[at]);
            }
            out.writeLong(hash);
            return true;
        }

        private long ofCell(SqlType type) {
            return switch (type.kind()) {
                case DOUBLE -> Double.doubleToLongBits(cell.getDouble(0) + 0.0); // The two zeros become one.
                case DECIMAL ->
                    ((BigDecimal) cell.getObject(0)).stripTrailingZeros().hashCode();
                default ->
                    Row.heldAsLong(type) ? cell.getLong(0) : cell.getObject(0).hashCode();
            };
        }
    }
}
