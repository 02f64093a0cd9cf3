package io.millrace.runtime.simulation;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.wire.BlockConsumer;
import io.millrace.runtime.wire.Header;
import io.millrace.runtime.wire.RecordBlock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** Gives what a {@link FakeReader} does, in blocks. */
record FakeBlockReader(Consumer<byte[], byte[]> reader) implements BlockConsumer {
    @Override
    public void assign(Collection<TopicPartition> partitions) {
        reader.assign(partitions);
    }

    @Override
    public void seek(TopicPartition partition, long offset) {
        reader.seek(partition, offset);
    }

    @Override
    public void seekToBeginning(TopicPartition partition) {
        reader.seekToBeginning(List.of(partition));
    }

    @Override
    public void pause(TopicPartition partition) {
        reader.pause(List.of(partition));
    }

    @Override
    public void resume(TopicPartition partition) {
        reader.resume(List.of(partition));
    }

    @Override
    public Polled poll(Duration wait) {
        ConsumerRecords<byte[], byte[]> records = reader.poll(wait);
        Map<TopicPartition, List<RecordBlock>> blocks = new LinkedHashMap<>();
        for (TopicPartition partition : records.partitions()) {
            blocks.put(
                    partition,
                    records.records(partition).stream()
                            .map(FakeBlockReader::block)
                            .toList());
        }
        return new Polled(blocks, false);
    }

    @Override
    public void wake() {} // Its polls never wait.

    private static RecordBlock block(ConsumerRecord<byte[], byte[]> record) {
        List<Header> headers = Arrays.stream(record.headers().toArray())
                .map(header -> new Header(header.key(), header.value()))
                .toList();
        return RecordBlock.of(record.offset(), record.timestamp(), record.key(), record.value(), headers);
    }

    @Override
    public long position(TopicPartition partition) {
        return Brokers.position(reader, partition);
    }

    @Override
    public boolean isAtEnd(TopicPartition partition) {
        reader.position(partition, Duration.ZERO); // It throws at times, as asking the broker for the end may.
        return reader.currentLag(partition).orElse(-1) == 0;
    }

    @Override
    public void close() {
        Brokers.closeQuickly(reader);
    }
}
