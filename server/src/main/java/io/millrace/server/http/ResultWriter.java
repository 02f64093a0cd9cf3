package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action.RunQuery;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import io.millrace.server.row.RowPrinter;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The reply to a SELECT over HTTP. */
final class ResultWriter extends Reply {
    private final ResultFormat format;
    private final RunQuery query;
    private final boolean tablePull;
    private final boolean enveloped;
    private final boolean showsDeletes;
    private final RowPrinter printer;
    private final @Nullable ProtobufRows protobuf;
    private final String beforeValue;
    private final String afterValue;

    ResultWriter(ResultFormat format, RunQuery query) {
        this.format = format;
        this.query = query;
        tablePull = query.plan().kind() == TransientPlan.Kind.TABLE_PULL;
        protobuf = format == ResultFormat.PROTOBUF ? new ProtobufRows(query.columns()) : null;
        enveloped = format == ResultFormat.ENVELOPED || protobuf != null;
        showsDeletes = enveloped && query.plan().root().traits().table();
        printer = new RowPrinter(Column.types(query.columns()), out);
        // Clients read an enveloped reply by lines, so a row's line is ended at once. That needs a final message to
        // follow the last comma, which a table pull does not have; but its next row never keeps the client waiting.
        if (enveloped) {
            beforeValue = tablePull ? ",\n" : "";
            afterValue = tablePull ? "" : ",\n";
        } else {
            beforeValue = format == ResultFormat.ARRAY ? "," : "";
            afterValue = format == ResultFormat.ARRAY ? "" : "\n";
        }
    }

    @Override
    protected void header(String queryId) {
        List<Column> columns = query.columns();
        if (!enveloped) {
            write(format == ResultFormat.ARRAY ? "[" : "", describe(queryId, columns), afterValue);
            return;
        }
        String schema = IntStream.range(0, columns.size())
                .mapToObj(column ->
                        columns.get(column) + (tablePull && query.keyColumns().contains(column) ? " KEY" : ""))
                .collect(Collectors.joining(", "));
        ObjectNode header = Json.object().put("queryId", queryId).put("schema", schema);
        if (protobuf != null) {
            header.put("protoSchema", protobuf.schema());
        }
        write("[", Json.object().set("header", header), afterValue);
    }

    @Override
    protected void row(Row row) throws IOException {
        if (row.isTombstone() && !showsDeletes) {
            return;
        }
        if (protobuf != null) {
            protobuf.encode(row);
        }
        out.writeRaw(beforeValue);
        if (protobuf != null) {
            protobuf.writeEncoded(row.isTombstone(), out);
        } else if (enveloped) {
            writeEnveloped(row, printer);
        } else {
            printer.print(row);
        }
        out.writeRaw(afterValue);
    }

    @Override
    void complete(boolean limitReached) {
        if (format != ResultFormat.DELIMITED) {
            write("", enveloped && !tablePull ? finalMessage(limitReached) : null, "]");
        }
    }

    @Override
    void fail(ObjectNode error) {
        write(
                beforeValue,
                enveloped ? Json.object().set("errorMessage", error) : error,
                format == ResultFormat.DELIMITED ? "\n" : "]");
    }
}
