package io.millrace.runtime.expr;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.expr.ValueNodes.Constant;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** IN: one search among the constant items, then a comparison with each of the others. */
final class InNode extends Node {
    private final Node value;
    private final Node[] computed;
    private final boolean holdsNull;
    private final boolean doubles;
    /** Sorted. Searching it is about as quick as hashing, and no choice of values can slow it down. */
    private final long[] longs;

    private final Set<Object> objects = new HashSet<>();

    InNode(Node value, Node[] items) {
        super(SqlType.BOOLEAN);
        this.value = value;
        doubles = value.type.kind() == Kind.DOUBLE;
        computed =
                Arrays.stream(items).filter(item -> !(item instanceof Constant)).toArray(Node[]::new);
        List<Constant> constants = Arrays.stream(items)
                .filter(Constant.class::isInstance)
                .map(Constant.class::cast)
                .toList();
        holdsNull = constants.stream().anyMatch(constant -> constant.value == null);
        longs = constants.stream()
                .filter(constant -> constant.heldAsLong && constant.value != null)
                .mapToLong(constant -> normal(constant.bits))
                .sorted()
                .toArray();
        Row nothing = new Row(0);
        constants.stream()
                .map(constant -> constant.asObject(nothing))
                .filter(Objects::nonNull)
                .forEach(objects::add);
    }

    /** Makes the two zeros of DOUBLE one. */
    private long normal(long bits) {
        return doubles && bits == Long.MIN_VALUE ? 0 : bits;
    }

    @Override
    long asLong(Row row) {
        return value.heldAsLong ? findLong(row) : findObject(row);
    }

    private long findLong(Row row) {
        long wanted = normal(value.readLong(row));
        if (value.wasNull) {
            return yieldNull();
        }
        boolean equalsNothing = doubles && Double.isNaN(Double.longBitsToDouble(wanted));
        boolean found = Arrays.binarySearch(longs, wanted) >= 0;
        boolean unknown = holdsNull;
        for (int at = 0; !found && at < computed.length; at++) {
            Node item = computed[at];
            found = normal(item.readLong(row)) == wanted && !item.wasNull;
            unknown |= item.wasNull;
        }
        return outcome(found && !equalsNothing, unknown);
    }

    private long findObject(Row row) {
        Object wanted = value.asObject(row);
        if (wanted == null) {
            return yieldNull();
        }
        boolean found = objects.contains(wanted);
        boolean unknown = holdsNull;
        for (int at = 0; !found && at < computed.length; at++) {
            Object item = computed[at].asObject(row);
            found = wanted.equals(item);
            unknown |= item == null;
        }
        return outcome(found, unknown);
    }

    private long outcome(boolean found, boolean unknown) {
        return !found && unknown ? yieldNull() : yieldBoolean(found);
    }
}
