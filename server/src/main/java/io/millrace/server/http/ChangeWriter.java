package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action.RunQuery;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import io.millrace.server.row.RowPrinter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The reply to /changes: the same messages as lines of JSON, or as server-sent events. */
final class ChangeWriter extends Reply {
    /** Proxies close a connection that is silent for long. */
    private static final int KEEP_ALIVE_SECONDS = 15;

    private final RunQuery query;
    private final boolean events;
    private final String before;
    private final String after;
    private final RowPrinter printer;
    private boolean resumed;
    private int idleSeconds;

    ChangeWriter(RunQuery query, boolean events) {
        this.query = query;
        this.events = events;
        before = events ? "data: " : "";
        after = events ? "\n\n" : "\n";
        printer = new RowPrinter(Column.types(query.columns()), out);
    }

    void markResumed() {
        resumed = true;
    }

    @Override
    protected void header(String queryId) {
        ObjectNode header = describe(queryId, query.columns());
        if (query.plan().root().traits().table()) {
            ArrayNode key = header.putArray("keyColumns");
            query.keyColumns()
                    .forEach(column -> key.add(query.columns().get(column).name()));
        }
        write(before, Json.object().set("header", header.put("resumed", resumed)), after);
    }

    @Override
    protected void row(Row row) throws IOException {
        out.writeRaw(before);
        writeEnveloped(row, printer);
        out.writeRaw(after);
    }

    void mark(boolean endsSnapshot, @Nullable String token) {
        ObjectNode message = endsSnapshot ? Json.object().put("snapshotEnd", true) : Json.object();
        if (token != null) {
            message.put("token", token);
        }
        write(events && token != null ? "id: " + token + "\n" + before : before, message, after);
    }

    @Override
    void complete(boolean limitReached) {
        write(before, finalMessage(limitReached), after);
    }

    @Override
    void fail(ObjectNode error) {
        write(before, Json.object().set("errorMessage", error), after);
    }

    @Override
    void idle() {
        if (events && ++idleSeconds % KEEP_ALIVE_SECONDS == 0) {
            write(":\n\n");
        }
    }
}
