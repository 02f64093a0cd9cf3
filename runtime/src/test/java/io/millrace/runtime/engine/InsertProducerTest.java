package io.millrace.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.cluster.Platform;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

class InsertProducerTest implements Platform {
    private final List<MockProducer<byte[], byte[]>> producers = new CopyOnWriteArrayList<>();
    private Runnable closing;

    @Override
    public Producer<byte[], byte[]> producer(Map<String, Object> settings) {
        producers.add(new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer()));
        return producers.get(producers.size() - 1);
    }

    @Override
    public void runAside(String name, Runnable work) {
        closing = work;
    }

    private static boolean send(InsertProducer.Sender sender, String topic) {
        return sender.send(new ProducerRecord<>(topic, 0, null, new byte[0]), (metadata, failure) -> {});
    }

    @Test
    void aProducerThatKnowsADroppedTopicIsReplacedAndOtherRowsKeepTheirOrder() throws InterruptedException {
        try (InsertProducer inserts = new InsertProducer(this, Map.of())) {
            InsertProducer.Sender open = inserts.to("kept");
            InsertProducer.Sender doomed = inserts.to("dropped");
            assertThat(send(open, "kept") && send(doomed, "dropped")).isTrue();
            inserts.keepOnly(Set.of("kept", "dropped", "new"));
            assertThat(closing).isNull();

            inserts.keepOnly(Set.of("kept"));
            assertThat(send(doomed, "dropped")).isFalse();
            assertThat(send(inserts.to("other"), "other")).isTrue();
            Thread later = new Thread(() -> send(open, "kept"));
            later.start();
            while (later.getState() != Thread.State.TIMED_WAITING && later.isAlive()) {
                Thread.onSpinWait();
            }
            assertThat(producers.get(1).history())
                    .extracting(ProducerRecord::topic)
                    .containsExactly("other");

            producers.get(0).completeNext();
            later.join();
            assertThat(producers.get(1).history())
                    .extracting(ProducerRecord::topic)
                    .containsExactly("other", "kept");
            closing.run();
            assertThat(producers.get(0).closed()).isTrue();
        }
    }
}
