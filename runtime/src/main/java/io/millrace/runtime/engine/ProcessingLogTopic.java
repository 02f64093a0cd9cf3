package io.millrace.runtime.engine;

import io.millrace.planner.expr.Scalars;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.sql.Identifiers;
import io.millrace.sql.SqlPrinter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the processing log to its topic. Workers only add to a bounded queue, which one thread empties, so a slow or
 * missing topic costs entries and never a query's time. It is outside the transactions: redone work is reported again.
 */
final class ProcessingLogTopic implements ProcessingLog, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProcessingLogTopic.class);
    private static final int MAX_ENTRIES = 10_000;
    private static final long MAX_QUEUED_BYTES = 8 << 20;
    private static final int MAX_PAYLOAD_BYTES = 256 << 10;
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** A report that owns its bytes. */
    private record Queued(Supplier<byte[]> record, long sizeBytes) {}

    private final String topic;
    private final boolean includesRows;
    private final Producer<byte[], byte[]> producer;
    private final BlockingQueue<Queued> queue = new ArrayBlockingQueue<>(MAX_ENTRIES);
    private final AtomicLong queuedBytes = new AtomicLong();
    private final AtomicLong lost = new AtomicLong();
    private final Thread sender = new Thread(this::send, "millrace-processing-log");

    private ProcessingLogTopic(String topic, boolean includesRows, KafkaAccess kafka) {
        this.topic = topic;
        this.includesRows = includesRows;
        Map<String, Object> settings = kafka.client("processing-log");
        settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 4L << 20);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5_000);
        this.producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Null unless the settings ask for the topic or the stream. */
    static @Nullable ProcessingLogTopic open(Settings settings, KafkaAccess kafka, Topics topics) {
        if (!settings.isOn(Setting.LOG_CREATES_TOPIC) && !settings.isOn(Setting.LOG_CREATES_STREAM)) {
            return null;
        }
        String name = settings.get(Setting.LOG_TOPIC)
                .filter(given -> !given.isEmpty())
                .orElse(kafka.serviceId() + "ksql_processing_log");
        if (topics.find(name).isEmpty()) {
            int partitions =
                    Integer.parseInt(settings.get(Setting.LOG_PARTITIONS).orElseThrow());
            short replicas = Short.parseShort(settings.get(Setting.LOG_REPLICAS).orElseThrow());
            topics.create(List.of(new NewTopic(name, partitions, replicas)), (created, id) -> {});
        }
        return new ProcessingLogTopic(name, settings.isOn(Setting.LOG_INCLUDES_ROWS), kafka);
    }

    String declaration(Settings settings) {
        String stream = Identifiers.fold(settings.get(Setting.LOG_STREAM).orElseThrow());
        return "CREATE STREAM IF NOT EXISTS " + SqlPrinter.identifier(stream) + " (" + ProcessingLogRecord.COLUMNS
                + ") WITH (KAFKA_TOPIC=" + SqlPrinter.string(topic) + ", KEY_FORMAT='KAFKA', VALUE_FORMAT='JSON');";
    }

    void start() {
        sender.setDaemon(true);
        sender.start();
    }

    @Override
    public void report(Supplier<Entry> lazy) {
        if (queue.size() >= MAX_ENTRIES || queuedBytes.get() >= MAX_QUEUED_BYTES) {
            lost.incrementAndGet();
            return;
        }
        Entry entry = lazy.get();
        // Another program's records in the log's topic lack its header.
        if (entry.topic().equals(topic)) {
            return;
        }
        long timeMillis = System.currentTimeMillis();
        byte[] payload = copy(entry.unreadable());
        enqueue(new Queued(
                () -> ProcessingLogRecord.encode(entry, timeMillis, payload),
                2L * entry.detail().length() + (payload == null ? 0 : payload.length)));
    }

    @Override
    public void stopped(String query, Stop why, String sinkTopic, String message) {
        byte[] record = ProcessingLogRecord.encodeStop(query, why, sinkTopic, message, System.currentTimeMillis());
        enqueue(new Queued(() -> record, record.length));
    }

    private void enqueue(Queued queued) {
        if (queue.offer(queued)) {
            queuedBytes.addAndGet(queued.sizeBytes());
        } else {
            lost.incrementAndGet();
        }
    }

    private byte @Nullable [] copy(@Nullable Payload payload) {
        ByteBuffer bytes = payload == null ? null : payload.bytes();
        if (!includesRows || bytes == null || bytes.remaining() > MAX_PAYLOAD_BYTES) {
            return null;
        }
        return Scalars.bytes(bytes);
    }

    private void send() {
        long warnedNanos = System.nanoTime() - WARNING_INTERVAL_NANOS;
        try {
            while (true) {
                Queued queued = queue.poll(1, TimeUnit.SECONDS);
                if (queued != null) {
                    queuedBytes.addAndGet(-queued.sizeBytes());
                    write(queued);
                }
                if (lost.get() > 0 && System.nanoTime() - warnedNanos >= WARNING_INTERVAL_NANOS) {
                    warnedNanos = System.nanoTime();
                    LOG.warn("{} entries did not reach the processing log {}", lost.getAndSet(0), topic);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    private void write(Queued queued) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, queued.record().get());
        record.headers().add(HEADER, new byte[0]);
        try {
            producer.send(record, (metadata, failure) -> lost.addAndGet(failure == null ? 0 : 1));
        } catch (KafkaException | IllegalStateException e) {
            lost.incrementAndGet();
        }
    }

    @Override
    public void close() {
        sender.interrupt();
        producer.close(Duration.ofSeconds(1));
    }
}
