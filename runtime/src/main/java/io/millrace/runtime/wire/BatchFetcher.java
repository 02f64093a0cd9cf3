package io.millrace.runtime.wire;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.clients.FetchSessionHandler;
import org.apache.kafka.clients.FetchSessionHandler.FetchRequestData;
import org.apache.kafka.clients.consumer.internals.ConsumerMetadata;
import org.apache.kafka.clients.consumer.internals.ConsumerNetworkClient;
import org.apache.kafka.clients.consumer.internals.Deserializers;
import org.apache.kafka.clients.consumer.internals.FetchConfig;
import org.apache.kafka.clients.consumer.internals.FetchMetricsManager;
import org.apache.kafka.clients.consumer.internals.Fetcher;
import org.apache.kafka.clients.consumer.internals.SubscriptionState;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Kafka's own fetcher, but for the reading of records. It takes those out of each response, and leaves it the rest:
 * sessions, errors, watermarks, leaders and replicas.
 */
final class BatchFetcher extends Fetcher<byte[], byte[]> {
    private final BiConsumer<TopicPartition, FetchedRecords> onFetched;
    /** When each partition last brought records, counted in such events. */
    private final Map<TopicPartition, Long> served = new HashMap<>();

    private long servings;

    BatchFetcher(
            LogContext log,
            ConsumerNetworkClient client,
            ConsumerMetadata metadata,
            SubscriptionState subscriptions,
            FetchConfig config,
            Deserializers<byte[], byte[]> unused,
            FetchMetricsManager metrics,
            ApiVersions versions,
            BiConsumer<TopicPartition, FetchedRecords> onFetched) {
        super(log, client, metadata, subscriptions, config, unused, metrics, Time.SYSTEM, versions);
        this.onFetched = onFetched;
    }

    @Override
    protected void handleFetchSuccess(Node broker, FetchRequestData request, ClientResponse reply) {
        FetchResponse response = (FetchResponse) reply.responseBody();
        FetchSessionHandler session = sessionHandler(broker.id());
        if (session != null && response.error() == Errors.NONE) {
            response.responseData(
                            session.sessionTopicNames(), reply.requestHeader().apiVersion())
                    .forEach((partition, answer) -> take(partition, answer, request));
        }
        super.handleFetchSuccess(broker, request, reply);
    }

    private void take(TopicPartition partition, FetchResponseData.PartitionData answer, FetchRequestData request) {
        FetchRequest.PartitionData asked = request.sessionPartitions().get(partition);
        if (asked != null && answer.errorCode() == Errors.NONE.code() && FetchResponse.recordsSize(answer) > 0) {
            served.put(partition, ++servings);
            onFetched.accept(
                    partition,
                    new FetchedRecords(
                            partition,
                            asked.fetchOffset,
                            FetchResponse.recordsOrFail(answer),
                            answer.abortedTransactions(),
                            decompressionBufferSupplier));
        }
        answer.setRecords(MemoryRecords.EMPTY);
    }

    /**
     * A broker fills its response in the order of the request, unless it keeps a session. So those that have waited longest
     * must come first, which Kafka's fetcher sees to only as it reads records.
     */
    @Override
    protected FetchRequest.Builder createFetchRequest(Node broker, FetchRequestData request) {
        FetchRequest.Builder usual = super.createFetchRequest(broker, request);
        Map<TopicPartition, FetchRequest.PartitionData> inTurn = new LinkedHashMap<>();
        request.toSend().keySet().stream()
                .sorted(Comparator.comparingLong(partition -> served.getOrDefault(partition, 0L)))
                .forEach(partition -> inTurn.put(partition, request.toSend().get(partition)));
        return FetchRequest.Builder.forConsumer(
                        usual.latestAllowedVersion(), fetchConfig.maxWaitMs, fetchConfig.minBytes, inTurn)
                .isolationLevel(fetchConfig.isolationLevel)
                .setMaxBytes(fetchConfig.maxBytes)
                .metadata(request.metadata())
                .removed(request.toForget())
                .replaced(request.toReplace())
                .rackId(fetchConfig.clientRackId);
    }

    @Override
    public void clearBufferedDataForUnassignedPartitions(Collection<TopicPartition> assigned) {
        served.keySet().retainAll(assigned);
        super.clearBufferedDataForUnassignedPartitions(assigned);
    }
}
