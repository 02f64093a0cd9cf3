package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.row.Row;

/** Encodes the reply to one query into a buffer. Used by one thread at a time. */
interface Reply {
    void header(String queryId);

    void row(Row row);

    void complete(boolean limitReached);

    void fail(ObjectNode error);

    int size();

    /** Everything written since the last call. */
    byte[] take();
}
