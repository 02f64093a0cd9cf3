package io.millrace.bench.core;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** A contestant in a fresh JVM of its own. It runs one query at a time, each from the start and with empty state. */
interface Engine extends AutoCloseable {
    int THREADS = 2;

    enum Kind {
        MILLRACE,
        /** Millrace, reading and writing Avro. */
        AVRO,
        STREAMS
    }

    /** Returns as soon as the query is running. */
    void start(Workload workload, String sinkTopic) throws IOException, InterruptedException;

    /** The next offset to process, as last committed, for each input partition, repartition topics included. */
    Map<TopicPartition, Long> committedOffsets() throws InterruptedException;

    /** What the engine's process has used since it began. */
    Duration cpuTime();

    /** A value of its output, as JSON. */
    default byte[] json(byte[] value) {
        return value;
    }

    /** Ends the query and drops its state. The sink topic stays. */
    void stop() throws IOException, InterruptedException;

    @Override
    void close() throws IOException;
}
