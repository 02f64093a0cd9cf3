package io.millrace.runtime.read;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.operator.TableView;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.StoreView;
import io.millrace.runtime.task.KeyPlacement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out from a {@link TableRead}'s keys and bounds which partitions to ask, and which entries to read there. It may
 * take in too much, since the WHERE clause is applied as well. Used by one thread at a time.
 */
final class KeyRoutes {
    static final int UNKNOWN = -1;

    private static final Row NO_COLUMNS = new Row(0);

    /** A whole key or its leading columns, and its partition if that can be computed. */
    private record Key(Row values, int partition) {}

    private final TableRead read;
    private final TableView view;
    private final int partitions;
    private final Traits stored;
    private final Evaluator[][] evaluators;
    private final int width;
    private final int[] doubles;
    private final RowCodec codec;
    private final ColumnBounds nextColumn;
    private final ColumnBounds windowStart;
    private final boolean placedByHash;
    private final @Nullable PayloadWriter spelling;
    private final Row storedRow;
    private final ByteWriter scratch = new ByteWriter();
    private List<Key> keys = List.of();

    KeyRoutes(TableRead read, TableView view, int partitions, Row arguments) {
        this.read = read;
        this.view = view;
        this.partitions = partitions;
        this.stored = view.storedTraits();
        this.storedRow = new Row(stored.schema().size());
        ExpressionCompiler strict = new ExpressionCompiler(
                failure -> {
                    throw SqlException.of(ErrorCode.INVALID_VALUE).because("%s", failure.getMessage());
                },
                arguments);
        List<List<Expr>> wanted = Objects.requireNonNullElse(read.keys(), List.of(List.of()));
        this.evaluators = wanted.stream()
                .map(key -> key.stream().map(strict::evaluator).toArray(Evaluator[]::new))
                .toArray(Evaluator[][]::new);
        this.width = wanted.isEmpty() ? 0 : wanted.get(0).size();
        List<SqlType> types = read.traits().types();
        this.doubles = IntStream.range(0, width)
                .filter(column -> types.get(column).kind() == SqlType.Kind.DOUBLE)
                .toArray();
        this.codec = RowCodec.forKey(types, RowCodec.leading(width));
        this.nextColumn = new ColumnBounds(read.boundsOn(width), arguments);
        this.windowStart = new ColumnBounds(read.boundsOn(read.keyWidth()), arguments);
        Partitioning placement = stored.partitioning();
        this.placedByHash = placement.hash() != Partitioning.Hash.UNKNOWN;
        boolean computable = partitions > 1
                && !placement.columns().isEmpty()
                && stored.key().subList(0, width).containsAll(placement.columns());
        this.spelling = computable ? KeyPlacement.keyWriter(stored, placement) : null;
    }

    /** Whether it looks for a single entry, in a partition that it can tell at once. */
    boolean isOneEntry() {
        return read.isLookup() && !read.isWindowed() && evaluators.length == 1;
    }

    /** Takes in the arguments as they are now. */
    void evaluate() {
        keys = new ArrayList<>(evaluators.length);
        for (Evaluator[] columns : evaluators) {
            Row key = new Row(width);
            for (int column = 0; column < width; column++) {
                columns[column].evaluate(NO_COLUMNS, key, column);
            }
            if (!codec.hasNull(key)) {
                add(key, 0);
            }
        }
    }

    /** The two zeros of DOUBLE are equal, and yet different keys. */
    private void add(Row key, int fromDouble) {
        keys.add(new Key(key, partitionOf(key)));
        for (int at = fromDouble; at < doubles.length; at++) {
            if (key.getDouble(doubles[at]) == 0) {
                Row twin = key.duplicate();
                twin.setDouble(doubles[at], -key.getDouble(doubles[at]));
                add(twin, at + 1);
            }
        }
    }

    private int partitionOf(Row key) {
        if (spelling == null) {
            return UNKNOWN;
        }
        for (int column = 0; column < width; column++) {
            storedRow.copy(stored.key().get(column), key, column);
        }
        return KeyPlacement.partitionOf(
                storedRow, spelling, scratch, stored.partitioning().hash(), partitions);
    }

    private boolean isAnywhere() {
        return spelling == null || !placedByHash;
    }

    /** Those that may hold a wanted row. */
    List<Integer> partitions() {
        if (keys.size() == 1 && !isAnywhere()) {
            return List.of(keys.get(0).partition());
        }
        return keys.isEmpty() || !isAnywhere()
                ? keys.stream().map(Key::partition).distinct().toList()
                : RowCodec.leading(partitions);
    }

    /**
     * Where a single key is if its producer placed it as most do, or {@link #UNKNOWN}. A key's rows all lie in one
     * partition, so once some are found there, no other need be asked.
     */
    int likelyPartition() {
        return keys.size() == 1 ? keys.get(0).partition() : UNKNOWN;
    }

    /** In the order of their first keys. They may repeat. */
    List<KeyRange> ranges(int partition, StoreView state) {
        long minStart = read.isWindowed() ? windowStart.least() : Long.MIN_VALUE;
        long maxStart = read.isWindowed() ? windowStart.greatest() : Long.MAX_VALUE;
        List<KeyRange> ranges = new ArrayList<>();
        for (Key key : keys) {
            if (!isAnywhere() && key.partition() != partition) {
                continue;
            }
            if (read.isLookup()) {
                ranges.addAll(view.ranges(state, key.values(), minStart, maxStart));
            } else if (width == read.keyWidth()) {
                ranges.addAll(view.ranges(state, null, minStart, maxStart));
            } else {
                KeyRange within = nextColumn.after(codec.write(key.values(), scratch.clear()));
                ranges.addAll(view.rangesWithin(state, within, minStart, maxStart));
            }
        }
        ranges.sort((one, other) -> Arrays.compareUnsigned(one.from(), other.from()));
        return ranges;
    }
}
