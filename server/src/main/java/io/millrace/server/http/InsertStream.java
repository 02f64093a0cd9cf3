package io.millrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.engine.WriteBatch;
import io.millrace.server.row.JsonText;
import io.millrace.sql.Limit;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request to /inserts-stream. All of its state belongs to its event loop.
 *
 * <pre>
 * request -> unread -> a lane, one batch at a time -> batches awaiting Kafka -> confirmed -> reported
 * </pre>
 *
 * Each of the first three is bounded and holds up the one before. Rows are confirmed in order, so acknowledgements
 * that the client has not read are just a count, and a client may send everything before it reads anything.
 */
final class InsertStream {
    private static final int MOST_UNREAD_BYTES = 256 << 10;
    private static final int MOST_BATCHES = 4;
    private static final int ACKS_PER_WRITE = 2_000;

    private final Context loop;
    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final ResultFormat format;
    private final InsertLines lines;
    private final InsertLanes lanes;
    private final Intake intake;

    private Buffer unread = Buffer.buffer();
    private boolean requestEnded;
    private boolean parsing;
    /** Those that are being parsed, and the start of a line before them. */
    private int takenBytes;
    /** No more rows will be sent to Kafka. */
    private boolean inputClosed;

    private final Queue<CompletableFuture<WriteBatch.Receipt>> batches = new ArrayDeque<>();
    private long confirmed;
    private long reported;
    /** What is wrong with the row after the confirmed ones. */
    private @Nullable ObjectNode error;

    /** Why no more was read. It becomes the error once all before it is confirmed. */
    private @Nullable ObjectNode stopped;

    private boolean writing;

    InsertStream(Context loop, HttpServerRequest request, ResultFormat format, InsertLines lines, InsertLanes lanes) {
        this.loop = loop;
        this.request = request;
        this.response = request.response();
        this.format = format;
        this.lines = lines;
        this.lanes = lanes;
        this.intake = new Intake(loop.owner());
    }

    void start(RoutingContext context) {
        context.addEndHandler(ended -> closeInput());
        request.exceptionHandler(failure -> closeInput());
        request.handler(this::receive);
        request.endHandler(ended -> {
            requestEnded = true;
            parse();
        });
        intake.expect(this::late);
        request.resume();
    }

    private void receive(Buffer chunk) {
        if (!inputClosed) {
            unread.appendBuffer(chunk);
            if (unread.length() >= MOST_UNREAD_BYTES) {
                request.pause();
            }
            account();
            parse();
        }
    }

    private void account() {
        try {
            intake.hold((long) unread.length() + takenBytes);
        } catch (Limit.Reached full) {
            stop(full);
        }
    }

    private void late() {
        if (parsing || !batches.isEmpty()) { // The wait may be for Kafka, and not for the client.
            intake.expect(this::late);
        } else {
            stop(new ApiException(
                    ApiException.TOO_SLOW,
                    Limit.REQUEST_SECONDS.refusal("A line took more than %d seconds to come") + "."));
        }
    }

    /** Refuses what has not been parsed. The rows before it are still confirmed. */
    private void stop(RuntimeException reason) {
        stopped = Errors.describe(reason);
        closeInput();
        confirm();
    }

    /** The rest of the request is read and dropped, or a client that is still sending would never see the reply. */
    private void closeInput() {
        inputClosed = true;
        unread = Buffer.buffer();
        intake.close();
        resume();
    }

    private void resume() {
        if (!requestEnded) {
            request.resume();
        }
    }

    private void parse() {
        if (parsing || inputClosed || batches.size() >= MOST_BATCHES) {
            return;
        }
        String target = lines.name();
        if (unread.length() == 0 && !requestEnded && (target == null || lines.hasTarget())) {
            return;
        }
        byte[] bytes = unread.getBytes();
        boolean last = requestEnded;
        unread = Buffer.buffer();
        parsing = true;
        takenBytes += bytes.length;
        lanes.submit(target == null ? "" : target, takenBytes, () -> {
            WriteBatch rows = lines.accept(bytes, last);
            boolean closing = (last && target != null) || rows.hasFailed();
            boolean progress = !rows.isEmpty();
            CompletableFuture<WriteBatch.Receipt> batch = rows.seal();
            loop.runOnContext(ignored -> parsed(batch, closing, progress));
            return batch;
        });
        resume();
    }

