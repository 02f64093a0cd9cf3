package io.millrace.server.kafka;

import io.millrace.runtime.command.Waiting;
import io.millrace.server.kafka.RestorePoint.End;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import kafka.server.BrokerServer;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.storage.internals.log.LogManager;
import org.apache.kafka.storage.internals.log.LogOffsetMetadata;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** Takes a {@link RestorePoint} of a running broker every few seconds. */
final class RestorePoints implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RestorePoints.class);
    private static final long INTERVAL_MILLIS = 2_000;
    private static final int MOST_LOOKS = 1_000;

    private final Path directory;
    private final LogManager logs;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread = new Thread(this::run, "millrace-restore-points");
    private Map<String, End> saved = Map.of();

    /** Returns once the first is taken, so that one from before a power cut is never used twice. */
    RestorePoints(Path directory, KafkaRaftServer server) throws IOException, ReflectiveOperationException {
        this.directory = directory;
        // No client can see all logs at one instant, and the server has no public way to them.
        Field broker = KafkaRaftServer.class.getDeclaredField("broker");
        broker.setAccessible(true);
        logs = ((BrokerServer) ((Option<?>) broker.get(server)).get()).logManager();
        while (!take(true)) {
            Thread.onSpinWait();
        }
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        try {
            // With many partitions in use, forcing them gets a fifth of the time at most.
            for (long tookMillis = 0;
                    !closing.await(Math.max(INTERVAL_MILLIS, 4 * tookMillis), TimeUnit.MILLISECONDS); ) {
                long began = System.nanoTime();
                try {
                    take(false);
                } catch (IOException e) {
                    LOG.warn("Cannot force the embedded Kafka's logs to the disk: {}", e.toString());
                }
                tookMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Logs only grow, so if two looks at all of them agree, that is how they stood at an instant between the two. */
    private boolean take(boolean evenIfUnchanged) throws IOException {
        List<UnifiedLog> all = List.copyOf(logs.allLogs());
        List<LogOffsetMetadata> seen = List.of();
        for (int look = 0; look < MOST_LOOKS; look++) {
            List<LogOffsetMetadata> again =
                    all.stream().map(UnifiedLog::logEndOffsetMetadata).toList();
            if (again.equals(seen)) {
                return all.equals(List.copyOf(logs.allLogs())) && save(all, seen, evenIfUnchanged);
            }
            seen = again;
        }
        return false;
    }

    private boolean save(List<UnifiedLog> all, List<LogOffsetMetadata> seen, boolean evenIfUnchanged)
            throws IOException {
        Map<String, End> ends = new HashMap<>();
        for (int i = 0; i < all.size(); i++) {
            LogOffsetMetadata end = seen.get(i);
            String topicId = all.get(i).topicId().map(Object::toString).orElse("");
            ends.put(
                    all.get(i).topicPartition().toString(),
                    new End(topicId, end.segmentBaseOffset, end.relativePositionInSegment));
        }
        if (evenIfUnchanged || !ends.equals(saved)) {
            RestorePoint.now(ends).save(directory, saved);
            saved = ends;
        }
        return true;
    }

    @Override
    public void close() {
        closing.countDown();
        Waiting.until(Duration.ofMinutes(1), () -> !thread.isAlive());
    }
}
