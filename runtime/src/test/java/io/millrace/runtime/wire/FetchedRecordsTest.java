package io.millrace.runtime.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The batches are written by Kafka's own builder. */
class FetchedRecordsTest {
    private static final TopicPartition PARTITION = new TopicPartition("t", 3);
    private static final short EPOCH = 0;
    private static final int LEADER_EPOCH = 4;

    /** A partition, and what a reader of committed records must see of it. */
    private static final class Log {
        final Random random;
        final ByteWriter bytes = new ByteWriter();
        final NavigableMap<Long, String> visible = new TreeMap<>();
        final List<AbortedTransaction> aborted = new ArrayList<>();
        /** By producer: whether its open transaction will commit. */
        final Map<Long, Boolean> fates = new TreeMap<>();

        long end;

        Log(long seed) {
            random = new Random(seed);
        }

        void addAny(CompressionType codec) {
            long producer = random.nextInt(4) - 1L;
            if (fates.containsKey(producer) && random.nextInt(3) == 0) {
                endTransaction(producer);
            } else if (random.nextInt(10) == 0) {
                addEmptied();
            } else {
                addRecords(codec, producer, producer >= 0 && (fates.containsKey(producer) || random.nextInt(4) > 0));
            }
        }

        void addRecords(CompressionType codec, long producer, boolean transactional) {
            if (transactional && fates.putIfAbsent(producer, random.nextBoolean()) == null && !fates.get(producer)) {
                aborted.add(new AbortedTransaction().setProducerId(producer).setFirstOffset(end));
            }
            boolean brokerTime = random.nextInt(4) == 0;
            MemoryRecordsBuilder batch = MemoryRecords.builder(
                    ByteBuffer.allocate(1024),
                    RecordBatch.MAGIC_VALUE_V2,
                    Compression.of(codec).build(),
                    brokerTime ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME,
                    end,
                    brokerTime ? 77 : RecordBatch.NO_TIMESTAMP,
                    producer,
                    producer < 0 ? RecordBatch.NO_PRODUCER_EPOCH : EPOCH,
                    producer < 0 ? RecordBatch.NO_SEQUENCE : 0,
                    transactional,
                    LEADER_EPOCH);
            for (int left = 1 + random.nextInt(random.nextInt(8) == 0 ? 600 : 5); left > 0; left--) {
                Sample sample = Sample.any(random);
                end += compacted();
                batch.appendWithOffset(end, sample.toKafka());
                if (!transactional || fates.get(producer)) {
                    visible.put(end, (brokerTime ? sample.stamped(77) : sample).toString());
                }
                end++;
            }
            end += compacted();
            batch.overrideLastOffset(end - 1);
            bytes.write(batch.build().buffer());
        }

        int compacted() {
            return random.nextInt(5) == 0 ? random.nextInt(4) : 0;
        }

        void addEmptied() {
            ByteBuffer header = ByteBuffer.allocate(DefaultRecordBatch.RECORD_BATCH_OVERHEAD);
            DefaultRecordBatch.writeEmptyHeader(
                    header,
                    RecordBatch.MAGIC_VALUE_V2,
                    9,
                    EPOCH,
                    0,
                    end,
                    end + 2,
                    LEADER_EPOCH,
                    TimestampType.CREATE_TIME,
                    0,
                    false,
                    false);
            bytes.write(header.flip());
            end += 3;
        }

        void addOld(byte magic, CompressionType codec) {
            SimpleRecord[] records = new SimpleRecord[1 + random.nextInt(5)];
            for (int i = 0; i < records.length; i++) {
                Sample any = Sample.any(random);
                Sample sample = new Sample(
                        magic == 0 ? RecordBatch.NO_TIMESTAMP : any.timestampMillis(),
                        any.key(),
                        any.value(),
                        List.of());
                records[i] = sample.toKafka();
                visible.put(end + i, sample.toString());
            }
            bytes.write(MemoryRecords.withRecords(
                            magic, end, Compression.of(codec).build(), TimestampType.CREATE_TIME, records)
                    .buffer());
            end += records.length;
        }

        void endTransaction(long producer) {
            ControlRecordType type = fates.remove(producer) ? ControlRecordType.COMMIT : ControlRecordType.ABORT;
            bytes.write(MemoryRecords.withEndTransactionMarker(
                            end++, 0, LEADER_EPOCH, producer, EPOCH, new EndTransactionMarker(type, 0))
                    .buffer());
        }

        FetchedRecords fetch(long offset, int length) {
            Collections.shuffle(aborted, random);
            return new FetchedRecords(
                    PARTITION,
                    offset,
                    MemoryRecords.readableRecords(ByteBuffer.wrap(bytes.array(), 0, length)),
                    aborted,
                    BufferSupplier.create());
        }
    }

