package io.millrace.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;

/**
 * Keeps a connection on HTTP/1.1 if its first request offers an upgrade to HTTP/2 and has a body that may be large.
 * Vert.x would grant the upgrade before the body has come, and curl then never sends the rest.
 */
final class UpgradeFilter extends ChannelInboundHandlerAdapter {
    /** Vert.x's name for its handler that upgrades. */
    private static final String UPGRADER = "h2c";
    /** Enough for Vert.x to tell HTTP/1 from HTTP/2 and add that handler, and too few to be a request. */
    private static final int TELLING_BYTES = 4;

    /** It sees the connection's first bytes, and steps aside. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (bytes.readableBytes() > TELLING_BYTES) {
            context.fireChannelRead(bytes.readRetainedSlice(TELLING_BYTES));
            if (context.pipeline().get(UPGRADER) != null) {
                context.pipeline().addBefore(UPGRADER, null, new FirstRequest());
            }
            context.pipeline().remove(this);
        }
        context.fireChannelRead(bytes);
    }

    private static final class FirstRequest extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpRequest request
                    && request.decoderResult().isSuccess()
                    && request.headers().contains(HttpHeaderNames.UPGRADE, UPGRADER, true)
                    && (HttpUtil.is100ContinueExpected(request)
                            || HttpUtil.getContentLength(request, 0L) > Intake.SMALL_BYTES)) {
                request.headers().remove(HttpHeaderNames.UPGRADE);
            }
            context.pipeline().remove(this);
            context.fireChannelRead(message);
        }
    }
}
