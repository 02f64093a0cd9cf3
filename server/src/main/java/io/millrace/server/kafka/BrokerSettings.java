package io.millrace.server.kafka;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** How the embedded broker differs from a stock one. */
final class BrokerSettings {
    static final String HOST = "127.0.0.1";
    static final int NODE_ID = 1;
    static final String CONTROLLER_LISTENER = "CONTROLLER";

    private static final int MEBIBYTE = 1 << 20;
    private static final int CENTURY_MINUTES = 100 * 365 * 24 * 60;

    private BrokerSettings() {}

    static Map<String, Object> of(Path dataDir, int port, int controllerPort) {
        Map<String, Object> settings = new HashMap<>();
        String clients = "PLAINTEXT://" + HOST + ":" + port;
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", NODE_ID);
        settings.put("log.dirs", dataDir.toString());
        settings.put("listeners", clients + "," + CONTROLLER_LISTENER + "://" + HOST + ":" + controllerPort);
        settings.put("advertised.listeners", clients);
        settings.put("controller.listener.names", CONTROLLER_LISTENER);
        // A static quorum is not stored, so the controller may take another port at each start.
        settings.put("controller.quorum.voters", NODE_ID + "@" + HOST + ":" + controllerPort);
        settings.put("auto.create.topics.enable", false);

        // One node holds one copy of everything, and a single partition is the quickest to create and load.
        settings.put("offsets.topic.replication.factor", 1);
        settings.put("offsets.topic.num.partitions", 1);
        settings.put("transaction.state.log.replication.factor", 1);
        settings.put("transaction.state.log.min.isr", 1);
        settings.put("transaction.state.log.num.partitions", 1);

        // Loaded history has old timestamps, and forecasts have future ones.
        settings.put("log.retention.ms", -1);
        settings.put("log.message.timestamp.after.max.ms", Long.MAX_VALUE);
        settings.put("offsets.retention.minutes", CENTURY_MINUTES);

        // No other broker could take over, so giving up on this one during a stall would gain nothing.
        settings.put("broker.session.timeout.ms", 40_000);
        settings.put("broker.heartbeat.interval.ms", 500);

        // After a crash the broker rereads each partition's last segment.
        settings.put("log.segment.bytes", 128 * MEBIBYTE);

        // Compaction must not remove a value that a power cut could make the latest again.
        settings.put("log.cleaner.min.compaction.lag.ms", 60_000);
        // Waits that suit a network of many machines.
        settings.put("group.initial.rebalance.delay.ms", 0);
        settings.put("group.min.session.timeout.ms", 1000);
        settings.put("add.partitions.to.txn.retry.backoff.ms", 2);
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", 1000);
        settings.put("socket.send.buffer.bytes", -1);
        settings.put("socket.receive.buffer.bytes", -1);

        // The broker shares its heap and cores with the queries.
        settings.put("log.cleaner.dedupe.buffer.size", 16 * MEBIBYTE);
        settings.put("num.network.threads", 2);
        settings.put("num.io.threads", 4);
        settings.put("background.threads", 2);
        settings.put("group.coordinator.threads", 1);
        settings.put("metadata.max.idle.interval.ms", 0);
        settings.put("metric.reporters", "");

        // Kafka parses every type from text, but is strict about the class of a number.
        settings.replaceAll((name, value) -> value.toString());
        return settings;
    }

    /** The controller alone, with a session that runs out at once. */
    static Map<String, Object> ofImpatientController(Path dataDir, int controllerPort) {
        Map<String, Object> settings = of(dataDir, 0, controllerPort);
        settings.put("process.roles", "controller");
        settings.put("listeners", CONTROLLER_LISTENER + "://" + HOST + ":" + controllerPort);
        settings.remove("advertised.listeners");
        settings.put("broker.session.timeout.ms", "50");
        settings.put("broker.heartbeat.interval.ms", "10");
        return settings;
    }
}
