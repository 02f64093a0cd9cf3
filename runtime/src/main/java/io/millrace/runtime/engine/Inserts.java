package io.millrace.runtime.engine;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Partitioning.Hash;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.engine.Topics.Topic;
import io.millrace.sql.Limit;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The one producer that writes every inserted row of this node. */
final class Inserts implements AutoCloseable {
    private final InsertProducer producer;

    /** By topic, so that rows without a key take turns across requests too. */
    private final Map<String, AtomicLong> keylessRows = new ConcurrentHashMap<>();

    Inserts(KafkaAccess kafka) {
        int timeoutMillis = Math.toIntExact(Waiting.KAFKA_TIMEOUT.toMillis());
        Map<String, Object> settings = kafka.client("inserts");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 1);
        settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 64 << 10);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Limit.INSERT_BYTES.get());
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, (15L << 20) + Limit.INSERT_BYTES.get());
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeoutMillis);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeoutMillis);
        settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeoutMillis / 2);
        producer = new InsertProducer(kafka.platform(), settings);
    }

    /** Keys go where the topic's other writers put them. Queries bring a stream's together wherever they lie. */
    TopicWriter into(Source target, Topics topics) {
        Topic topic = topics.require(target.topic());
        Hash stated = target.handling().partitioner();
        Hash hash = stated == null ? topics.keys().recentHashOf(target, topic).orElse(Hash.MURMUR2) : stated;
        if (hash == Hash.UNKNOWN && stated == null && target.isTable()) {
            throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                    .because(
                            "Millrace cannot tell which partition of topic %s holds a key, so a row of %s might come to lie in two",
                            topic.name(), target.describe())
                    .hint(
                            "Write the row as the topic's other producers do. To insert it all the same, declare the table WITH (PARTITIONER='unknown').");
        }
        return new TopicWriter(
                producer.to(topic.name()),
                topic,
                hash,
                keylessRows.computeIfAbsent(topic.name(), name -> new AtomicLong()));
    }

    /** To be called when the catalog has changed. Does not block. */
    void forgetAllBut(List<Source> sources) {
        Set<String> topics = sources.stream().map(Source::topic).collect(Collectors.toSet());
        keylessRows.keySet().retainAll(topics);
        producer.keepOnly(topics);
    }

    @Override
    public void close() {
        producer.close();
    }
}
