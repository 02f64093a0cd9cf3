package io.millrace.bench.core;

import io.millrace.bench.race.Layout;
import java.util.List;
import picocli.CommandLine.Option;

/** Ways to run less, or more, than the usual core suite. */
public final class CoreOptions {
    @Option(
            names = "--only",
            split = ",",
            paramLabel = "NAME",
            description = "Of filter, window, regroup, enrich and processor.")
    List<Workload> workloads = List.of(Workload.values());

    @Option(names = "--bids", paramLabel = "N", description = "The size of the backlog (${DEFAULT-VALUE}).")
    int bids = 4_000_000;

    @Option(
            names = "--layouts",
            split = ",",
            paramLabel = "NODESxWORKERS",
            description = "Runs Millrace in core with each of these, such as 1x1,1x2,2x1. By default 1x2.")
    List<Layout> layouts = List.of(Layout.USUAL);
}
