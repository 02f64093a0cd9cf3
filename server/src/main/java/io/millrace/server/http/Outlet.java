package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the reply to a query goes. Used only on the connection's event loop, with one write under way at a time. */
public interface Outlet {
    boolean isClosed();

    /** The listener is told, perhaps twice, when the client has gone. */
    void onClose(Runnable listener);

    /** The whole reply, to a query that did not start. */
    void refuse(ObjectNode error);

    /** Takes whole lines, if the reply has lines. Even no bytes tell the client that the query has started. */
    Future<Void> write(byte[] bytes);

    /** Ends the reply. The error says why the query failed, if it did. */
    Future<Void> end(byte[] bytes, @Nullable ObjectNode error);

    /** Gives up on a client that reads nothing. */
    void drop();

    /** Cuts after each line break. */
    static List<Buffer> lines(byte[] bytes) {
        List<Buffer> lines = new ArrayList<>();
        for (int start = 0, end = 1; end <= bytes.length; end++) {
            if (bytes[end - 1] == '\n' || end == bytes.length) {
                lines.add(Buffer.buffer(end - start).appendBytes(bytes, start, end - start));
                start = end;
            }
        }
        return lines;
    }
}
