package io.millrace.bench.operations;

import java.util.List;
import picocli.CommandLine.Option;

/** Ways to run less than the whole operations suite. */
public final class OperationsOptions {
    enum Part {
        RECOVERY,
        QUERIES,
        BIG_STATE
    }

    @Option(
            names = "--operations",
            split = ",",
            paramLabel = "NAME",
            description = "Of the operations suite: ${COMPLETION-CANDIDATES}.")
    List<Part> parts = List.of(Part.values());

    @Option(
            names = "--scale",
            paramLabel = "SHARE",
            description = "Of the operations suite's keys, queries and state (${DEFAULT-VALUE}).")
    double scale = 1;

    int scaled(int size) {
        return (int) Math.max(1, Math.round(size * scale));
    }
}
