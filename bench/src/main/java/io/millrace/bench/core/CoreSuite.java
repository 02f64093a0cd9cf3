package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.bench.harness.Report;
import io.millrace.bench.race.Cost;
import io.millrace.bench.race.Digest;
import io.millrace.bench.race.Engine;
import io.millrace.bench.race.Engine.Kind;
import io.millrace.bench.race.FlinkEngine;
import io.millrace.bench.race.Layout;
import io.millrace.bench.race.MillraceEngine;
import io.millrace.bench.race.Pass;
import io.millrace.bench.race.RaceOptions;
import io.millrace.bench.race.Score;
import io.millrace.client.Failure;
import io.millrace.runtime.registry.HttpTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Runs each core benchmark on each engine in turn, with only one engine alive at a time. */
public final class CoreSuite {
    /** On two cores the JIT compiler takes a third of the first 20 s, in any engine. */
    private static final int WARM_UP_SECONDS = 25;

    private static final Duration ENOUGH_FOR_TWO_PASSES = Duration.ofSeconds(30);
    private static final int USUAL_PASSES = 3;
    private static final String ROW = "%-9s %-12s %s %7s  %s";

    private record Result(Score score, double peakMegabytes) {}

    private interface Timed {
        Cost run() throws IOException, InterruptedException;
    }

    private final Checkout checkout;
    private final RaceOptions race;
    private final CoreOptions options;
    private final Report report;
    private final Input input;
    private final Map<Workload, Double> versusFlink = new EnumMap<>(Workload.class);

    public CoreSuite(Checkout checkout, RaceOptions race, CoreOptions options, Report report) {
        if (options.bids < 1) {
            throw new Failure("--bids must be positive.");
        }
        this.checkout = checkout;
        this.race = race;
        this.options = options;
        this.report = report;
        this.input = Input.recent(options.bids);
    }

    public void run() throws IOException, InterruptedException {
        try (Broker broker = new Broker(checkout)) {
            report.line(
                    "Thousands of bids a second over %,d bids, CPU seconds for a million, and peak memory",
                    input.bids());
            report.line(ROW, "benchmark", "engine", Score.HEADINGS, "MB", "Millrace is");
            for (Workload workload : options.workloads) {
                Round round = new Round(broker, workload);
                for (Kind kind : race.engines) {
                    input.prepare(broker);
                    round.run(kind);
                }
                input.deleteOtherTopics(broker);
                round.record();
            }
        }
        if (Arrays.stream(Workload.values())
                .allMatch(workload -> versusFlink.containsKey(workload) || !FlinkEngine.runs(workload.job(input)))) {
            report.metric("core.worst.vs_flink", Collections.min(versusFlink.values()));
        }
    }

    /** One benchmark on every engine. */
    private final class Round {
        private final Broker broker;
        private final Workload workload;
        private final Digest.Answer answer;
        private final Map<String, Result> results = new LinkedHashMap<>();

        Round(Broker broker, Workload workload) {
            this.broker = broker;
            this.workload = workload;
            this.answer = workload.answer(input);
        }

        void run(Kind kind) throws IOException, InterruptedException {
            switch (kind) {
                case MILLRACE -> {
                    for (Layout layout : options.layouts) {
                        race(layout.label(), new MillraceEngine(checkout, broker, layout, input.setup(checkout)));
                    }
                }
                case AVRO -> {
                    Input read = input.inAvro();
                    read.prepare(broker);
                    try (AvroTopics avro = new AvroTopics(read)) {
                        var setup = read.setup(checkout, "-D" + HttpTransport.URL + "=" + avro.url());
                        race(
                                kind.label(),
                                new MillraceEngine(checkout, broker, Layout.USUAL, setup),
                                read,
                                avro::toJson);
                    }
                }
                case STREAMS -> race(kind.label(), new StreamsEngine(checkout, broker, input, race.peerCommitMillis));
                case FLINK -> {
                    if (FlinkEngine.runs(workload.job(input))) {
                        race(kind.label(), new FlinkEngine(checkout, broker, race));
                    }
                }
                case READER -> {
                    if (workload == Workload.FILTER) {
                        try (Ceiling ceiling = Ceiling.launch(checkout, broker, input)) {
                            ceiling.warmUp(race.warmUp(WARM_UP_SECONDS));
                            measure(kind.label(), List.of(ceiling.process()), ceiling::time);
                        }
                    }
                }
            }
        }

        private void race(String name, Engine engine) throws IOException, InterruptedException {
            race(name, engine, input, json -> json);
        }

        private void race(String name, Engine engine, Input read, UnaryOperator<byte[]> toJson)
                throws IOException, InterruptedException {
            try (engine) {
                Pass pass = new Pass(broker, race, workload.job(read), name, engine);
                pass.warmUp(race.warmUp(WARM_UP_SECONDS));
                measure(name, engine.processes(), () -> pass.time(answer, () -> workload.check(input, toJson)));
            }
        }

        private void measure(String name, List<Child> processes, Timed pass) throws IOException, InterruptedException {
            List<Cost> passes = new ArrayList<>();
            while (passes.size() < wanted(passes)) {
                passes.add(pass.run());
            }
            results.put(name, new Result(Score.of(passes, input.bids()), Cost.peakMegabytes(processes)));
        }

        private int wanted(List<Cost> done) {
            if (race.passes > 0) {
                return race.passes;
            }
            Duration spent = done.stream().map(Cost::elapsed).reduce(Duration.ZERO, Duration::plus);
            return spent.compareTo(ENOUGH_FOR_TWO_PASSES) > 0 ? 2 : USUAL_PASSES;
        }

        void record() {
            results.forEach((name, result) -> {
                String prefix = "core." + workload.label() + "." + name;
                result.score().record(report, prefix);
                report.metric(prefix + ".peak_megabytes", result.peakMegabytes());
                report.line(
                        ROW,
                        workload.label(),
                        name,
                        result.score().columns(),
                        Math.round(result.peakMegabytes()),
                        compare(name, result.score()));
            });
        }

        /** Records the ratio that goes with an engine's score, if the other engine in it ran, and puts it in words. */
        private String compare(String name, Score score) {
            if (name.startsWith(Kind.MILLRACE.label())) {
                Result smallest = results.get(Layout.SMALLEST.label());
                return smallest == null ? "" : ratio(name + ".speedup", score.over(smallest.score()), "x its 1x1");
            }
            Result usual = results.get(Layout.USUAL.label());
            if (usual == null) {
                return "";
            }
            double times = usual.score().over(score);
            if (name.equals(Kind.FLINK.label())) {
                versusFlink.put(workload, times);
            }
            return switch (Kind.valueOf(name.toUpperCase(Locale.ROOT))) {
                case AVRO -> ratio("avro.of_json", 1 / times, "x its JSON");
                case READER -> ratio("of_ceiling", times, "of this");
                default -> ratio("vs_" + name, times, "x as fast");
            };
        }

        private String ratio(String metric, double value, String words) {
            report.metric("core." + workload.label() + "." + metric, value);
            return String.format(Locale.ROOT, "%.2f %s", value, words);
        }
    }
}
