package io.millrace.bench.nexmark;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.bench.race.Cost;
import io.millrace.bench.race.Digest;
import io.millrace.bench.race.Engine.Kind;
import io.millrace.bench.race.RaceOptions;
import io.millrace.bench.race.Score;
import io.millrace.bench.race.SqlEngine;
import io.millrace.client.Failure;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Runs each Nexmark query on Millrace and then on Flink, so that noise on the machine touches both alike. */
public final class NexmarkSuite {
    private static final int WARM_UP_SECONDS = 60;
    private static final Duration LEAST_TIMED = Duration.ofSeconds(5);
    private static final int MOST_PASSES = 9;
    private static final String ROW = "%-5s %-9s %s  %s";

    private final Checkout checkout;
    private final RaceOptions race;
    private final NexmarkOptions options;
    private final Report report;
    private final Map<String, Double> ratios = new LinkedHashMap<>();

    /** Topics of windows expire by event time, so the events must be recent. */
    private final Nexmark events =
            new Nexmark(Instant.now().truncatedTo(ChronoUnit.HOURS).toEpochMilli(), Nexmark.EVENTS_PER_SECOND, true);

    public NexmarkSuite(Checkout checkout, RaceOptions race, NexmarkOptions options, Report report) {
        if (!race.engines.contains(Kind.MILLRACE) && !race.engines.contains(Kind.FLINK)) {
            throw new Failure("The engines of the nexmark suite are millrace and flink.");
        }
        this.checkout = checkout;
        this.race = race;
        this.options = options;
        this.report = report;
    }

    public void run() throws IOException, InterruptedException {
        try (Broker broker = new Broker(checkout);
                TemporaryDirectory files = new TemporaryDirectory(checkout.scratch("state"));
                BatchAnswers answers = new BatchAnswers(events, options.events, files.path());
                Contestant millrace = new Contestant(checkout, broker, race, Kind.MILLRACE);
                Contestant flink = new Contestant(checkout, broker, race, Kind.FLINK)) {
            fill(broker);
            List<Contestant> contestants = Stream.of(millrace, flink)
                    .filter(contestant -> race.engines.contains(contestant.kind()))
                    .toList();
            for (Contestant contestant : contestants) {
                warmUp(contestant);
            }
            report.line("Thousands of events a second over %,d events, and CPU seconds for a million", options.events);
            report.line(ROW, "query", "engine", Score.HEADINGS, "Millrace is");
            for (NexmarkSql.Query query : options.queries()) {
                race(query, contestants, answers);
            }
            sumUp(contestants);
        } catch (SQLException e) {
            throw new Failure("DuckDB cannot work out an answer: " + e.getMessage(), e);
        }
    }

    private void fill(Broker broker) {
        System.err.println("Generating Nexmark's events");
        // All but the core suite's input, which takes long to make again.
        broker.deleteTopics(topic -> !topic.matches("(bids|auctions)-.*"));
        Nexmark.TOPICS.forEach(broker::createTopic);
        try (KafkaProducer<Long, byte[]> producer = broker.newProducer()) {
            events.all(options.events).forEach(event -> {
                var unused = producer.send( // The count below finds any loss.
                        new ProducerRecord<>(event.topic(), null, event.timeMillis(), event.key(), event.json()));
            });
        }
        if (Nexmark.TOPICS.stream().mapToLong(broker::size).sum() != options.events + Nexmark.SIDE_ROWS) {
            throw new Failure("Kafka did not take all of Nexmark's events.");
        }
    }

    /** Shares the time among the queries. One that fails here fails again when it is timed, and is reported then. */
    private void warmUp(Contestant contestant) throws IOException, InterruptedException {
        System.err.println("Warming up " + contestant.kind().label());
        Duration share =
                race.warmUp(WARM_UP_SECONDS).dividedBy(options.queries().size());
        contestant.engine();
        for (NexmarkSql.Query query : options.queries()) {
            try {
                if (contestant.runs(query.job())) {
                    contestant.pass(query.job()).warmUp(share);
                }
            } catch (Failure e) {
                System.err.println(query + " failed to warm up: " + e.getMessage());
                contestant.recover();
            }
        }
    }

