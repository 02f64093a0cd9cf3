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
        producers.add(new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer()));
        return producers.get(producers.size() - 1);
    }

    @Override
    public void runAside(String name, Runnable work) {
        closing = work;
    }

    private static void send(InsertProducer.Sender sender, String topic) {
        sender.send(new ProducerRecord<>(topic, 0, null, new byte[0]), (metadata, failure) -> {});
    }

    @Test
    void aProducerThatKnowsADroppedTopicIsClosedBeforeItsSendersGoOn() throws InterruptedException {
        try (InsertProducer inserts = new InsertProducer(this, Map.of())) {
            InsertProducer.Sender open = inserts.new Sender();
            send(open, "kept");
            send(inserts.new Sender(), "dropped");
            inserts.keepOnly(Set.of("kept", "dropped", "new"));
            assertThat(producers).hasSize(1);

            inserts.keepOnly(Set.of("kept"));
            send(inserts.new Sender(), "other");
            Thread later = new Thread(() -> send(open, "kept"));
            later.start();
            while (later.getState() != Thread.State.WAITING && later.isAlive()) {
                Thread.onSpinWait();
            }
            assertThat(producers.get(1).history())
                    .extracting(ProducerRecord::topic)
                    .containsExactly("other");

            closing.run();
            later.join();
            assertThat(producers.get(0).closed()).isTrue();
            assertThat(producers.get(1).history())
                    .extracting(ProducerRecord::topic)
                    .containsExactly("other", "kept");
        }
    }
}