    private void parsed(CompletableFuture<WriteBatch.Receipt> batch, boolean closing, boolean progress) {
        parsing = false;
        if (closing) {
            closeInput();
        } else if (!inputClosed) {
            byte[] unused = lines.takeUnused();
            unread = unused.length == 0 ? unread : Buffer.buffer(unused).appendBuffer(unread);
            takenBytes = lines.heldBytes();
            // A client may pause for as long as it likes, but not before its first line or deep in a long one.
            boolean mayPause = lines.name() != null && takenBytes <= Intake.SMALL_BYTES;
            if (progress || mayPause) {
                intake.arrived();
            }
            if (!mayPause) {
                intake.expect(this::late);
            }
        }
        if (lines.hasTarget() && !response.headWritten() && !response.closed()) {
            response.putHeader(HttpHeaders.CONTENT_TYPE, format.mediaType()).setChunked(true);
            response.writeHead();
        }
        batches.add(batch);
        Future.fromCompletionStage(batch, loop).onComplete(ignored -> confirm());
        if (!inputClosed) {
            account();
        }
        parse();
    }

    private void confirm() {
        while (!batches.isEmpty() && batches.element().isDone()) {
            WriteBatch.Receipt receipt = batches.remove().join();
            if (error == null) {
                confirmed += receipt.written();
                if (receipt.failure() != null) {
                    error = Errors.describe(receipt.failure());
                    closeInput();
                }
            }
        }
        if (error == null && !parsing && batches.isEmpty()) {
            error = stopped;
        }
        report();
        parse();
    }

    private void report() {
        if (writing || response.closed() || response.ended()) {
            return;
        }
        if (!response.headWritten()) {
            if (error != null) {
                Errors.send(response, error);
            }
        } else if (reported < confirmed) {
            writing = true;
            response.write(acks())
                    .onSuccess(written -> loop.runOnContext(ignored -> {
                        writing = false;
                        report();
                    }));
        } else if (error != null) {
            response.end(Buffer.buffer(separator())
                    .appendBytes(JsonText.bytes(refusal(error)))
                    .appendString(format == ResultFormat.ARRAY ? "]" : "\n"));
        } else if (inputClosed && !parsing && batches.isEmpty()) {
            response.end(format != ResultFormat.ARRAY ? "" : reported == 0 ? "[]" : "]");
        }
    }

    private Buffer acks() {
        StringBuilder acks = new StringBuilder();
        long first = lines.acksEach() ? reported : confirmed - 1;
        for (long seq = first; seq < Math.min(confirmed, first + ACKS_PER_WRITE); seq++) {
            acks.append(separator())
                    .append("{\"status\":\"ok\",\"seq\":")
                    .append(seq)
                    .append('}')
                    .append(terminator());
            reported = seq + 1;
        }
        return Buffer.buffer(acks.toString().getBytes(UTF_8));
    }

    private ObjectNode refusal(ObjectNode cause) {
        ObjectNode ack = Json.object().put("status", "error").put("seq", reported);
        ack.setAll(cause);
        ack.remove("@type");
        // A row is not a statement.
        return cause.path(Errors.CODE).asInt() == ApiException.BAD_STATEMENT
                ? ack.put(Errors.CODE, ApiException.BAD_REQUEST)
                : ack;
    }

    private String separator() {
        return format != ResultFormat.ARRAY ? "" : reported == 0 ? "[" : ",";
    }

    private String terminator() {
        return format == ResultFormat.ARRAY ? "" : "\n";
    }
}
