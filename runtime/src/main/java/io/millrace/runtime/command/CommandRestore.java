package io.millrace.runtime.command;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.command.CommandBackup.Entry;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds the command topic from a backup, and from whatever survives after the backup's end. Commands name each
 * other by offset, so each goes back to its own, and void records fill the gaps. It can be repeated.
 */
public final class CommandRestore {
    private static final byte[] VOID =
            new CommandRecord(CommandRecord.VERSION, "void", Long.MIN_VALUE, Command.finish(List.of())).encode();

    private final KafkaAccess kafka;
    private final CommandBackup backup;
    private final Replay replay = new Replay();
    private final List<Entry> commands = new ArrayList<>();
    private final List<String> report = new ArrayList<>();

    public CommandRestore(KafkaAccess kafka, CommandBackup backup) {
        this.kafka = kafka;
        this.backup = backup;
    }

    /**
     * Returns what to tell the user.
     *
     * @param renewTopic leaves the topic existing and unused
     */
    public List<String> run(Runnable renewTopic) {
        backup.unconfirmed().forEach(entry -> take(entry.offset(), entry.record()));
        if (commands.isEmpty()) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("there is no backup of this cluster's commands in %s", backup.file())
                    .hint("Run this on another node.");
        }
        takeSurvivors();
        if (!backup.flush()) {
            throw SqlException.of(ErrorCode.UNAVAILABLE).because("cannot write to %s", backup.file());
        }
        compareWithCheckpoints();
        renewTopic.run();
        write();
        report.add(
                0,
                "Restored %d commands, up to offset %d. Start the nodes as usual."
                        .formatted(commands.size(), replay.state().offset()));
        return report;
    }

    private void take(long offset, byte @Nullable [] record) {
        if (replay.accept(offset, record)) {
            Entry entry = Entry.of(offset, requireNonNull(record));
            commands.add(entry);
            backup.add(entry);
        }
    }

    private void takeSurvivors() {
        String topic = CommandLog.topic(kafka);
        long next = replay.state().offset() + 1;
        long start = readAll(topic, record -> {
            if (record.offset() >= next) {
                take(record.offset(), record.value());
            }
        });
        if (start > next) {
            throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                    .because(
                            "this node's backup ends at offset %d, but the topic %s has lost all before %d",
                            next - 1, topic, start)
                    .hint("Run this on a node with a longer backup. If there is none, delete the topic first.");
        }
        SqlException halt = replay.halt();
        if (halt != null) {
            report.add("Warning: later records are left out, because " + halt.getMessage() + ".");
        }
    }

    /** The slots show whether queries have run that the backup does not know. */
    private void compareWithCheckpoints() {
        Map<TaskId, byte @Nullable []> latest = new HashMap<>();
        readAll(
                kafka.slotTopic(),
                record -> latest.put(TaskId.read(new ByteReader().reset(record.key())), record.value()));
        Set<Integer> ahead = new HashSet<>();
        latest.forEach((task, bytes) -> {
            Deployment known = replay.state().deployments().get(task.query());
            if (bytes != null
                    && (known == null
                            ? Checkpoint.decode(bytes).status() != TaskReport.Status.STOPPED
                            : Checkpoint.decode(bytes).version() > known.version())) {
                ahead.add(task.query());
            }
        });
        if (!ahead.isEmpty()) {
            report.add("Warning: this backup is older than the last change to " + ahead.size() + " of the queries."
                    + " If another node has a longer one, restore from that before you start any node.");
        }
    }

    /** Returns the offset at which the topic starts; 0 if there is none. */
    private long readAll(String topic, Consumer<ConsumerRecord<byte[], byte[]>> reader) {
        try (var consumer = kafka.platform().consumer(kafka.reader("restore-commands"), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            if (partitions.isEmpty()) {
                return 0;
            }
            Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            consumer.assign(partitions);
            starts.forEach(consumer::seek);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(100)).forEach(reader);
            }
            return Collections.max(starts.values());
        }
    }

    private void write() {
        Map<String, Object> settings = kafka.client("restore-commands");
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, CommandLog.MAX_RECORD_BYTES);
        String topic = CommandLog.topic(kafka);
        try (Producer<byte[], byte[]> producer = kafka.platform().producer(settings)) {
            List<Future<RecordMetadata>> sent = new ArrayList<>();
            for (Entry command : commands) {
                while (sent.size() <= command.offset()) {
                    byte[] record = sent.size() == command.offset() ? command.record() : VOID;
                    sent.add(producer.send(new ProducerRecord<>(topic, 0, null, record)));
                }
            }
            for (int offset = 0; offset < sent.size(); offset++) {
                if (Waiting.get(sent.get(offset), "write to the command topic").offset() != offset) {
                    throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                            .because("something else is writing to the topic %s", topic)
                            .hint("%s", CommandBackup.REMEDY);
                }
            }
        }
    }
}
