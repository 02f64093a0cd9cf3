package io.millrace.bench.core;

import java.util.List;
import picocli.CommandLine.Option;

/** Ways to run less than the whole core suite. */
public final class CoreOptions {
    @Option(
            names = "--only",
            split = ",",
            paramLabel = "NAME",
            description = "Of filter, window, regroup, enrich and processor.")
    List<Workload> workloads = List.of(Workload.values());

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "NAME",
            description = "Of millrace, avro (Millrace on Avro) and streams.")
    List<Engine.Kind> engines = List.of(Engine.Kind.values());

    @Option(names = "--bids", paramLabel = "N", description = "The size of the backlog (${DEFAULT-VALUE}).")
    int bids = 4_000_000;

    @Option(
            names = "--passes",
            paramLabel = "N",
            description = "Timed passes. By default three, or two if those take over 30 s.")
    int passes;

    /** On two cores the JIT compiler takes a third of the first 20 s, in either engine. */
    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "Untimed work before the passes (${DEFAULT-VALUE}).")
    int warmUpSeconds = 25;

    @Option(
            names = "--streams-commit-ms",
            paramLabel = "N",
            description = "Kafka Streams' commit interval (${DEFAULT-VALUE}, Millrace's longest epoch).")
    int streamsCommitMillis = 2000;
}
