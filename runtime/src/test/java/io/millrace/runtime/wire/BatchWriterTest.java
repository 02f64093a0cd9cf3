package io.millrace.runtime.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.PackedPairs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class BatchWriterTest {
    private static boolean add(BatchWriter writer, byte[] prefix, Sample sample) {
        PackedPairs pairs = new PackedPairs();
        int pair = sample.key() == null
                ? pairs.add(new byte[0], 0, PackedPairs.ABSENT)
                : pairs.add(sample.key(), 0, sample.key().length);
        if (sample.value() != null) {
            pairs.setValue(pair, sample.value(), 0, sample.value().length);
        }
        return writer.add(sample.timestampMillis(), prefix, pairs, pair, sample.headers());
    }

    @Test
    void writesTheSameBytesAsKafkasOwnBuilder() {
        Random random = new Random(1);
        BatchWriter writer = new BatchWriter();
        for (int trial = 0; trial < 300; trial++) {
            byte[] prefix = Arrays.copyOf(new byte[] {7, 9}, trial % 3);
            List<SimpleRecord> taken = new ArrayList<>();
            for (int left = 1 + random.nextInt(1 + trial); left > 0; left--) {
                Sample sample = Sample.any(random);
                byte[] key = sample.key() == null
                        ? null
                        : new ByteWriter().write(prefix).write(sample.key()).toArray();
                if (add(writer, prefix, sample)) {
                    taken.add(new Sample(sample.timestampMillis(), key, sample.value(), sample.headers()).toKafka());
                }
            }
            int header = DefaultRecordBatch.RECORD_BATCH_OVERHEAD;
            ByteBuffer buffer = ByteBuffer.allocate(header + writer.records().remaining());
            SealedBatch sealed =
                    new SealedBatch(buffer.position(header).put(writer.records()), Compression.NONE, writer);
            writer.clear();

            sealed.setProducerState(5, (short) 1, 0, true);
            sealed.close();
            sealed.reopenAndRewriteProducerState(5, (short) 2, trial, true);

            assertThat(sealed.build())
                    .isEqualTo(MemoryRecords.withTransactionalRecords(
                            Compression.NONE, 5, (short) 2, trial, taken.toArray(SimpleRecord[]::new)));
        }
    }

    @Test
    void aRecordLargerThanABatchGetsOneToItself() {
        BatchWriter writer = new BatchWriter();
        Sample small = new Sample(0, null, new byte[1], List.of());
        Sample large = new Sample(0, null, new byte[1 << 20], List.of());

        assertThat(add(writer, new byte[0], small)).isTrue();
        assertThat(add(writer, new byte[0], large)).isFalse();
        assertThat(writer.count()).isEqualTo(1);
        writer.clear();
        assertThat(add(writer, new byte[0], large)).isTrue();
        assertThat(add(writer, new byte[0], small)).isFalse();
    }
}
