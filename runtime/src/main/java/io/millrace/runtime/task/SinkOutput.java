package io.millrace.runtime.task;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.FramedReader;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.wire.Header;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes rows to a user's topic, in its formats. */
final class SinkOutput extends Output {
    private final @Nullable PayloadWriter keyWriter;
    private final PayloadWriter valueWriter;
    private final RecordLayout.@Nullable KeyWindow window;
    private final int keyWidth;
    private final Set<String> staleHeaders = new HashSet<>();
    private final @Nullable NullKey nullKey;
    /** Whether a record that had no key gets none, instead of one whose columns are NULL. */
    private final boolean keepsSourceKey;

    private final @Nullable EventTime eventTime;
    /** Where keyless records go. One task's stay in order. */
    private final int ownPartition;

    private final Partitioning.Hash hash;
    private final TaskContext context;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    /** The keys written in this epoch, numbered as their records are; null if every change is written. */
    private final @Nullable KeyTable written;

    SinkOutput(Sink sink, int partitions, int task, boolean mergesUpdates, TaskContext context) {
        super(sink.topic(), partitions);
        RecordLayout layout = sink.layout();
        // The KAFKA format passes bytes on as they are.
        Map.of(FramedReader.KEY_HEADER, layout.keyFormat(), FramedReader.VALUE_HEADER, layout.valueFormat())
                .forEach((name, format) -> {
                    if (!format.name().equals("KAFKA")) {
                        staleHeaders.add(name);
                    }
                });
        this.window = layout.window();
        this.keyWidth = layout.keyColumns().size();
        this.nullKey = sink.traits().table() ? new NullKey(layout.keyFormat()) : null;
        this.keepsSourceKey = sink.keepsSourceKey();
        this.hash = sink.hash();
        int firstValue = window == null ? keyWidth : keyWidth + 2;
        this.keyWriter = keyWidth == 0
                ? null
                : Formats.writer(
                        layout.keyFormat(),
                        layout.keyColumns(),
                        IntStream.range(0, keyWidth).toArray());
        // A row that is all key still needs a value, or it would read as a delete.
        this.valueWriter = layout.valueColumns().isEmpty()
                ? (row, out) -> out.writeByte('{').writeByte('}').length() > 0
                : Formats.writer(
                        layout.valueFormat(),
                        layout.valueColumns(),
                        IntStream.range(
                                        firstValue,
                                        firstValue + layout.valueColumns().size())
                                .toArray());
        this.eventTime = sink.time() == null ? null : new EventTime(sink.time(), sink.traits());
        this.ownPartition = task % partitions;
        this.context = context;
        this.written = mergesUpdates && sink.traits().table() && !emitsOncePerEpoch(sink) ? new KeyTable() : null;
    }

    private static boolean emitsOncePerEpoch(PlanNode node) {
        if (node instanceof Aggregate aggregate) {
            return aggregate.window() == null || aggregate.window().kind() != WindowSpec.Kind.SESSION;
        }
        return node.inputs().size() == 1 && emitsOncePerEpoch(node.inputs().get(0));
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        long time = eventTime == null || row.isTombstone() ? row.timeMillis() : eventTime.of(row, context.skips());
        if (time < 0) {
            return;
        }
        key.clear();
        boolean keyed = keyWriter != null && !(keepsSourceKey && context.origin().keyless) && keyWriter.write(row, key);
        if (!keyed && nullKey != null) {
            nullKey.write(key.clear());
            keyed = true;
        }
        int partition = keyed ? KeyPlacement.partitionOf(hash, key.array(), 0, key.length(), partitions) : ownPartition;
        if (window != null && !row.isNull(keyWidth)) {
            keyed = true;
            if (window.kind() == WindowSpec.Kind.SESSION) {
                key.writeLong(row.getLong(keyWidth + 1));
            }
            key.writeLong(row.getLong(keyWidth));
        }
        boolean valued = !row.isTombstone() && valueWriter.write(row, value.clear());
        int held = written == null ? 0 : written.size();
        int number = written == null ? 0 : written.intern(key);
        if (number < held) {
            replace(number, time, keyed ? key : null, valued ? value : null, headers());
        } else {
            add(partition, time, keyed ? key : null, valued ? value : null, headers());
            rows++;
        }
    }

    /** A header that cites the schema of a source record would mislead the readers of this one. */
    private List<Header> headers() {
        List<Header> headers = context.origin().headers;
        return headers.isEmpty() || headers.stream().noneMatch(this::isStale)
                ? headers
                : headers.stream().filter(header -> !isStale(header)).toList();
    }

    private boolean isStale(Header header) {
        return staleHeaders.contains(header.name());
    }

    @Override
    Outbox endEpoch(Progress progress, long wallMillis) {
        if (written != null) {
            written.clear();
        }
        // The query may now be quiet for long.
        key.clear();
        value.clear();
        return super.endEpoch(progress, wallMillis);
    }
}