    private void race(NexmarkSql.Query query, List<Contestant> contestants, BatchAnswers answers)
            throws IOException, InterruptedException, SQLException {
        Map<String, String> columns = answers.columns(query);
        Digest expected = new Digest(false);
        answers.rows(query, row -> RowCheck.add(expected, row));
        Map<Contestant, List<Cost>> passes = new LinkedHashMap<>();
        for (Contestant contestant : contestants) {
            if (contestant.runs(query.job())) {
                passes.put(contestant, new ArrayList<>());
            } else {
                report.line(ROW, query, contestant.kind().label(), "cannot express it", "");
            }
        }
        while (!passes.isEmpty() && passes.values().stream().allMatch(this::wantsMore)) {
            for (Contestant contestant : List.copyOf(passes.keySet())) {
                try {
                    Objects.requireNonNull(passes.get(contestant))
                            .add(time(contestant, query, columns, expected.answer()));
                } catch (Failure e) {
                    passes.remove(contestant);
                    fail(contestant, query, e);
                }
            }
        }
        Map<Kind, Score> scores = new EnumMap<>(Kind.class);
        passes.forEach((contestant, costs) -> {
            String engine = contestant.kind().label();
            Score score = Score.of(costs, options.events);
            score.record(report, "nexmark." + query + "." + engine);
            scores.put(contestant.kind(), score);
            report.line(ROW, query, engine, score.columns(), compare(query, scores));
        });
    }

    /** One pause of the collector would decide the ratio of a pass that takes a fraction of a second. */
    private boolean wantsMore(List<Cost> passes) {
        Duration total = passes.stream().map(Cost::elapsed).reduce(Duration.ZERO, Duration::plus);
        return race.passes > 0
                ? passes.size() < race.passes
                : passes.size() < MOST_PASSES && total.compareTo(LEAST_TIMED) < 0;
    }

    private Cost time(
            Contestant contestant, NexmarkSql.Query query, Map<String, String> columns, Digest.Answer expected)
            throws IOException, InterruptedException {
        if (!contestant.isLaunched()) {
            warmUp(contestant);
        }
        SqlEngine engine = contestant.engine();
        boolean byProcessingTime = query.select().contains("BY PROCESSING TIME");
        return contestant
                .pass(query.job())
                .time(expected, () -> new RowCheck(columns, engine.sink(), byProcessingTime));
    }

    private void fail(Contestant contestant, NexmarkSql.Query query, Failure cause)
            throws IOException, InterruptedException {
        String engine = contestant.kind().label();
        report.fail();
        report.metric("nexmark." + query + "." + engine + ".failed", 1);
        report.line(ROW, query, engine, "FAILED", String.valueOf(cause.getMessage()));
        contestant.recover();
    }

    private String compare(NexmarkSql.Query query, Map<Kind, Score> scores) {
        Score millrace = scores.get(Kind.MILLRACE);
        Score flink = scores.get(Kind.FLINK);
        if (millrace == null || flink == null) {
            return "";
        }
        ratios.put(query.name(), millrace.over(flink));
        report.metric("nexmark." + query + ".vs_flink", millrace.over(flink));
        return String.format(Locale.ROOT, "%.2f x as fast", millrace.over(flink));
    }

    private void sumUp(List<Contestant> contestants) {
        for (Contestant contestant : contestants) {
            String engine = contestant.kind().label();
            report.metric("nexmark." + engine + ".peak_megabytes", contestant.peakMegabytes());
            report.line("Peak memory of %s: %,.0f MB", engine, contestant.peakMegabytes());
        }
        if (ratios.isEmpty()) {
            return;
        }
        double geomean = Math.exp(
                ratios.values().stream().mapToDouble(Math::log).average().orElseThrow());
        Map.Entry<String, Double> worst = Collections.min(ratios.entrySet(), Map.Entry.comparingByValue());
        report.metric("nexmark.compared", ratios.size());
        report.metric("nexmark.geomean.vs_flink", geomean);
        report.metric("nexmark.worst.vs_flink", worst.getValue());
        report.line(
                "Over the %d queries that both ran, Millrace is %.2f x as fast by geometric mean, and %.2f x at worst (%s)",
                ratios.size(), geomean, worst.getValue(), worst.getKey());
    }
}
