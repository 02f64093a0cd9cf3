package io.millrace.runtime.wire;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.internals.AutoOffsetResetStrategy;
import org.apache.kafka.clients.consumer.internals.ConsumerMetadata;
import org.apache.kafka.clients.consumer.internals.ConsumerNetworkClient;
import org.apache.kafka.clients.consumer.internals.ConsumerUtils;
import org.apache.kafka.clients.consumer.internals.Deserializers;
import org.apache.kafka.clients.consumer.internals.FetchConfig;
import org.apache.kafka.clients.consumer.internals.FetchMetricsManager;
import org.apache.kafka.clients.consumer.internals.OffsetFetcher;
import org.apache.kafka.clients.consumer.internals.SubscriptionState;
import org.apache.kafka.clients.consumer.internals.SubscriptionState.FetchPosition;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Timer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * The parts of a {@code KafkaConsumer} without a group, put together as it does, around a {@link BatchFetcher}. The
 * whole would make seven objects of each record, which takes as long as running a simple query on it.
 */
public final class KafkaBlockConsumer implements BlockConsumer {
    /** Little enough to be still in the processor's cache when it is processed. */
    private static final long POLL_BYTES = 512 << 10;

    private static final Duration CLOSE_WAIT = Duration.ofMillis(200);

    private final Metrics metrics = new Metrics(new MetricConfig().tags(Map.of("client-id", "unreported")));
    private final SubscriptionState subscriptions;
    private final ConsumerMetadata metadata;
    private final ConsumerNetworkClient client;
    private final BatchFetcher fetcher;
    private final OffsetFetcher offsets;
    private final long retryMillis;
    /** Each goes on from its partition's position. In the order they came. */
    private final Map<TopicPartition, FetchedRecords> held = new LinkedHashMap<>();

    /** The settings are those of a {@code KafkaConsumer}. It has no interceptors, and reports no metrics. */
    public KafkaBlockConsumer(Map<String, Object> settings) {
        ByteArrayDeserializer unused = new ByteArrayDeserializer();
        Map<String, Object> all = new HashMap<>(ConsumerConfig.appendDeserializerToConfig(settings, unused, unused));
        all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        ConsumerConfig config = new ConsumerConfig(all);
        LogContext log =
                new LogContext("[Consumer clientId=" + config.getString(ConsumerConfig.CLIENT_ID_CONFIG) + "] ");
        FetchConfig fetching = new FetchConfig(config);
        FetchMetricsManager meters = ConsumerUtils.createFetchMetricsManager(metrics);
        ApiVersions versions = new ApiVersions();
        retryMillis = config.getLong(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG);
        subscriptions = ConsumerUtils.createSubscriptionState(config, log);
        metadata = new ConsumerMetadata(config, subscriptions, log, new ClusterResourceListeners());
        ClientUtils.maybeBootstrapMetadataSynchronously(
                config, config.getList(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG), metadata);
        client = ConsumerUtils.createConsumerNetworkClient(
                config, metrics, log, versions, Time.SYSTEM, metadata, meters.throttleTimeSensor(), retryMillis, null);
        fetcher = new BatchFetcher(
                log,
                client,
                metadata,
                subscriptions,
                fetching,
                new Deserializers<>(unused, unused, metrics),
                meters,
                versions,
                this::hold);
        offsets = new OffsetFetcher(
                log,
                client,
                metadata,
                subscriptions,
                Time.SYSTEM,
                retryMillis,
                config.getInt(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG),
                fetching.isolationLevel,
                versions);
    }

    @Override
    public void assign(Collection<TopicPartition> partitions) {
        Set<TopicPartition> assigned = new HashSet<>(partitions);
        List.copyOf(held.keySet()).stream()
                .filter(partition -> !assigned.contains(partition))
                .forEach(this::drop);
        fetcher.clearBufferedDataForUnassignedPartitions(assigned);
        if (subscriptions.assignFromUser(assigned)) {
            metadata.requestUpdateForNewTopics();
        }
    }

    @Override
    public void seek(TopicPartition partition, long offset) {
        drop(partition);
        subscriptions.seekUnvalidated(
                partition, new FetchPosition(offset, Optional.empty(), metadata.currentLeader(partition)));
    }

    @Override
    public void seekToBeginning(TopicPartition partition) {
        drop(partition);
        subscriptions.requestOffsetReset(partition, AutoOffsetResetStrategy.EARLIEST);
    }

    @Override
    public void pause(TopicPartition partition) {
        subscriptions.pause(partition);
    }

