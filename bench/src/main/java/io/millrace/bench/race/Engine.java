package io.millrace.bench.race;

import io.millrace.bench.harness.Child;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/** A contestant in a fresh JVM of its own. It runs one query at a time, each from the start and with empty state. */
public interface Engine extends AutoCloseable {
    int THREADS = 2;

    enum Kind {
        MILLRACE,
        /** Millrace, reading and writing Avro. */
        AVRO,
        STREAMS,
        FLINK,
        /** A consumer that only reads. */
        READER;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Returns as soon as the query is running. */
    void start(Job job, String sinkTopic) throws IOException, InterruptedException;

    /** If all input is committed, repartition topics included, the {@link System#nanoTime} by which it was. */
    OptionalLong finishNanos() throws IOException, InterruptedException;

    /** Ends the query, if one is running, and drops its state. The sink topic stays. */
    void stop() throws IOException, InterruptedException;

    List<Child> processes();

    @Override
    void close() throws IOException;
}
