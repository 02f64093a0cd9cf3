package io.millrace.runtime.command;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that follows the command topic from its first record. */
final class CommandReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CommandReader.class);
    private static final Duration LONG_POLL = Duration.ofSeconds(2);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    private final TopicPartition partition;
    private final Consumer<byte[], byte[]> consumer;
    private final Replay replay;
    private final CommandBackup backup;
    private final Runnable onChange;
    private final Thread thread;

    CommandReader(KafkaAccess kafka, TopicPartition partition, Replay replay, CommandBackup backup, Runnable onChange) {
        this.backup = backup;
        this.partition = partition;
        this.replay = replay;
        this.onChange = onChange;
        Map<String, Object> settings = kafka.reader("command-reader");
        // A fetch returns as soon as there is a record, and this one holds up no other partition.
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, Math.toIntExact(LONG_POLL.toMillis()));
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        thread = new Thread(this::run, "millrace-commands");
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    private void run() {
        try {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            while (replay.halt() == null) {
                poll();
            }
        } catch (WakeupException closing) {
            LOG.debug("Stopped reading commands");
        } catch (OffsetOutOfRangeException e) {
            replay.halt(SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("the command topic %s has lost records", partition.topic())
                    .hint("%s", CommandBackup.REMEDY));
        } catch (RuntimeException e) {
            LOG.error("A command could not be applied", e);
            replay.halt(SqlException.of(ErrorCode.UNAVAILABLE).because("a command could not be applied: %s", e));
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void poll() {
        ClusterState before = replay.state();
        try {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(LONG_POLL)) {
                if (replay.accept(record.offset(), record.value())) {
                    backup.add(CommandBackup.Entry.of(record.offset(), record.value()));
                }
            }
            if (replay.state().offset() != before.offset()) {
                onChange.run();
            }
            backup.flush();
            replay.advanceTo(consumer.position(partition));
        } catch (WakeupException | OffsetOutOfRangeException e) {
            throw e;
        } catch (KafkaException e) {
            LOG.warn("Cannot read the command topic, and will try again: {}", e.getMessage());
            LockSupport.parkNanos(RETRY_PAUSE.toNanos());
        }
    }

    @Override
    public void close() {
        consumer.wakeup();
        LockSupport.unpark(thread);
        Waiting.until(RETRY_PAUSE, () -> !thread.isAlive());
    }
}
