package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the rows of two inputs whose keys are equal and not NULL. The output is the left columns, then the right
 * ones, and in a FULL join then the key of whichever row is there. A FULL join of {@link Method#MANY} ends with whether
 * the row is a padded right one.
 *
 * @param leftKey columns of the same types as those of {@code rightKey}
 * @param condition what a pair must also meet, over the output. Only for {@link Method#STREAMS} and {@link Method#MANY}
 */
public record Join(
        PlanNode left,
        PlanNode right,
        List<Integer> leftKey,
        List<Integer> rightKey,
        Kind kind,
        @Nullable Expr condition,
        Strategy strategy)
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

        /** The same join when its inputs change places. */
        public Kind flipped() {
            return this == LEFT ? RIGHT : this == RIGHT ? LEFT : this;
        }
    }

    /** How it runs. Unless it says otherwise, {@code rightKey} is the primary key of a table. */
    public enum Method {
        /** Both streams are stored for a time, and each row meets the other's that are near it. Any keys. */
        STREAMS,
        /** Each row of a stream meets the table's current row. INNER or LEFT. */
        LOOKUP,
        /** Each row of a stream meets the version of the table's row that held at its event time. INNER or LEFT. */
        VERSIONED,
        /** Two tables with the same key. */
        PRIMARY_KEY,
        /** Many rows of a table may refer to one of another. INNER or LEFT. It runs as {@link ForeignKeyStep}s. */
        FOREIGN_KEY,
        /**
         * Any keys, and a table on the right. With a table on the left, the result's key holds the join's, so that no
         * row moves between tasks. With a stream there, each of its rows meets the table's current ones.
         */
        MANY
    }

    /** How a table reaches the join to a stream. */
    public enum Supply {
        /** By key, and merged with the stream in order of time. */
        IN_STEP,
        /** By key, and all that there is before any row of the stream. */
        FIRST,
        /** As {@link #FIRST}, but each task reads every partition, so the stream can stay where it is. */
        COPIED
    }

    /**
     * All that depends on the method.
     *
     * @param within set exactly for {@link Method#STREAMS}
     * @param historyMillis for {@link Method#VERSIONED}, how far behind the stream's time a row can still be joined
     * @param repeatsDeletes whether a join of tables may send a tombstone for a row that its result does not have
     */
    public record Strategy(
            Method method, Supply supply, @Nullable Within within, long historyMillis, boolean repeatsDeletes) {
        private static final long DEFAULT_HISTORY_MILLIS = TimeUnit.DAYS.toMillis(1);

        public static Strategy ofStreams(Within within) {
            return new Strategy(Method.STREAMS, Supply.IN_STEP, within, 0, false);
        }

        public static Strategy ofLookup(Method method, Supply supply) {
            return new Strategy(method, supply, null, method == Method.VERSIONED ? DEFAULT_HISTORY_MILLIS : 0, false);
        }

        public static Strategy ofTables(Method method, boolean repeatsDeletes) {
            return new Strategy(method, Supply.IN_STEP, null, 0, repeatsDeletes);
        }
    }

    public Method method() {
        return strategy.method();
    }

    public Supply supply() {
        return strategy.supply();
    }

    public @Nullable Within within() {
        return strategy.within();
    }

    public boolean repeatsDeletes() {
        return strategy.repeatsDeletes();
    }

    /** Whether each row of a stream meets a table, whose changes emit nothing. */
    public boolean looksUp() {
        return !left.traits().table() && right.traits().table();
    }

    /** Bounds what a join of streams would keep for ever, and says how long old versions of a table are kept. */
    public Join withTtl(long millis) {
        Within within = within();
        boolean unbounded = within != null && within.isUnbounded();
        return millis == 0 || !(unbounded || method() == Method.VERSIONED)
                ? this
                : new Join(
                        left,
                        right,
                        leftKey,
                        rightKey,
                        kind,
                        condition,
                        unbounded
                                ? Strategy.ofStreams(Within.upTo(millis))
                                : new Strategy(method(), supply(), null, millis, false));
    }

    @Override
    public Traits traits() {
        Traits ofLeft = left.traits();
        Traits ofRight = right.traits();
        int leftWidth = ofLeft.schema().size();
        List<Column> schema = new ArrayList<>(ofLeft.schema());
        schema.addAll(ofRight.schema());
        Partitioning placed = ofLeft.partitioning();
        if (method() == Method.FOREIGN_KEY) {
            // The results come back to where the left rows would lie by murmur2.
            FormatSpec format = placed.columns().equals(ofLeft.key()) ? placed.keyFormat() : null;
            Partitioning back = new Partitioning(placed.partitions(), ofLeft.key(), format, Partitioning.Hash.MURMUR2);
            return new Traits(List.copyOf(schema), ofLeft.key(), true, back);
        }
        List<Integer> joinKey = switch (kind) {
            case INNER, LEFT -> leftKey;
            case RIGHT -> rightKey.stream().map(column -> leftWidth + column).toList();
            case FULL ->
                IntStream.range(schema.size(), schema.size() + leftKey.size())
                        .boxed()
                        .toList();
        };
        if (kind == Kind.FULL) {
            leftKey.forEach(column ->
                    schema.add(new Column("$KEY", ofLeft.schema().get(column).type())));
        }
        Set<Integer> key = new LinkedHashSet<>();
        if (method() == Method.MANY && ofLeft.table()) {
            ofLeft.key().stream()
                    .filter(column -> !kind.keepsRight() || !leftKey.contains(column))
                    .forEach(key::add);
            ofRight.key().stream()
                    .filter(column -> !rightKey.contains(column))
                    .forEach(column -> key.add(leftWidth + column));
            if (kind == Kind.FULL) {
                // Keys can be NULL themselves, so padding alone does not tell the two kinds of padded row apart.
                key.add(schema.size());
                schema.add(new Column("$RIGHT_ONLY", SqlType.BOOLEAN));
            }
        }
        key.addAll(joinKey);
        Partitioning partitioning = !kind.keepsRight()
                ? placed
                : placed.isBy(leftKey)
                        ? placed.translated(leftKey, joinKey)
                        : Partitioning.arbitrary(placed.partitions());
        return new Traits(List.copyOf(schema), List.copyOf(key), ofLeft.table(), partitioning);
    }

    @Override
    public boolean isDeterministic() {
        return condition == null || condition.isDeterministic();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(left, right);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Join(inputs.get(0), inputs.get(1), leftKey, rightKey, kind, condition, strategy);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.join(this);
    }
}
