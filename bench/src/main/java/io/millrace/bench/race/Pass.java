package io.millrace.bench.race;

import io.millrace.bench.harness.Broker;
import io.millrace.client.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Runs a new query over the whole backlog. The clock and the check are the same for every engine. */
public record Pass(Broker broker, RaceOptions options, Job job, String engineName, Engine engine) {
    /** Or 1% of the time so far, if that is longer. */
    private static final long POLL_MILLIS = 10;

    private static final int MOST_WARM_UP_ROUNDS = 10;
    private static final int POLLS_PER_ROUTINE_CHECK = 100;

    /**
     * Keeps the engine at work for about so long, which may be several times over the backlog. A slow engine is stopped
     * before its end.
     */
    public void warmUp(Duration length) throws IOException, InterruptedException {
        Duration left = length;
        for (int round = 0; round < MOST_WARM_UP_ROUNDS && left.toMillis() > 0; round++) {
            String sink = newSink();
            long beforeNanos = System.nanoTime();
            engine.start(job, sink);
            awaitFinish(sink, 0, left);
            engine.stop();
            broker.deleteTopics(sink::equals);
            left = left.minusNanos(System.nanoTime() - beforeNanos);
        }
    }

    /** The time from "running" until all input is committed, provided that the output was right by then. */
    public Cost time(Digest.Answer expected, Supplier<Check> checks) throws IOException, InterruptedException {
        String subject = job.name() + " on " + engineName;
        String sink = newSink();
        engine.start(job, sink);
        Duration cpuBefore = Cost.cpuSoFar(engine.processes());
        Optional<Duration> took = awaitFinish(sink, expected.rows(), Duration.ofSeconds(options.limitSeconds));
        Duration cpu = Cost.cpuSoFar(engine.processes()).minus(cpuBefore);
        Map<TopicPartition, Long> endsAtFinish = broker.ends(Broker.partitions(sink));
        engine.stop();
        Cost cost = new Cost(
                took.orElseThrow(() -> new Failure(subject + " did not finish in " + options.limitSeconds + " s.")),
                cpu);

        Digest.Answer actual;
        try {
            Check check = checks.get();
            broker.read(Map.of(), endsAtFinish, check);
            actual = check.answer();
        } catch (RuntimeException e) { // Such as a record with no key, or a value that is not JSON.
            throw new Failure("Cannot read what " + subject + " wrote to the topic " + sink + ": " + e, e);
        }
        if (!actual.equals(expected)) {
            throw new Failure(subject + " gave a wrong answer: " + actual + " instead of " + expected
                    + ". It is in the topic " + sink + ".");
        }
        broker.deleteTopics(sink::equals);
        System.err.println(subject + ": " + cost + ", " + expected.rows() + " rows checked");
        return cost;
    }

    /**
     * Asking an engine for its progress takes CPU from it, while the broker tells the sink's size cheaply. So the engine
     * is asked only now and then until the sink holds enough records to be the answer.
     */
    private Optional<Duration> awaitFinish(String sink, long rows, Duration limit)
            throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        boolean mayBeDone = false;
        for (int poll = 1; System.nanoTime() - startNanos < limit.toNanos(); poll++) {
            mayBeDone = mayBeDone || broker.size(sink) >= rows;
            OptionalLong finish =
                    mayBeDone || poll % POLLS_PER_ROUTINE_CHECK == 0 ? engine.finishNanos() : OptionalLong.empty();
            if (finish.isPresent()) {
                // A tiny backlog can be done before the engine has said that it is running.
                return Optional.of(Duration.ofNanos(Math.max(1_000_000, finish.getAsLong() - startNanos)));
            }
            Thread.sleep(Math.max(POLL_MILLIS, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) / 100));
        }
        return Optional.empty();
    }

    /**
     * For an engine that tells its committed offsets. The topics' ends are read after them. Whatever a commit wrote to a
     * repartition topic was there before its offsets showed, so if no record lies past the offsets, none is still to come.
     */
    public static OptionalLong finishNanos(
            Broker broker, List<TopicPartition> sources, Map<TopicPartition, Long> committed) {
        long nowNanos = System.nanoTime();
        Map<TopicPartition, Long> offsets = new HashMap<>(committed);
        sources.forEach(partition -> offsets.putIfAbsent(partition, 0L));
        return broker.isDrained(offsets) ? OptionalLong.of(nowNanos) : OptionalLong.empty();
    }

    private String newSink() {
        return job.name() + "-" + UUID.randomUUID();
    }
}
