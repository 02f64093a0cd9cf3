package io.millrace.server.http;

import io.millrace.sql.Limit;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.vertx.core.impl.transports.NioTransport;
import io.vertx.core.net.TcpConfig;
import io.vertx.core.transport.Transport;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Puts a {@link ConnectionGuard} on each HTTP connection as it is accepted. It is a transport because Vert.x tells of a
 * connection in no other way until the head of its first request has come, which may be never.
 */
final class Gate extends NioTransport implements Transport {
    /** So many connections beyond the limit are kept for long enough to be told of it. */
    private static final int MOST_TURNED_AWAY = 256;

    private final Set<Integer> ports = ConcurrentHashMap.newKeySet();
    private final Semaphore room = new Semaphore(Limit.HTTP_CONNECTIONS.get());
    private final Semaphore porch = new Semaphore(MOST_TURNED_AWAY);

    /** Says that a port is for HTTP. */
    void guard(int port) {
        ports.add(port);
    }

    @Override
    public void configure(TcpConfig config, boolean domainSocket, ServerBootstrap bootstrap) {
        super.configure(config, domainSocket, bootstrap);
        bootstrap.handler(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext listener, Object accepted) {
                if (listener.channel().localAddress() instanceof InetSocketAddress address
                        && ports.contains(address.getPort())) {
                    ((Channel) accepted).pipeline().addLast(new ConnectionGuard(room, porch), new UpgradeFilter());
                }
                listener.fireChannelRead(accepted);
            }
        });
    }

    @Override
    public String name() {
        return "nio";
    }

    @Override
    public boolean available() {
        return true;
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return null;
    }

    @Override
    public NioTransport implementation() {
        return this;
    }
}
