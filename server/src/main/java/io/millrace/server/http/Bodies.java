package io.millrace.server.http;

import io.millrace.sql.Limit;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Consumer;

/** Reads whole request bodies. Vert.x's own handler would decode one that curl has labelled as a form. */
final class Bodies {
    /** What a request holds of the heap before any of its body has come. */
    private static final int OVERHEAD_BYTES = 2 << 10;

    private final RoutingContext context;
    private final Intake intake;
    private final int multiple;
    private Buffer body = Buffer.buffer();

    private Bodies(RoutingContext context, int multiple) {
        this.context = context;
        this.intake = new Intake(context.vertx());
        this.multiple = multiple;
    }

    /** A body that passes a limit is refused as soon as that shows, and its rest is thrown away. */
    static void read(RoutingContext context, Consumer<byte[]> then) {
        read(context, 1, then);
    }

    /** @param multiple how many times the size of a client's request it may have */
    static void read(RoutingContext context, int multiple, Consumer<byte[]> then) {
        new Bodies(context, multiple).start(then);
    }

    private void start(Consumer<byte[]> then) {
        // A body is on the heap until it is answered, for it may have to wait for a thread.
        context.addHeadersEndHandler(answered -> intake.close());
        context.addEndHandler(left -> intake.close());
        intake.expect(() -> refuse(new ApiException(
                ApiException.TOO_SLOW,
                Limit.REQUEST_SECONDS.refusal("The request's body took more than %d seconds to come") + ".")));
        HttpServerRequest request = context.request();
        request.handler(this::take).exceptionHandler(clientLeft -> {}).endHandler(ended -> {
            intake.arrived();
            byte[] whole = body.getBytes();
            body = Buffer.buffer(0);
            try {
                then.accept(whole);
            } catch (RuntimeException e) {
                context.fail(e);
            }
        });
        take(Buffer.buffer(0));
        request.resume();
    }

    private void take(Buffer chunk) {
        long length = (long) body.length() + chunk.length();
        try {
            if (length > (long) multiple * Limit.REQUEST_BYTES.get()) {
                throw new ApiException(
                        ApiException.TOO_LARGE,
                        Limit.REQUEST_BYTES.refusal("The request's body has more than %d bytes") + ".");
            }
            intake.hold(OVERHEAD_BYTES + length);
            body.appendBuffer(chunk);
        } catch (ApiException | Limit.Reached e) {
            refuse(e);
        }
    }

    private void refuse(RuntimeException reason) {
        context.request().handler(discarded -> {}).endHandler(null);
        body = Buffer.buffer(0);
        intake.close();
        context.fail(reason);
    }
}
