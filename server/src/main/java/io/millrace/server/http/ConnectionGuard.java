package io.millrace.server.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.millrace.sql.Limit;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerAdapter;
import io.netty.channel.ChannelHandlerContext;
import io.netty.util.AttributeKey;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.impl.HttpServerConnection;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Counts one HTTP connection against the node's limit, and closes it once it has had no request under way for too long.
 * Bytes do not count as activity, so a head that trickles in gains nothing, and a quiet push query loses nothing. It
 * belongs to its event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
final class ConnectionGuard extends ChannelHandlerAdapter {
    private static final AttributeKey<ConnectionGuard> KEY = AttributeKey.valueOf(ConnectionGuard.class.getName());
    private static final int PORCH_SECONDS = 5;

    private final Semaphore room;
    private final Semaphore porch;
    /** The one of the two that it has a place in. */
    private Semaphore place;

    private int requests;
    private long deadlineNanos;
    private @Nullable Future<?> timer;

    /** @param porch for connections that find no room, and get only refusals */
    ConnectionGuard(Semaphore room, Semaphore porch) {
        this.room = room;
        this.porch = porch;
        this.place = room;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        Channel channel = context.channel();
        place = room.tryAcquire() ? room : porch;
        if (place.equals(porch) && !porch.tryAcquire()) {
            channel.eventLoop().execute(channel::close);
            return;
        }
        channel.attr(KEY).set(this);
        int seconds = place.equals(porch) ? PORCH_SECONDS : Limit.REQUEST_SECONDS.get();
        allow(Math.min(seconds, Limit.IDLE_SECONDS.get()));
        check(channel);
        channel.closeFuture().addListener(closed -> {
            place.release();
            if (timer != null) {
                timer.cancel(false);
            }
        });
    }

    /** The first handler of every request. */
    static void admit(RoutingContext context) {
        Channel channel = ((HttpServerConnection) context.request().connection())
                .channelHandlerContext()
                .channel();
        ConnectionGuard guard = channel.attr(KEY).get();
        if (guard != null) { // It may have come before the port was known.
            guard.begin(context);
        }
        context.next();
    }

    private void begin(RoutingContext context) {
        if (place.equals(porch)) {
            if (!room.tryAcquire()) {
                throw Limit.HTTP_CONNECTIONS.reached("This node already has %d HTTP connections");
            }
            porch.release();
            place = room;
        }
        requests++;
        // A WebSocket's request never ends.
        context.addEndHandler(ended -> {
            requests--;
            allow(Limit.IDLE_SECONDS.get());
            if (context.response().getStatusCode() == ApiException.TOO_SLOW / 100
                    && context.request().version() != HttpVersion.HTTP_2) {
                context.request().connection().close();
            }
        });
    }

    private void allow(int seconds) {
        deadlineNanos = System.nanoTime() + SECONDS.toNanos(seconds);
    }

    private void check(Channel channel) {
        long leftNanos = requests > 0 ? SECONDS.toNanos(Limit.IDLE_SECONDS.get()) : deadlineNanos - System.nanoTime();
        if (leftNanos > 0) {
            timer = channel.eventLoop().schedule(() -> check(channel), leftNanos, NANOSECONDS);
        } else {
            channel.close();
        }
    }
}
