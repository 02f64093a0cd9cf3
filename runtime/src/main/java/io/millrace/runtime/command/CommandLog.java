package io.millrace.runtime.command;

import static io.millrace.runtime.command.Waiting.KAFKA_TIMEOUT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Deployments;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's one order of statements: a topic with one partition, which every node reads and any may write.
 *
 * <p>No node holds a lock over another. A writer reads to the end, validates, and appends a {@link CommandRecord}; it
 * learns by reading its own record whether another came between, and if so validates again. Thread-safe.
 */
public final class CommandLog implements Deployments, AutoCloseable {
    private static final Duration RESEND_AFTER = Duration.ofSeconds(5);
    private static final Duration SUBMIT_TIMEOUT = Duration.ofSeconds(60);
    static final int MAX_RECORD_BYTES = 8 << 20;

    private final Brokers brokers;
    private final TopicPartition partition;
    private final @Nullable String topicId;
    private final Replay replay = new Replay();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final CommandReader reader;
    private final Producer<byte[], byte[]> producer;

    /** Only saves this node's writers from conflicts with each other. */
    private final ReentrantLock turn = new ReentrantLock(true);

    private CommandLog(KafkaAccess kafka, Admin admin, @Nullable String topicId, CommandBackup backup) {
        this.brokers = new Brokers(admin, kafka.platform());
        this.topicId = topicId;
        partition = new TopicPartition(topic(kafka), 0);
        int resendMillis = Math.toIntExact(RESEND_AFTER.toMillis());
        Map<String, Object> settings = kafka.client("command-writer");
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_RECORD_BYTES);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, resendMillis);
        settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, resendMillis);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, resendMillis);
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        reader = new CommandReader(kafka, partition, replay, backup, () -> listeners.forEach(Runnable::run));
    }

    public static String topic(KafkaAccess kafka) {
        return kafka.prefix() + "commands";
    }

    /**
     * Replays the topic to its end, or to a command that this version cannot read; see {@link #problem}.
     *
     * @param topicId that of the existing topic, if the broker gives one
     * @throws SqlException if it has lost commands or Kafka does not answer
     */
    public static CommandLog open(KafkaAccess kafka, Admin admin, @Nullable String topicId, CommandBackup backup) {
        CommandLog log = new CommandLog(kafka, admin, topicId, backup);
        log.reader.start();
        try {
            log.replayAll();
            if (!log.isHalted()) {
                backup.requireNothingLost(topic(kafka));
            }
            return log;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    private void replayAll() {
        long first = Waiting.get(brokers.offset(partition, Brokers.Mark.OLDEST), "read the command topic");
        if (first > 0) {
            throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                    .because("the records before offset %d of the topic %s have been deleted", first, partition.topic())
                    .hint("%s", CommandBackup.REMEDY);
        }
        CompletableFuture<Void> done = replay.reach(
                Waiting.get(brokers.offset(partition, Brokers.Mark.HIGH_WATERMARK), "read the command topic"));
        while (!done.isDone()) {
            long before = state().offset();
            if (!Waiting.until(KAFKA_TIMEOUT, done::isDone) && state().offset() == before) {
                throw SqlException.of(ErrorCode.UNAVAILABLE)
                        .because("cannot read the topic %s", partition.topic())
                        .causedBy(new java.util.concurrent.TimeoutException());
            }
        }
    }

    public ClusterState state() {
        return replay.state();
    }

    /** The latest of each id among the recent commands, oldest first. */
    public List<Command.Status> statuses() {
        return replay.statuses();
    }

    /** Why this node has stopped applying commands, if it has. It then refuses to write any. */
    public @Nullable String problem() {
        SqlException halt = replay.halt();
        return halt == null ? null : halt.getMessage() + (halt.hint() == null ? "" : ". " + halt.hint());
    }

    @Override
    public boolean isHalted() {
        return replay.halt() != null;
    }

    /** The listener runs on the reading thread after each change of {@link #state}, and must not block. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    @Override
    public Map<Integer, Deployment> current() {
        return state().deployments();
    }

    @Override
    public CompletableFuture<Void> catchUp() {
        // In turn, because Kafka's client asks for the offsets of a missing topic until it times out, logging each try.
        return verifyIdentity()
                .thenCompose(verified -> brokers.offset(partition, Brokers.Mark.HIGH_WATERMARK))
                .thenCompose(replay::reach);
    }

    /** A topic that was deleted and made anew reuses offsets, so they alone would not show it. */
    private CompletableFuture<Void> verifyIdentity() {
        String topic = partition.topic();
        return brokers.topic(topic).thenAccept(found -> {
            Brokers.Topic now = found.orElseThrow(
                    () -> new UnknownTopicOrPartitionException(topic + " does not exist. " + CommandBackup.REMEDY));
            if (topicId != null && !topicId.equals(now.id())) {
                replay.halt(SqlException.of(ErrorCode.UNAVAILABLE)
                        .because("the command topic %s has been deleted and made anew", topic)
                        .hint("If it has been restored, start this node again."));
            }
        });
    }

    /**
     * Appends the command that follows from the newest state, and returns its offset once this node has applied it.
     *
     * @param proposer called again whenever another command comes first; empty if there is nothing to do
     * @throws SqlException from the proposer; or UNAVAILABLE, in which case the command may yet take effect
     */
    public OptionalLong submit(Function<ClusterState, Optional<Command>> proposer) {
        long start = System.nanoTime();
        turn.lock();
        try {
            while (System.nanoTime() - start < SUBMIT_TIMEOUT.toNanos()) {
                Waiting.get(catchUp(), "read the command topic");
                ClusterState state = state();
                Optional<Command> command = proposer.apply(state);
                OptionalLong offset = command.isEmpty() ? OptionalLong.empty() : append(state, command.get());
                if (command.isEmpty() || offset.isPresent()) {
                    return offset;
                }
            }
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("other statements kept this one waiting for %d s", SUBMIT_TIMEOUT.toSeconds());
        } finally {
            turn.unlock();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The verdict comes from reading the record back.
    private OptionalLong append(ClusterState validated, Command command) {
        String requestId = UUID.randomUUID().toString();
        byte[] value =
                new CommandRecord(CommandRecord.VERSION, requestId, validated.offset(), command).rehearse(validated);
        CompletableFuture<OptionalLong> verdict = replay.verdict(requestId);
        try {
            for (int sent = 0; sent < KAFKA_TIMEOUT.dividedBy(RESEND_AFTER); sent++) {
                boolean first = sent == 0;
                producer.send(new ProducerRecord<>(partition.topic(), 0, null, value), (metadata, failure) -> {
                    // Once one copy may be on its way, the refusal of another settles nothing.
                    if (first && failure instanceof RecordTooLargeException) {
                        verdict.completeExceptionally(SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                                .because("the statement's plan takes %d bytes, which is too much", value.length));
                    } else if (first && failure instanceof AuthorizationException) {
                        verdict.completeExceptionally(failure);
                    }
                });
                Waiting.get(
                        verdict.copy().completeOnTimeout(OptionalLong.empty(), RESEND_AFTER.toMillis(), MILLISECONDS),
                        "write to the command topic");
                if (verdict.isDone()) {
                    return Waiting.get(verdict, "write to the command topic");
                }
            }
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("Kafka did not confirm the statement in time, so it may or may not take effect")
                    .hint("Check with SHOW STREAMS, SHOW TABLES or SHOW QUERIES before sending it again.");
        } finally {
            replay.forget(requestId);
        }
    }

    @Override
    public void close() {
        replay.halt(SqlException.of(ErrorCode.UNAVAILABLE).because("the server is shutting down"));
        reader.close();
        producer.close(Duration.ZERO);
    }
}
