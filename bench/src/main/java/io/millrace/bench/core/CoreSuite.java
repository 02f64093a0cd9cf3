package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Spread;
import io.millrace.client.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs each core benchmark on each engine in turn, with only one engine alive at a time. */
public final class CoreSuite {

    private static final Duration ENOUGH_FOR_TWO_PASSES = Duration.ofSeconds(30);
    private static final int USUAL_PASSES = 3;

    private final Checkout checkout;
    private final CoreOptions options;
    private final Report report;
    private final Input input;

    public CoreSuite(Checkout checkout, CoreOptions options, Report report) {
        if (options.bids < 1 || options.passes < 0) {
            throw new Failure("--bids and --passes must be positive.");
        }
        this.checkout = checkout;
        this.options = options;
        this.report = report;
        this.input = Input.recent(options.bids);
    }

    public void run() throws IOException, InterruptedException {
        try (Broker broker = new Broker(checkout)) {
            report.line("Thousands of bids a second, over %,d bids", input.bids());
            report.line("%-9s %-9s %8s %15s %18s", "benchmark", "engine", "median", "range", "Millrace is");
            for (Workload workload : options.workloads) {
                Digest.Answer answer = workload.answer(input);
                Map<Engine.Kind, Spread> rates = new EnumMap<>(Engine.Kind.class);
                for (Engine.Kind kind : options.engines) {
                    Input read = kind == Engine.Kind.AVRO ? input.inAvro() : input;
                    read.prepare(broker);
                    try (Engine engine = launch(kind, broker)) {
                        rates.put(kind, measure(new Pass(broker, read, workload, engine), label(kind), answer));
                    }
                    input.deleteOtherTopics(broker);
                }
                record(workload, rates);
            }
        }
    }

    private Engine launch(Engine.Kind kind, Broker broker) throws IOException, InterruptedException {
        return switch (kind) {
            case MILLRACE -> new MillraceEngine(checkout, broker, input);
            case AVRO -> new MillraceEngine(checkout, broker, input.inAvro());
            case STREAMS -> new StreamsEngine(checkout, broker, input, options.streamsCommitMillis);
        };
    }

    private Spread measure(Pass pass, String engine, Digest.Answer answer) throws IOException, InterruptedException {
        pass.warmUp(Duration.ofSeconds(options.warmUpSeconds));
        List<Double> rates = new ArrayList<>();
        Duration spent = Duration.ZERO;
        while (wantsAnotherPass(rates.size(), spent)) {
            Pass.Cost cost = pass.time(engine, answer);
            double seconds = cost.elapsed().toNanos() / 1e9;
            rates.add(input.bids() / seconds);
            spent = spent.plus(cost.elapsed());
            System.err.printf(
                    Locale.ROOT,
                    "%s on %s, pass %d: %.2f s, %.2f s of CPU, %,d rows checked%n",
                    pass.workload().label(),
                    engine,
                    rates.size(),
                    seconds,
                    cost.cpu().toMillis() / 1e3,
                    answer.rows());
        }
        return Spread.of(rates);
    }

    private boolean wantsAnotherPass(int done, Duration spent) {
        if (options.passes > 0) {
            return done < options.passes;
        }
        return done < (spent.compareTo(ENOUGH_FOR_TWO_PASSES) > 0 ? 2 : USUAL_PASSES);
    }

    private void record(Workload workload, Map<Engine.Kind, Spread> rates) {
        String prefix = "core." + workload.label() + ".";
        Spread millrace = rates.get(Engine.Kind.MILLRACE);
        rates.forEach((kind, rate) -> {
            report.metric(prefix + label(kind) + ".median_per_second", rate.median());
            report.metric(prefix + label(kind) + ".min_per_second", rate.min());
            report.metric(prefix + label(kind) + ".max_per_second", rate.max());
            String comparison = "";
            if (millrace != null && kind == Engine.Kind.AVRO) {
                report.metric(prefix + "avro.of_json", rate.median() / millrace.median());
                comparison = String.format(Locale.ROOT, "%.2f x its JSON", rate.median() / millrace.median());
            } else if (millrace != null && kind != Engine.Kind.MILLRACE) {
                double ratio = millrace.median() / rate.median();
                report.metric(prefix + "vs_" + label(kind), ratio);
                comparison = String.format(Locale.ROOT, "%.2f x as fast", ratio);
            }
            report.line(
                    "%-9s %-9s %,8.0f %15s %18s",
                    workload.label(),
                    label(kind),
                    rate.median() / 1000,
                    String.format(Locale.ROOT, "%,.0f to %,.0f", rate.min() / 1000, rate.max() / 1000),
                    comparison);
        });
    }

    private static String label(Engine.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
