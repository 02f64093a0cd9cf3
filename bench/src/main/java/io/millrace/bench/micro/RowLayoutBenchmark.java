package io.millrace.bench.micro;

import io.millrace.bench.nexmark.Nexmark;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadReader;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The time to decode, filter, project and encode one bid in a reused, unboxed {@link Row}, beside the same with a fresh
 * {@code Object[]} of boxes and strings at each step. Both use the same reader and writer, so the difference is the
 * layout, and a few stores to move values between the array and the row that those take.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(BidPayloads.COUNT)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class RowLayoutBenchmark {
    private static final int PRICE = 2;
    private static final int[] PROJECTION = {0, PRICE, 3, 4};

    /** Keeps a tenth of the bids, or all. */
    @Param({"true", "false"})
    public boolean selective;

    private final byte[][] bids = BidPayloads.generate();
    private final SqlType[] types = Column.types(BidPayloads.COLUMNS).toArray(SqlType[]::new);
    private final PayloadReader reader =
            Formats.reader(BidPayloads.JSON, BidPayloads.COLUMNS, new int[] {0, -1, PRICE, 3, 4, -1, -1});
    private final List<Column> projected =
            IntStream.of(PROJECTION).mapToObj(BidPayloads.COLUMNS::get).toList();
    private final PayloadWriter writer = Formats.writer(BidPayloads.JSON, projected, new int[] {0, 1, 2, 3});
    private final Row input = new Row(types.length);
    private final Row output = new Row(PROJECTION.length);
    private final ByteWriter out = new ByteWriter();

    @Benchmark
    public void unboxedAndReused(Blackhole sink) {
        long least = selective ? Nexmark.TOP_DECILE_PRICE : 0;
        for (byte[] bid : bids) {
            reader.read(bid, 0, bid.length, input);
            sink.consume(input);
            if (!input.isNull(PRICE) && input.getLong(PRICE) >= least) {
                for (int column = 0; column < PROJECTION.length; column++) {
                    output.copy(column, input, PROJECTION[column]);
                }
                sink.consume(output);
                writer.write(output, out.clear());
                sink.consume(out.toArray());
            }
        }
    }

    @Benchmark
    public void boxedAndFresh(Blackhole sink) {
        long least = selective ? Nexmark.TOP_DECILE_PRICE : 0;
        for (byte[] bid : bids) {
            reader.read(bid, 0, bid.length, input);
            @Nullable Object[] decoded = new Object[types.length];
            for (int column : PROJECTION) {
                decoded[column] = input.get(column, types[column]);
            }
            // Rows cross virtual calls between operators, so the compiler cannot do away with them.
            sink.consume(decoded);
            if (decoded[PRICE] instanceof Long price && price >= least) {
                @Nullable Object[] result = new Object[PROJECTION.length];
                for (int column = 0; column < PROJECTION.length; column++) {
                    result[column] = decoded[PROJECTION[column]];
                    output.set(column, types[PROJECTION[column]], result[column]);
                }
                sink.consume(result);
                writer.write(output, out.clear());
                sink.consume(out.toArray());
            }
        }
    }
}