    @Override
    public void resume(TopicPartition partition) {
        subscriptions.resume(partition);
    }

    @Override
    public long position(TopicPartition partition) {
        FetchPosition position = subscriptions.isAssigned(partition) ? subscriptions.validPosition(partition) : null;
        return position == null ? -1 : position.offset;
    }

    @Override
    public boolean isAtEnd(TopicPartition partition) {
        return !held.containsKey(partition) && offsets.currentLag(partition).orElse(-1) == 0;
    }

    /** A response may be from before a seek, or repeat that of a former leader. */
    private void hold(TopicPartition partition, FetchedRecords records) {
        if (position(partition) == records.nextOffset()) {
            held.putIfAbsent(partition, records);
        }
    }

    private void drop(TopicPartition partition) {
        Utils.closeQuietly(held.remove(partition), "fetched records");
    }

    @Override
    public Polled poll(Duration wait) {
        metadata.maybeThrowBootstrapFatalException();
        Timer timer = Time.SYSTEM.timer(wait);
        review();
        boolean listens = !holdsAny();
        while (!holdsAny()) {
            fetcher.sendFetches();
            long millis = subscriptions.hasAllFetchPositions()
                    ? timer.remainingMs()
                    : Math.min(retryMillis, timer.remainingMs());
            try {
                client.poll(Time.SYSTEM.timer(millis), () -> !fetcher.hasAvailableFetches());
            } catch (WakeupException woken) {
                return new Polled(Map.of(), true);
            }
            review();
            timer.update();
            if (timer.isExpired() && !holdsAny()) {
                return new Polled(Map.of(), false);
            }
        }
        Map<TopicPartition, List<RecordBlock>> blocks = read();
        // Any sooner, a fetch would have only the quiet partitions, and its wait at the broker would hold up the busy
        // ones.
        if (!holdsAny() && (fetcher.sendFetches() > 0 || client.hasPendingRequests())) {
            client.transmitSends();
        }
        return new Polled(blocks, !listens || holdsAny());
    }

    @Override
    public void wake() {
        client.wakeup();
    }

    /** Has Kafka's parts act on the responses so far. What is wrong with a partition is thrown here. */
    private void review() {
        var unused = fetcher.collectFetch();
        offsets.validatePositionsOnMetadataChange();
        offsets.validatePositionsIfNeeded();
        if (!subscriptions.hasAllFetchPositions()) {
            subscriptions.resetInitializingPositions();
            offsets.resetPositionsIfNeeded();
        }
        List.copyOf(held.keySet()).forEach(this::check);
    }

    private void check(TopicPartition partition) {
        FetchedRecords records = requireNonNull(held.get(partition));
        KafkaException failure = records.failure();
        if (position(partition) != records.nextOffset()) {
            drop(partition); // Its leader has changed, and the new one may not have these.
        } else if (failure != null && !subscriptions.isPaused(partition)) {
            throw failure;
        }
    }

    private boolean holdsAny() {
        return held.keySet().stream().anyMatch(partition -> !subscriptions.isPaused(partition));
    }

    private Map<TopicPartition, List<RecordBlock>> read() {
        Map<TopicPartition, List<RecordBlock>> blocks = new HashMap<>();
        long room = POLL_BYTES;
        for (TopicPartition partition : List.copyOf(held.keySet())) {
            if (room > 0 && !subscriptions.isPaused(partition)) {
                room -= read(partition, room, blocks);
            }
        }
        return blocks;
    }

    /** Returns the footprint of what it has added. */
    private long read(TopicPartition partition, long room, Map<TopicPartition, List<RecordBlock>> blocks) {
        FetchedRecords records = requireNonNull(held.get(partition));
        long bytes = 0;
        while (bytes < room && !records.isExhausted() && records.failure() == null) {
            RecordBlock block = records.next();
            if (block != null) {
                blocks.computeIfAbsent(partition, unused -> new ArrayList<>()).add(block);
                bytes += block.footprintBytes();
            }
        }
        subscriptions.position(
                partition,
                new FetchPosition(records.nextOffset(), records.leaderEpoch(), metadata.currentLeader(partition)));
        if (records.isExhausted()) {
            drop(partition);
        }
        return bytes;
    }

    @Override
    public void close() {
        List.copyOf(held.keySet()).forEach(this::drop);
        Utils.closeQuietly(() -> fetcher.close(Time.SYSTEM.timer(CLOSE_WAIT)), "fetcher");
        Utils.closeQuietly(client, "network client");
        metrics.close();
    }
}
