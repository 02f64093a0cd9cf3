package io.millrace.runtime.cluster;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Asks the brokers about topics and offsets without blocking. Results complete on the admin client's thread. */
public final class Brokers {
    /** A place in a partition. */
    public enum Mark {
        OLDEST,
        /** Where a reader of committed records stops for now. An open transaction holds it back. */
        LAST_STABLE,
        HIGH_WATERMARK
    }

    /** A topic as it is now. Some brokers give no id. */
    public record Topic(@Nullable String id, int partitions) {}

    private record Answer(long askedMillis, CompletableFuture<Optional<Topic>> topic) {}

    private static final Duration MAX_AGE = Duration.ofSeconds(10);

    private final Admin admin;
    private final Platform platform;
    private final Map<String, Answer> recent = new ConcurrentHashMap<>();

    public Brokers(Admin admin, Platform platform) {
        this.admin = admin;
        this.platform = platform;
    }

    public CompletableFuture<Long> offset(TopicPartition partition, Mark mark) {
        return offsets(List.of(partition), mark).thenApply(offsets -> offsets.get(0));
    }

    /** In the order of the partitions. */
    public CompletableFuture<List<Long>> offsets(List<TopicPartition> partitions, Mark mark) {
        IsolationLevel isolation =
                mark == Mark.LAST_STABLE ? IsolationLevel.READ_COMMITTED : IsolationLevel.READ_UNCOMMITTED;
        OffsetSpec spec = mark == Mark.OLDEST ? OffsetSpec.earliest() : OffsetSpec.latest();
        ListOffsetsResult result = admin.listOffsets(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> spec)),
                new ListOffsetsOptions(isolation));
        return all(partitions.stream()
                .map(partition -> future(result.partitionResult(partition).thenApply(info -> info.offset())))
                .toList());
    }

    /** Empty if the topic does not exist. */
    public CompletableFuture<Optional<Topic>> topic(String name) {
        CompletableFuture<Optional<Topic>> topic = future(
                        admin.describeTopics(List.of(name)).allTopicNames())
                .thenApply(topics -> Optional.of(toTopic(requireNonNull(topics.get(name)))))
                .exceptionallyCompose(failure -> cause(failure) instanceof UnknownTopicOrPartitionException
                        ? CompletableFuture.completedFuture(Optional.empty())
                        : CompletableFuture.failedFuture(failure));
        long now = platform.steadyMillis();
        recent.values().removeIf(answer -> now - answer.askedMillis() > MAX_AGE.toMillis());
        recent.put(name, new Answer(now, topic));
        return topic;
    }

    /** Like {@link #topic}, but tasks that start together share the request that is on its way. */
    public CompletableFuture<Optional<Topic>> sharedTopic(String name) {
        Answer answer = recent.get(name);
        return answer == null || answer.topic().isDone() ? topic(name) : answer.topic();
    }

    /** Like {@link #topic}, but many tasks that ask within seconds share one request. */
    public CompletableFuture<Optional<Topic>> recentTopic(String name) {
        Answer answer = recent.get(name);
        return answer == null || platform.steadyMillis() - answer.askedMillis() > MAX_AGE.toMillis()
                ? topic(name)
                : answer.topic();
    }

    private static Topic toTopic(TopicDescription description) {
        return new Topic(idText(description.topicId()), description.partitions().size());
    }

    /** Null if the broker gave no id. */
    public static @Nullable String idText(@Nullable Uuid id) {
        return id == null || id.equals(Uuid.ZERO_UUID) ? null : id.toString();
    }

    /** Does not wait for open transactions. */
    public CompletableFuture<Map<TopicPartition, Long>> groupOffsets(String group) {
        return future(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .thenApply(offsets -> offsets.entrySet().stream()
                        .filter(entry -> entry.getValue() != null)
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().offset())));
    }

    /** Deletes the records before an offset. A failure is harmless, and ignored. */
    public void purge(TopicPartition partition, long beforeOffset) {
        admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(beforeOffset)));
    }

    /** Aborts these producers' open transactions. If that fails, they time out; if one is alive, it recovers. */
    public void fence(Collection<String> transactionalIds) {
        admin.fenceProducers(transactionalIds);
    }

    /** Completes with all their results, in order. */
    public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .thenApply(
                        unused -> futures.stream().map(CompletableFuture::join).toList());
    }

    /** What a future failed with. */
    public static Throwable cause(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause != null && (failure instanceof CompletionException || failure instanceof ExecutionException)
                ? cause(cause)
                : failure;
    }

    /**
     * The consumer's position, or -1 while it is checking it with a new leader. Meanwhile the client may throw for any
     * of its partitions. That is left for a later poll to report, since the caller may hold records that it has yet to
     * hand on, and the client will not give them again.
     */
    public static long position(Consumer<?, ?> consumer, TopicPartition partition) {
        try {
            return consumer.position(partition, Duration.ZERO);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            return -1;
        }
    }

    /** For a consumer that is in no group, and so has nothing to finish. */
    public static void closeQuickly(Consumer<?, ?> consumer) {
        consumer.close(CloseOptions.timeout(Duration.ofMillis(200)));
    }

    /** An ordinary future: Kafka's own, and all that are derived from them, refuse to be given a timeout. */
    private static <T> CompletableFuture<T> future(KafkaFuture<T> future) {
        return CompletableFuture.allOf().thenCompose(start -> future.toCompletionStage());
    }
}
