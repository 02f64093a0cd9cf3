package io.millrace.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sql.Limit;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.embedded.EmbeddedChannel;
import io.vertx.core.net.TcpConfig;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The channels are in memory, and their time stands still. */
class GateTest {
    private static final int PORT = 1;

    private final EmbeddedChannel listener = new EmbeddedChannel() {
        @Override
        protected SocketAddress localAddress0() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), PORT);
        }
    };

    private EmbeddedChannel connect() {
        EmbeddedChannel client = new EmbeddedChannel();
        client.freezeTime();
        listener.writeInbound(client);
        client.runPendingTasks();
        return client;
    }

    @Test
    void keepsOnlySoManyConnectionsToTellThemThatThereIsNoRoom() {
        try (Limit.Change two = Limit.set(Map.of(Limit.HTTP_CONNECTIONS.key(), "2"))) {
            Gate gate = new Gate();
            ServerBootstrap bootstrap = new ServerBootstrap();
            gate.configure(new TcpConfig(), false, bootstrap);
            gate.guard(PORT);
            listener.pipeline().addLast(bootstrap.config().handler());

            List<EmbeddedChannel> kept =
                    Stream.generate(this::connect).limit(2 + 256).toList();
            assertThat(kept).allMatch(EmbeddedChannel::isOpen);
            assertThat(connect().isOpen()).as("one more is kept").isFalse();

            kept.get(kept.size() - 1).finish();
            assertThat(connect().isOpen()).as("a freed place is taken").isTrue();
        }
    }
}
