package io.millrace.runtime.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.task.Simulation;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.wire.BlockConsumer;
import io.millrace.runtime.wire.RecordBlock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.junit.jupiter.api.Test;

class FetcherTest implements Platform {
    /** Gives one record at each poll, and fails its second after moving past that record. */
    private static final class Stumbling implements BlockConsumer {
        private long position;
        private int polls;

        @Override
        public Polled poll(Duration wait) {
            RecordBlock record =
                    RecordBlock.of(position, 0, null, Long.toString(position++).getBytes(UTF_8), List.of());
            if (++polls == 2) {
                throw new SaslAuthenticationException("another broker refused the next fetch");
            }
            return new Polled(Map.of(new TopicPartition("s", 0), List.of(record)), false);
        }

        @Override
        public void seek(TopicPartition partition, long offset) {
            position = offset;
        }

        @Override
        public void seekToBeginning(TopicPartition partition) {
            position = 0;
        }

        @Override
        public long position(TopicPartition partition) {
            return position;
        }

        @Override
        public boolean isAtEnd(TopicPartition partition) {
            return false;
        }

        @Override
        public void assign(Collection<TopicPartition> partitions) {}

        @Override
        public void pause(TopicPartition partition) {}

        @Override
        public void resume(TopicPartition partition) {}

        @Override
        public void wake() {}

        @Override
        public void close() {}
    }

    @Override
    public BlockConsumer blockConsumer(Map<String, Object> settings) {
        return new Stumbling();
    }

    @Test
    void recordsThatAFailedPollHadPassedAreFetchedAgain() throws InterruptedException {
        Task task = new Simulation(1, """
        CREATE STREAM s (v STRING) WITH (kafka_topic='s', partitions=1, value_format='KAFKA');
        CREATE STREAM out AS SELECT * FROM s;""").task(0, 0);
        try (Fetcher fetcher = new Fetcher(new KafkaAccess("test", Map.of(), this, Registry.NONE), 0, 1 << 20)) {
            fetcher.add(task, failure -> {
                throw failure;
            });

            fetcher.poll(Duration.ZERO);
            assertThatThrownBy(() -> fetcher.poll(Duration.ZERO)).isInstanceOf(SaslAuthenticationException.class);
            fetcher.poll(Duration.ZERO);
        }

        task.run(10);
        assertThat(task.endEpoch(0).records())
                .extracting(record -> new String(record.value(), UTF_8))
                .containsExactly("0", "1");
    }
}
