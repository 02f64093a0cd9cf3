package io.millrace.cli.display;

import io.millrace.client.QueryResult.Row;

/** Writes one result in one format. */
interface RowWriter {
    void write(Row row);

    /** Writes any rows held back. */
    default void flush() {}

    /** No more rows will come. */
    default void finish() {}
}
