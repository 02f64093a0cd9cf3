package io.millrace.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.engine.Topics.Topic;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

class ClusterWatchTest {
    private static final class Hurried implements Platform {
        private long nowMillis;

        @Override
        public long steadyMillis() {
            return nowMillis;
        }

        @Override
        public void sleep(long millis) {
            nowMillis += 60_000;
        }
    }

    @Test
    void aSilentKafkaIsAProblemButNoLossOfCommands() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Admin admin = Admin.create(Map.of(
                    "bootstrap.servers", "127.0.0.1:" + silent.getLocalPort(),
                    "request.timeout.ms", 100,
                    "default.api.timeout.ms", 100));
            try {
                Platform platform = new Hurried();
                ClusterTopics topics =
                        new ClusterTopics(new Topic("commands", "a", List.of(1)), new Topic("slots", "b", List.of(1)));
                ClusterWatch watch = new ClusterWatch(new Brokers(admin, platform), platform, topics, () -> null);

                watch.tryStep();

                assertThat(watch.clusterProblem()).startsWith("this node cannot reach Kafka");
                assertThat(watch.commandProblem()).isNull();
            } finally {
                admin.close(Duration.ZERO);
            }
        }
    }
}
