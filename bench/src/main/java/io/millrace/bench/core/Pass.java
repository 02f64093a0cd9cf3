package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/** Runs a new query over the whole backlog. The clock and the check are the same for every engine. */
record Pass(Broker broker, Input input, Workload workload, Engine engine) {
    private static final Duration LIMIT = Duration.ofMinutes(10);

    /** Or 1% of the time so far, if that is longer. */
    private static final long POLL_MILLIS = 40;

    private static final int MOST_WARM_UP_ROUNDS = 10;
    private static final int POLLS_PER_ROUTINE_CHECK = 50;

    /** CPU time tells a slow engine from one that waited, or shared the machine. */
    record Cost(Duration elapsed, Duration cpu) {}

    /**
     * Keeps the engine at work for about so long, which may be several times over the backlog. A slow engine is stopped
     * before its end.
     */
    void warmUp(Duration length) throws IOException, InterruptedException {

        Duration worked = Duration.ZERO;
        for (int round = 0; round < MOST_WARM_UP_ROUNDS && worked.compareTo(length) < 0; round++) {
            String sink = newSink();
            engine.start(workload, sink);
            worked = worked.plus(awaitFinish(sink, 0, length).orElse(length));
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
        Duration took = awaitFinish(sink, expected.rows(), LIMIT)
                .orElseThrow(() -> new Failure(subject + " did not finish in " + LIMIT.toMinutes() + " minutes."));
        Cost cost = new Cost(took, engine.cpuTime().minus(cpuBefore));
        Map<TopicPartition, Long> endsAtFinish = broker.ends(Broker.partitions(sink));
        engine.stop();

        Digest digest = new Digest(workload.isTable());
        broker.read(Map.of(), endsAtFinish, record -> {
            if (workload.checks(ByteBuffer.wrap(record.key()).getLong(), input)) {
                digest.add(record.key(), record.value() == null ? null : engine.json(record.value()));
            }
        });
        if (!digest.answer().equals(expected)) {
            throw new Failure(subject + " gave a wrong answer: " + digest.answer() + " instead of " + expected
                    + ". It is in the topic " + sink + ".");
        }
        broker.deleteTopics(sink::equals);
        return cost;
    }

    /**
     * Asking an engine for its progress takes CPU from it, while the broker tells the sink's size cheaply. So the engine
     * is asked only now and then until the sink holds enough records to be the answer.
     */
    private Optional<Duration> awaitFinish(String sink, long rows, Duration limit) throws InterruptedException {
        long startNanos = System.nanoTime();
        boolean mayBeDone = false;
        for (int poll = 1; System.nanoTime() - startNanos < limit.toNanos(); poll++) {
            mayBeDone = mayBeDone || broker.size(sink) >= rows;
            if (mayBeDone || poll % POLLS_PER_ROUTINE_CHECK == 0) {
                Map<TopicPartition, Long> committed = engine.committedOffsets();
                Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
                if (coversAllInput(committed)) {
                    return Optional.of(elapsed);
                }
            }
            Thread.sleep(Math.max(POLL_MILLIS, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) / 100));
        }
        return Optional.empty();
    }

    /**
     * Reads the topics' ends after the committed offsets. Whatever a commit wrote to a repartition topic was there
     * before its offsets showed, so if no record lies past the offsets, none is still to come.
     */
    private boolean coversAllInput(Map<TopicPartition, Long> committed) {
        long bids = Broker.partitions(input.bidsTopic()).stream()
                .mapToLong(partition -> committed.getOrDefault(partition, 0L))
                .sum();
        return bids == input.bids() && broker.isDrained(committed);
    }

    private String newSink() {
        return workload.label() + "-" + UUID.randomUUID();
    }
}
