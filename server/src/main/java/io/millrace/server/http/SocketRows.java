package io.millrace.server.http;

import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import io.millrace.server.entity.Fields;
import io.millrace.server.row.RowPrinter;
import java.io.IOException;
import java.util.List;

/** The reply to a SELECT on /ws/query, which leaves out deletes. The outlet says how it ended. */
final class SocketRows extends Reply {
    private final List<Column> columns;
    private final RowPrinter printer;

    SocketRows(List<Column> columns) {
        this.columns = columns;
        this.printer = new RowPrinter(Column.types(columns), out);
    }

    @Override
    protected void header(String queryId) {
        write("", Fields.of(columns.stream().map(SourceColumn::value).toList()), "\n");
    }

    @Override
    protected void row(Row row) throws IOException {
        if (!row.isTombstone()) {
            writeEnveloped(row, printer);
            out.writeRaw('\n');
        }
    }
}
