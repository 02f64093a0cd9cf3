package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.row.PackedPairs;
import io.millrace.runtime.wire.BatchProducer;
import io.millrace.runtime.wire.BatchWriter;
import io.millrace.runtime.wire.BlockConsumer;
import io.millrace.runtime.wire.KafkaBatchProducer;
import io.millrace.runtime.wire.KafkaBlockConsumer;
import io.millrace.runtime.wire.RecordBlock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The clients of the workers, against a broker that keeps no fetch sessions, as a crowded one may not. */
@Tag("slow")
class BatchClientsTest {
    private static final int VALUE_BYTES = 1_000;
    private static Daemon broker;
    private static Kafka kafka;
    private static KafkaAccess access;
    private static BatchProducer producer;

    private final List<Exception> failures = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start(@TempDir Path directory) {
        String address = "127.0.0.1:" + Ports.take();
        String controller = "127.0.0.1:" + Ports.take();
        Map<String, Object> settings = new HashMap<>(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                0,
                "log.dirs",
                directory.resolve("data"),
                "listeners",
                "PLAINTEXT://" + address + ",CONTROLLER://" + controller,
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "0@" + controller,
                "auto.create.topics.enable",
                false,
                "max.incremental.fetch.session.cache.slots",
                0,
                "log.cleaner.dedupe.buffer.size",
                16 << 20));
        List.of("replication.factor", "min.isr", "num.partitions")
                .forEach(name -> settings.put("transaction.state.log." + name, 1));
        broker = StockKafka.CURRENT.start(directory, Uuid.randomUuid().toString(), settings);
        kafka = new Kafka(address);
        access = new KafkaAccess("test", Map.of("bootstrap.servers", address));
        producer = producer("shared", Eventually.LIMIT);
    }

    @AfterAll
    static void stop() {
        producer.close(Duration.ofSeconds(1));
        kafka.close();
        broker.close();
    }

    private static BatchProducer producer(String id, Duration patience) {
        Map<String, Object> settings = access.client(id);
        settings.putAll(Map.of("transactional.id", id, "compression.type", "lz4", "max.block.ms", patience.toMillis()));
        settings.put("buffer.memory", 200 * VALUE_BYTES);
        BatchProducer made = new KafkaBatchProducer(settings);
        made.initTransactions();
        return made;
    }

    private static List<TopicPartition> topic(String name, int partitions, int maxMessageBytes) {
        NewTopic topic =
                new NewTopic(name, partitions, (short) 1).configs(Map.of("max.message.bytes", "" + maxMessageBytes));
        Kafka.await(kafka.admin().createTopics(List.of(topic)).all());
        List<TopicPartition> all = IntStream.range(0, partitions)
                .mapToObj(number -> new TopicPartition(name, number))
                .toList();
        kafka.read(name); // Until it has its leaders.
        return all;
    }

    /** Its values do not compress, and its keys count up. */
    private BatchProducer.Receipt send(BatchProducer through, TopicPartition partition, int records) {
        Random random = new Random(records);
        BatchWriter batch = new BatchWriter();
        PackedPairs pairs = new PackedPairs();
        for (int record = 0; record < records; record++) {
            byte[] key = Integer.toString(record).getBytes(UTF_8);
            byte[] value = new byte[VALUE_BYTES];
            random.nextBytes(value);
            pairs.keepValue(pairs.add(key, 0, key.length), value);
            assertThat(batch.add(System.currentTimeMillis(), new byte[0], pairs, record, List.of()))
                    .isTrue();
        }
        return through.send(partition, batch, (metadata, failure) -> {
            if (failure != null) {
                failures.add(failure);
            }
        });
    }

    private static BlockConsumer consumer(List<TopicPartition> partitions) {
        Map<String, Object> settings = access.reader("reader");
        settings.put("fetch.max.bytes", 1);
        BlockConsumer consumer = new KafkaBlockConsumer(settings);
        consumer.assign(partitions);
        partitions.forEach(consumer::seekToBeginning);
        return consumer;
    }

    private static List<Long> offsetsToEnd(BlockConsumer consumer, TopicPartition partition, long end) {
        List<Long> offsets = new ArrayList<>();
        Eventually.holds(() -> {
            for (RecordBlock block : consumer.poll(Duration.ofMillis(20)).of(partition)) {
                IntStream.range(0, block.size()).forEach(record -> offsets.add(block.offset(record)));
            }
            assertThat(consumer.position(partition)).isEqualTo(end);
            assertThat(consumer.isAtEnd(partition)).isTrue();
        });
        return offsets;
    }

    @Test
    void aBatchTooLargeForItsTopicIsSplitAndKeepsItsOrderAndItsOffsets() throws Exception {
        TopicPartition narrow = topic("narrow", 1, 5 * VALUE_BYTES).get(0);

        producer.beginTransaction();
        BatchProducer.Receipt one = send(producer, narrow, 100);
        BatchProducer.Receipt two = send(producer, narrow, 50);
        producer.flush();
        producer.commitTransaction();

        assertThat(failures).isEmpty();
        assertThat(List.of(
                        one.first().get(),
                        one.last().get(),
                        two.first().get(),
                        two.last().get()))
                .extracting(metadata -> metadata.offset())
                .containsExactly(0L, 99L, 100L, 149L);
        Eventually.holds(() -> assertThat(kafka.read("narrow"))
                .extracting(record -> Integer.valueOf(Kafka.text(record.key())))
                .isEqualTo(IntStream.range(0, 150)
                        .map(number -> number % 100)
                        .boxed()
                        .toList()));
    }

    @Test
    void aRecordTooLargeForItsTopicIsReportedAndSpoilsItsTransaction() {
        TopicPartition tiny = topic("tiny", 1, VALUE_BYTES / 2).get(0);

        producer.beginTransaction();
        send(producer, tiny, 3);
        producer.flush();

        assertThat(failures).first().isInstanceOf(RecordTooLargeException.class);
        assertThatThrownBy(producer::commitTransaction).isInstanceOf(KafkaException.class);
        producer.abortTransaction();
    }

    @Test
    void smallBatchesMayAddUpToMoreThanItsMemoryButOneMayNot() {
        TopicPartition roomy = topic("roomy", 1, 1 << 20).get(0);
        producer.beginTransaction();
        IntStream.range(0, 30).forEach(batch -> send(producer, roomy, 20));
        producer.commitTransaction();
        assertThat(failures).isEmpty();

        producer.beginTransaction();
        send(producer, roomy, 201);

        assertThat(failures).singleElement().isInstanceOf(RecordTooLargeException.class);
        producer.abortTransaction();
    }

    @Test
    void aSendToNoTopicTimesOutAndIsReported() {
        BatchProducer hasty = producer("hasty", Duration.ofSeconds(3));
        hasty.beginTransaction();

        assertThat(send(hasty, new TopicPartition("absent", 0), 1).last()).failsWithin(Duration.ZERO);

        assertThat(failures)
                .singleElement()
                .isInstanceOf(TimeoutException.class)
                .asString()
                .contains("topic absent");
        hasty.close(Duration.ZERO);
        assertThatThrownBy(hasty::commitTransaction).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void partitionsTakeTurnsWhenAResponseHasRoomForOnlyOne() throws Exception {
        List<TopicPartition> partitions = topic("crowded", 3, 1 << 20);
        producer.beginTransaction();
        for (int round = 0; round < 20; round++) {
            partitions.forEach(partition -> send(producer, partition, 2));
        }
        producer.commitTransaction();
        Eventually.holds(() -> assertThat(kafka.read("crowded")).hasSize(120));

        List<TopicPartition> served = new ArrayList<>();
        try (BlockConsumer consumer = consumer(partitions)) {
            partitions.forEach(partition -> consumer.seek(partition, 0));
            Eventually.holds(() -> {
                served.addAll(consumer.poll(Duration.ofMillis(20)).blocks().keySet());
                assertThat(served).hasSizeGreaterThanOrEqualTo(9);
            });
        }

        assertThat(partitions)
                .allMatch(partition -> served.stream().filter(partition::equals).count() == 3);
    }

    @Test
    @Timeout(600)
    void aReaderSkipsWhatWasAbortedAndFollowsItsSeeksAndPauses() {
        TopicPartition partition = topic("mixed", 1, 1 << 20).get(0);
        producer.beginTransaction();
        send(producer, partition, 10);
        producer.flush();
        producer.abortTransaction();
        producer.beginTransaction();
        send(producer, partition, 10);
        producer.commitTransaction();

        try (BlockConsumer consumer = consumer(List.of(partition))) {
            assertThat(offsetsToEnd(consumer, partition, 22))
                    .isEqualTo(LongStream.range(11, 21).boxed().toList());

            // The fetch from the end is on its way. Then one from offset 13 is, and is overtaken too.
            consumer.seek(partition, 13);
            consumer.pause(partition);
            assertThat(consumer.poll(Duration.ofMillis(100)).blocks()).isEmpty();
            consumer.resume(partition);
            consumer.poll(Duration.ZERO);
            consumer.seek(partition, 18);
            assertThat(offsetsToEnd(consumer, partition, 22)).containsExactly(18L, 19L, 20L);

            consumer.wake();
            assertThat(consumer.poll(Duration.ofDays(1)).blocks()).isEmpty();

            Kafka.await(kafka.admin()
                    .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(11)))
                    .all());
            consumer.seek(partition, 5);
            assertThatThrownBy(() -> consumer.poll(Eventually.LIMIT)).isInstanceOf(OffsetOutOfRangeException.class);
            consumer.seekToBeginning(partition);
            assertThat(offsetsToEnd(consumer, partition, 22)).hasSize(10);
        }
    }
}
