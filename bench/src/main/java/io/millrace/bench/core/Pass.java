package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.cli.console.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;

/** Runs a new query over the whole backlog. The clock and the check are the same for every engine. */
record Pass(Broker broker, Input input, Workload workload, Engine engine) {
    private static final Duration LIMIT = Duration.ofMinutes(10);

    /** Asking for progress takes CPU from the engine, so ask no more often than this, or than 1% of the time so far. */
    private static final long POLL_MILLIS = 40;

    /** CPU time tells a slow engine from one that waited, or shared the machine. */
    record Cost(Duration elapsed, Duration cpu) {}

    /** Keeps the engine at work for so long, be that several times over the backlog or only part of it. */
    void warmUp(Duration length) throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + length.toNanos();
        while (endNanos - System.nanoTime() > 0) {
            String sink = newSink();
            engine.start(workload, sink);
            var unused = awaitFinish(Duration.ofNanos(endNanos - System.nanoTime()));
            engine.stop();
            broker.deleteTopics(sink::equals);
        }
    }

    /** The time from "running" until all input is committed, provided that the output was right by then. */
    Cost time(String engineName, Digest.Answer expected) throws IOException, InterruptedException {
        String subject = workload.label() + " on " + engineName;
        String sink = newSink();
        engine.start(workload, sink);
        Duration cpuBefore = engine.cpuTime();
        Duration took = awaitFinish(LIMIT)
                .orElseThrow(() -> new Failure(subject + " did not finish in " + LIMIT.toMinutes() + " minutes."));
        Cost cost = new Cost(took, engine.cpuTime().minus(cpuBefore));
        Map<TopicPartition, Long> endsAtFinish = broker.ends(Broker.partitions(sink));
        engine.stop();

        Digest digest = new Digest(workload.isTable());
        broker.read(Map.of(), endsAtFinish, record -> digest.add(record.key(), record.value()));
        if (!digest.answer().equals(expected)) {
            throw new Failure(subject + " gave a wrong answer: " + digest.answer() + " instead of " + expected
                    + ". It is in the topic " + sink + ".");
        }
        broker.deleteTopics(sink::equals);
        return cost;
    }

    /**
     * Reads the committed offsets first and the topics' ends afterwards. Whatever a commit wrote to a repartition topic
     * was there before its offsets showed, so if no record lies past the offsets, none is still to come.
     */
    private Optional<Duration> awaitFinish(Duration limit) throws InterruptedException {
        long startNanos = System.nanoTime();
        while (true) {
            Map<TopicPartition, Long> committed = engine.committedOffsets();
            Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
            long bids = Broker.partitions(input.bidsTopic()).stream()
                    .mapToLong(partition -> committed.getOrDefault(partition, 0L))
                    .sum();
            if (bids == input.bids() && broker.isDrained(committed)) {
                return Optional.of(elapsed);
            }
            if (elapsed.compareTo(limit) > 0) {
                return Optional.empty();
            }
            Thread.sleep(Math.max(POLL_MILLIS, elapsed.toMillis() / 100));
        }
    }

    private String newSink() {
        return workload.label() + "-" + UUID.randomUUID();
    }
}
