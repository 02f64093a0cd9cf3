package io.millrace.bench.micro;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.SerializedString;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadReader;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The time for one bid: the hand-written JSON reader and writer beside Jackson's streaming ones at their best. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(BidPayloads.COUNT)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class JsonFormatBenchmark {
    private final byte[][] bids = BidPayloads.generate();
    private final int width = BidPayloads.COLUMNS.size();
    private final int[] all = IntStream.range(0, width).toArray();
    private final PayloadReader reader =
            Formats.reader(BidPayloads.JSON, BidPayloads.COLUMNS, new int[] {0, 1, 2, -1, -1, -1, -1});
    private final PayloadWriter writer = Formats.writer(BidPayloads.JSON, BidPayloads.COLUMNS, all);
    private final Row row = new Row(width);
    private final Row[] rows = Arrays.stream(bids).map(this::decodeWhole).toArray(Row[]::new);
    private final ByteWriter out = new ByteWriter();

    private final JsonFactory jackson = new JsonFactory();
    private final ByteArrayOutputStream stream = new ByteArrayOutputStream();
    private final List<SerializedString> names = BidPayloads.COLUMNS.stream()
            .map(column -> new SerializedString(column.name()))
            .toList();
    private final Object[][] values = Arrays.stream(rows).map(this::box).toArray(Object[][]::new);

    private Row decodeWhole(byte[] bid) {
        Row whole = new Row(width);
        Formats.reader(BidPayloads.JSON, BidPayloads.COLUMNS, all).read(bid, 0, bid.length, whole);
        return whole;
    }

    private Object[] box(Row whole) {
        return IntStream.range(0, width)
                .mapToObj(column ->
                        whole.get(column, BidPayloads.COLUMNS.get(column).type()))
                .toArray();
    }

    @Benchmark
    public void readThreeColumns(Blackhole sink) {
        for (byte[] bid : bids) {
            reader.read(bid, 0, bid.length, row);
            sink.consume(row);
        }
    }

    @Benchmark
    public void readThreeColumnsWithJackson(Blackhole sink) throws IOException {
        for (byte[] bid : bids) {
            try (JsonParser parser = jackson.createParser(bid)) {
                parser.nextToken();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    switch (name) {
                        case "auction" -> row.setLong(0, parser.getLongValue());
                        case "bidder" -> row.setLong(1, parser.getLongValue());
                        case "price" -> row.setLong(2, parser.getLongValue());
                        default -> parser.skipChildren();
                    }
                }
            }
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

    @Benchmark
    public void writeAllColumnsWithJackson(Blackhole sink) throws IOException {
        try (JsonGenerator generator = jackson.createGenerator(stream).setRootValueSeparator(null)) {
            for (Object[] bid : values) {
                stream.reset();
                generator.writeStartObject();
                for (int column = 0; column < width; column++) {
                    generator.writeFieldName(names.get(column));
                    if (bid[column] instanceof Long number) {
                        generator.writeNumber(number);
                    } else {
                        generator.writeString((String) bid[column]);
                    }
                }
                generator.writeEndObject();
                generator.flush();
                sink.consume(stream.toByteArray());
            }
        }
    }
}