    private static Map<Long, String> readAll(FetchedRecords records) {
        List<RecordBlock> blocks = new ArrayList<>();
        while (!records.isExhausted() && records.failure() == null) {
            RecordBlock block = records.next();
            if (block != null) {
                blocks.add(block);
                assertThat(records.nextOffset()).isGreaterThan(block.offset(block.size() - 1));
            }
        }
        // Only now, to show that no block is written over by a later one.
        NavigableMap<Long, String> seen = new TreeMap<>();
        for (RecordBlock block : blocks) {
            for (int record = 0; record < block.size(); record++) {
                assertThat(seen.ceilingKey(block.offset(record))).isNull();
                assertThat(block.firstFrom(block.offset(record))).isEqualTo(record);
                seen.put(block.offset(record), Sample.at(block, record).toString());
            }
        }
        return seen;
    }

    @ParameterizedTest
    @EnumSource
    void givesJustTheCommittedRecordsFromItsOffsetToTheLastWholeBatch(CompressionType codec) {
        for (int seed = 0; seed < 40; seed++) {
            Log log = new Log(seed);
            for (int old = log.random.nextInt(3); old > 0 && codec != CompressionType.ZSTD; old--) {
                log.addOld((byte) log.random.nextInt(2), codec);
            }
            for (int batch = 0; batch < 30; batch++) {
                log.addAny(codec);
            }
            long end = log.end;
            int whole = log.bytes.length();
            log.addRecords(codec, -1, false);
            long from = log.random.nextBoolean() ? 0 : log.random.nextLong(end);

            FetchedRecords records = log.fetch(from, log.random.nextInt(whole, log.bytes.length()));

            assertThat(readAll(records)).as("seed %d", seed).isEqualTo(log.visible.subMap(from, end));
            assertThat(records.failure()).isNull();
            assertThat(records.nextOffset()).isEqualTo(end);
            assertThat(records.leaderEpoch()).contains(LEADER_EPOCH);
        }
    }

    @Test
    void aDamagedBatchIsNamedAfterAllBeforeItAreGiven() {
        Log log = new Log(1);
        log.addRecords(CompressionType.LZ4, -1, false);
        long end = log.end;
        log.addRecords(CompressionType.LZ4, -1, false);
        log.bytes.array()[log.bytes.length() - 9] ^= 1;

        FetchedRecords records = log.fetch(0, log.bytes.length());

        assertThat(readAll(records)).isEqualTo(log.visible.headMap(end));
        assertThat(records.failure()).hasMessageContaining(" t-3 at offset " + end);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1, 3, Integer.MAX_VALUE})
    void aBatchWithASoundChecksumAndAFalseCountFails(int count) {
        Log log = new Log(1);
        SimpleRecord record = new SimpleRecord(new byte[20]);
        log.bytes.write(
                MemoryRecords.withRecords(Compression.NONE, record, record).buffer());
        Bytes.setInt(log.bytes.array(), DefaultRecordBatch.RECORDS_COUNT_OFFSET, count);
        int summed = DefaultRecordBatch.CRC_OFFSET + Integer.BYTES;
        CRC32C checksum = new CRC32C();
        checksum.update(log.bytes.array(), summed, log.bytes.length() - summed);
        Bytes.setInt(log.bytes.array(), DefaultRecordBatch.CRC_OFFSET, (int) checksum.getValue());

        FetchedRecords records = log.fetch(0, log.bytes.length());
        readAll(records);

        assertThat(records.failure()).hasMessageContaining(" t-3 ").hasMessageContaining("records");
    }

    @Test
    void aResponseWithoutOneWholeBatchFailsInsteadOfBeingFetchedForEver() {
        Log log = new Log(1);
        log.addRecords(CompressionType.NONE, -1, false);

        FetchedRecords records = log.fetch(0, log.bytes.length() - 1);

        assertThat(readAll(records)).isEmpty();
        assertThat(records.failure()).hasMessageContaining("cut short");
    }

    @Test
    void aBatchThatInflatesAThousandfoldComesInSmallBlocks() {
        Log log = new Log(1);
        SimpleRecord[] zeros = new SimpleRecord[2_000];
        Arrays.fill(zeros, new SimpleRecord(new byte[10_000]));
        log.bytes.write(
                MemoryRecords.withRecords(Compression.zstd().build(), zeros).buffer());

        try (FetchedRecords records = log.fetch(0, log.bytes.length())) {
            assertThat(records.next().footprintBytes()).isLessThan(64 << 10);
        }
    }
}
