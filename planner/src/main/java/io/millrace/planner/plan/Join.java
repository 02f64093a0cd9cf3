package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the rows of two inputs whose keys are equal and not NULL. The output is the left columns, then the right
 * ones, and in a FULL join then the key of whichever row is there.
 *
 * @param leftKey columns of the same types as those of {@code rightKey}
 * @param rightKey the primary key, if the right input is a table
 * @param within set exactly when both inputs are streams
 * @param repeatsDeletes whether a join of tables may send a tombstone for a row that its result does not have
 */
public record Join(
        PlanNode left,
        PlanNode right,
        List<Integer> leftKey,
        List<Integer> rightKey,
        Kind kind,
        @Nullable Within within,
        boolean repeatsDeletes)
        implements PlanNode {

    /** Whose rows are kept, padded with NULLs, when they have no match. */
    public enum Kind {
        INNER,
        LEFT,
        RIGHT,
        FULL;

        public boolean keepsLeft() {
            return this == LEFT || this == FULL;
        }

        public boolean keepsRight() {
            return this == RIGHT || this == FULL;
        }
    }

    /** How it runs, which follows from its inputs. */
    public enum Method {
        /** Both streams are stored for a time, and each row meets the other's that are near it. */
        STREAMS,
        /** Each row of a stream meets the table's current row. INNER or LEFT. */
        LOOKUP,
        /** Two tables with the same key. */
        PRIMARY_KEY,
        /** Many rows of a table may refer to one of another. INNER or LEFT. It runs as {@link ForeignKeyStep}s. */
        FOREIGN_KEY
    }

    public Method method() {
        return method(left.traits());
    }

    private Method method(Traits ofLeft) {
        if (!ofLeft.table()) {
            return within == null ? Method.LOOKUP : Method.STREAMS;
        }
        return leftKey.equals(ofLeft.key()) ? Method.PRIMARY_KEY : Method.FOREIGN_KEY;
    }

    @Override
    public Traits traits() {
        Traits ofLeft = left.traits();
        List<Column> schema = new ArrayList<>(ofLeft.schema());
        schema.addAll(right.traits().schema());
        Partitioning placed = ofLeft.partitioning();
        if (method(ofLeft) == Method.FOREIGN_KEY) {
            // The results come back to where the left rows would lie by murmur2.
            FormatSpec format = placed.columns().equals(ofLeft.key()) ? placed.keyFormat() : null;
            Partitioning back = new Partitioning(placed.partitions(), ofLeft.key(), format, Partitioning.Hash.MURMUR2);
            return new Traits(List.copyOf(schema), ofLeft.key(), true, back);
        }
        List<Integer> key = switch (kind) {
            case INNER, LEFT -> leftKey;
            case RIGHT ->
                rightKey.stream().map(column -> ofLeft.schema().size() + column).toList();
            case FULL ->
                IntStream.range(schema.size(), schema.size() + leftKey.size())
                        .boxed()
                        .toList();
        };
        if (kind == Kind.FULL) {
            leftKey.forEach(column ->
                    schema.add(new Column("$KEY", ofLeft.schema().get(column).type())));
        }
        Partitioning partitioning =
                placed.isBy(leftKey) ? placed.translated(leftKey, key) : Partitioning.arbitrary(placed.partitions());
        return new Traits(List.copyOf(schema), key, ofLeft.table(), partitioning);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(left, right);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Join(inputs.get(0), inputs.get(1), leftKey, rightKey, kind, within, repeatsDeletes);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.join(this);
    }
}
