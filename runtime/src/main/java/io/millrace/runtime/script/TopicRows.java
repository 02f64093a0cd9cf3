package io.millrace.runtime.script;

import io.millrace.planner.Action;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.host.TestHost.Message;
import io.millrace.runtime.insert.EncodedRow;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.Pipeline;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stands in for the pull query of an UPDATE or DELETE, by reading the table's whole topic. */
final class TopicRows {
    private TopicRows() {}

    /** A table's rows, in the order in which they were last written; or all of a stream's. */
    static List<RecordValues> current(Source source, List<Message> topic, WriterSchemas schemas) {
        Map<List<@Nullable Object>, RecordValues> current = new LinkedHashMap<>();
        for (Message message : topic) {
            RecordValues record = RecordValues.of(source, message, schemas);
            List<@Nullable Object> key = new ArrayList<>();
            source.layout()
                    .keyColumns()
                    .forEach(column -> key.add(record.values().get(column.name())));
            key.add(source.isTable() ? record.values().get("WINDOWSTART") : Integer.valueOf(current.size()));
            current.remove(key);
            if (!record.tombstone()) {
                current.put(key, record);
            }
        }
        return List.copyOf(current.values());
    }

    /** The records to write, in the order in which their rows were last written. */
    static List<EncodedRow> changed(
            Action.ChangeRows change, List<Message> topic, WriterSchemas schemas, long nowMillis) {
        Source table = change.target();
        List<EncodedRow> records = new ArrayList<>();
        RowEncoder encoder = new RowEncoder(table.layout());
        Origin origin = new Origin();
        TaskContext context = new TaskContext(
                new Store(new MemoryState()),
                new EventClock(false, EventClock.UNSET, origin),
                origin,
                (reason, detail) -> {});
        Pipeline.Entry read = new Pipeline(
                        change.rows().plan().root(),
                        context,
                        (row, before) -> records.add(encoder.encode(row, change.deletes(), nowMillis)),
                        false)
                .entries()
                .get(0);
        List<SqlType.Column> schema = read.leaf().traits().schema();
        Row row = new Row(schema.size());
        for (RecordValues record : current(table, topic, schemas)) {
            for (int column = 0; column < schema.size(); column++) {
                row.set(
                        column,
                        schema.get(column).type(),
                        record.values().get(schema.get(column).name()));
            }
            read.operator().accept(row, null);
        }
        return records;
    }
}
