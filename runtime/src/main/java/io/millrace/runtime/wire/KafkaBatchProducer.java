package io.millrace.runtime.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.clients.producer.internals.ProducerMetrics;
import org.apache.kafka.clients.producer.internals.Sender;
import org.apache.kafka.clients.producer.internals.SenderMetricsRegistry;
import org.apache.kafka.clients.producer.internals.TransactionManager;
import org.apache.kafka.clients.producer.internals.TransactionalRequestResult;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Timer;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * The parts of a transactional {@code KafkaProducer}, put together as it does, around a {@link BatchQueue}. Sequence
 * numbers, retries, splitting and the whole protocol of transactions are theirs. The whole would look up the topic, take
 * three locks and read the clock for each record, which takes longer than making the record does.
 */
public final class KafkaBatchProducer implements BatchProducer {
    private static final short ALL_REPLICAS = -1;

    private final Metrics metrics = new Metrics(new MetricConfig().tags(Map.of("client-id", "unreported")));
    private final ProducerMetadata metadata;
    private final TransactionManager transactions;
    private final BatchQueue queue;
    private final Sender sender;
    private final Thread thread;
    private final long maxBlockMillis;

    /**
     * The settings are those of a {@code KafkaProducer}, and must give a transactional id. It has no interceptors,
     * reports no metrics, and uses each codec's default level.
     */
    public KafkaBatchProducer(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        all.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        ProducerConfig config = new ProducerConfig(all);
        String name = config.getString(ProducerConfig.CLIENT_ID_CONFIG);
        LogContext log = new LogContext("[Producer clientId=" + name + "] ");
        long retryMillis = config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG);
        ApiVersions versions = new ApiVersions();
        maxBlockMillis = config.getLong(ProducerConfig.MAX_BLOCK_MS_CONFIG);
        metadata = new ProducerMetadata(
                retryMillis,
                config.getLong(ProducerConfig.RETRY_BACKOFF_MAX_MS_CONFIG),
                config.getLong(ProducerConfig.METADATA_MAX_AGE_CONFIG),
                config.getLong(ProducerConfig.METADATA_MAX_IDLE_CONFIG),
                log,
                new ClusterResourceListeners());
        ClientUtils.maybeBootstrapMetadataSynchronously(
                config, config.getList(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG), metadata);
        transactions = new TransactionManager(
                log,
                config.getString(ProducerConfig.TRANSACTIONAL_ID_CONFIG),
                config.getInt(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG),
                retryMillis,
                versions,
                metadata,
                false);
        queue = BatchQueue.of(log, config, metrics, transactions);
        sender = sender(log, config, versions);
        thread = new Sender.SenderThread(KafkaProducer.NETWORK_THREAD_PREFIX + " | " + name, sender, true);
        thread.start();
    }

    private Sender sender(LogContext log, ProducerConfig config, ApiVersions versions) {
        int maxInFlight = config.getInt(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION);
        SenderMetricsRegistry meters = new ProducerMetrics(metrics).senderMetrics;
        NetworkClient client = ClientUtils.createNetworkClient(
                config,
                config.getList(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG),
                metrics,
                "producer",
                log,
                versions,
                Time.SYSTEM,
                maxInFlight,
                metadata,
                Sender.throttleTimeSensor(meters),
                null);
        return new Sender(
                log,
                client,
                metadata,
                queue,
                maxInFlight == 1,
                config.getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG),
                ALL_REPLICAS,
                config.getInt(ProducerConfig.RETRIES_CONFIG),
                meters,
                Time.SYSTEM,
                config.getInt(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG),
                config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG),
                transactions);
    }

    @Override
    public void initTransactions() {
        await(open().initializeTransactions(false), "The transaction coordinator gave no producer id in time");
        transactions.maybeUpdateTransactionV2Enabled(true);
    }

    @Override
    public void beginTransaction() {
        open().beginTransaction();
    }

    @Override
    public Receipt send(TopicPartition partition, BatchWriter batch, Callback callback) {
        TransactionManager current = open();
        try {
            Timer timer = Time.SYSTEM.timer(maxBlockMillis);
            awaitMetadata(partition, timer);
            Receipt receipt = queue.add(partition, batch, callback, timer.remainingMs());
            current.maybeAddPartition(partition);
            sender.wakeup();
            return receipt;
        } catch (ApiException e) {
            callback.onCompletion(null, e);
            current.maybeTransitionToErrorState(e);
            Future<RecordMetadata> failed = CompletableFuture.failedFuture(e);
            return new Receipt(failed, failed);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private void awaitMetadata(TopicPartition partition, Timer timer) throws InterruptedException {
        String topic = partition.topic();
        if (metadata.fetch().invalidTopics().contains(topic)) {
            throw new InvalidTopicException(topic);
        }
        metadata.add(topic, timer.currentTimeMs());
        while (metadata.fetch().partition(partition) == null) {
            int version = metadata.requestUpdateForTopic(topic);
            sender.wakeup();
            try {
                metadata.awaitUpdate(version, timer);
            } catch (TimeoutException e) {
                throw absent(partition);
            }
            metadata.maybeThrowExceptionForTopic(topic);
            timer.update();
            if (timer.isExpired()) {
                throw absent(partition);
            }
        }
    }

    private TimeoutException absent(TopicPartition partition) {
        Errors error = metadata.getError(partition.topic());
        return new TimeoutException(
                "Partition %d of topic %s is not present in metadata after %d ms."
                        .formatted(partition.partition(), partition.topic(), maxBlockMillis),
                error == null ? null : error.exception());
    }

    @Override
    public void flush() {
        queue.beginFlush();
        sender.wakeup();
        try {
            queue.awaitFlushCompletion();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** The offsets must be of topics that this transaction has written to, so that their ids are known. */
    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata member) {
        await(
                open().sendOffsetsToTransaction(offsets, member),
                "The group coordinator did not take the offsets in time");
    }

    @Override
    public void commitTransaction() {
        await(open().beginCommit(), "The transaction coordinator did not commit in time");
    }

    @Override
    public void abortTransaction() {
        await(open().beginAbort(), "The transaction coordinator did not abort in time");
    }

    private TransactionManager open() {
        if (!sender.isRunning()) {
            throw new IllegalStateException("the producer is closed");
        }
        return transactions;
    }

    private void await(TransactionalRequestResult result, String lateness) {
        sender.wakeup();
        result.await(maxBlockMillis, MILLISECONDS, lateness);
    }

    @Override
    public void close(Duration wait) {
        try {
            if (!wait.isZero()) {
                sender.initiateClose();
                thread.join(wait.toMillis());
            }
            sender.forceClose();
            thread.join();
        } catch (InterruptedException e) {
            sender.forceClose();
            throw new InterruptException(e);
        } finally {
            metrics.close();
        }
    }
}
