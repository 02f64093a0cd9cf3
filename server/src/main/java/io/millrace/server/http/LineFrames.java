package io.millrace.server.http;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.util.Iterator;
import java.util.List;

/**
 * Sends lines over one HTTP/2 connection so that each arrives as one chunk. Clients written for Node.js, such as
 * ksqldb-client, parse every chunk as one JSON value.
 *
 * <p>Netty merges frames that wait together, so each line is written only when the last has left. A frame is also cut
 * where the client's flow-control window or its read buffer ends, both at 64 KiB, so the client must answer a ping before
 * much is under way. A line longer than a frame is cut whatever is done. It belongs to the connection's event loop.
 */
final class LineFrames {
    private static final int FRAME_HEADER_BYTES = 9;
    private static final int BYTES_PER_PING = 16 << 10;

    private final Context loop;
    private final HttpConnection connection;
    private Future<Void> caughtUp = Future.succeededFuture();
    private int unconfirmedBytes;

    LineFrames(Context loop, HttpConnection connection) {
        this.loop = loop;
        this.connection = connection;
    }

    /** Node.js is alone among the usual clients in sending no User-Agent. The rest are spared the cost. */
    static boolean areNeededBy(HttpServerRequest request) {
        return request.version() == HttpVersion.HTTP_2 && request.getHeader(HttpHeaders.USER_AGENT) == null;
    }

    Future<Void> write(HttpServerResponse response, List<Buffer> lines) {
        Promise<Void> written = Promise.promise();
        writeNext(response, lines.iterator(), written);
        return written.future();
    }

    private void writeNext(HttpServerResponse response, Iterator<Buffer> lines, Promise<Void> written) {
        if (response.closed()) {
            written.fail("the client has left");
            return;
        }
        if (!lines.hasNext()) {
            written.complete();
            return;
        }
        if (unconfirmedBytes >= BYTES_PER_PING) {
            unconfirmedBytes = 0;
            caughtUp = connection.ping(Buffer.buffer(new byte[Long.BYTES])).mapEmpty();
        }
        Future<Void> step = caughtUp;
        if (caughtUp.succeeded()) {
            Buffer line = lines.next();
            unconfirmedBytes += FRAME_HEADER_BYTES + line.length();
            step = response.write(line);
        }
        step.onComplete(done -> loop.runOnContext(ignored -> writeNext(response, lines, written)), written::fail);
    }
}
