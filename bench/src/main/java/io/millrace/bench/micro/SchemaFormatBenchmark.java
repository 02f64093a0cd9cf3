package io.millrace.bench.micro;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.AvroSchemas;
import io.millrace.planner.schema.ProtoSchemas;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadReader;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The time for one bid in the formats that have schemas, as {@link JsonFormatBenchmark} takes it for JSON. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(BidPayloads.COUNT)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init")
public class SchemaFormatBenchmark {
    @Param({"AVRO", "PROTOBUF"})
    public String format;

    private final int[] all = IntStream.range(0, BidPayloads.COLUMNS.size()).toArray();
    private final Row row = new Row(all.length);
    private final List<Row> rows = new ArrayList<>();
    private final List<byte[]> payloads = new ArrayList<>();
    private final ByteWriter out = new ByteWriter();
    private PayloadReader reader;
    private PayloadWriter writer;

    @Setup
    public void encode() {
        SchemaText schema = format.equals("AVRO")
                ? AvroSchemas.of(new SqlType.StructType(BidPayloads.COLUMNS), "Bid")
                : ProtoSchemas.of(BidPayloads.COLUMNS, "Bid", ProtoSchemas.Nulls.ZERO);
        FormatSpec spec = new FormatSpec(format, true, Map.of(), new Registered(1, schema));
        reader = Formats.reader(spec, BidPayloads.COLUMNS, new int[] {0, 1, 2, -1, -1, -1, -1});
        writer = Formats.writer(spec, BidPayloads.COLUMNS, all);
        PayloadReader json = Formats.reader(BidPayloads.JSON, BidPayloads.COLUMNS, all);
        for (byte[] bid : BidPayloads.generate()) {
            json.read(bid, 0, bid.length, row);
            rows.add(row.duplicate());
            writer.write(row, out.clear());
            payloads.add(out.toArray());
        }
    }

    @Benchmark
    public void readThreeColumns(Blackhole sink) {
        for (byte[] payload : payloads) {
            reader.read(payload, 0, payload.length, row);
            sink.consume(row);
        }
    }

    @Benchmark
    public void writeAllColumns(Blackhole sink) {
        for (Row bid : rows) {
            writer.write(bid, out.clear());
            sink.consume(out.toArray());
        }
    }
}
