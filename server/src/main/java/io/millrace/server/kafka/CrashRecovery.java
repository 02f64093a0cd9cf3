package io.millrace.server.kafka;

import io.millrace.runtime.command.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.slf4j.LoggerFactory;

/**
 * After a crash, the controller admits the broker only once the dead one's session has run out. Sessions must be long,
 * or a busy machine would take its own broker offline. So the controller first runs alone, with a very short session,
 * until it has declared the old broker dead.
 */
final class CrashRecovery {
    /** If it takes longer, the real start simply waits out the session. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private CrashRecovery() {}

    static boolean wasShutDown(Path directory) {
        return Files.exists(directory.resolve(".kafka_cleanshutdown"));
    }

    /** For a directory that has been used before. */
    static void runIfNeeded(Path directory, int controllerPort) {
        if (wasShutDown(directory)) {
            return;
        }
        KafkaConfig config = new KafkaConfig(BrokerSettings.ofImpatientController(directory, controllerPort), false);
        var stored = KafkaRaftServer.initializeLogDirs(config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
        SharedServer shared = new SharedServer(
                config,
                stored._1(),
                Time.SYSTEM,
                new Metrics(),
                CompletableFuture.completedFuture(
                        QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
                List.of(),
                new StandardFaultHandlerFactory(),
                ServerSocketFactory.INSTANCE);
        ControllerServer controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
        try {
            controller.startup();
            KRaftMetadataCache metadata = controller.metadataCache();
            Waiting.until(
                    PATIENCE,
                    () -> !metadata.currentImage().isEmpty() && !metadata.hasAliveBroker(BrokerSettings.NODE_ID));
        } finally {
            controller.shutdown();
        }
    }
}
