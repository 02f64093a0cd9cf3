package io.millrace.bench.serving;

import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Option;

/** Ways to run less than the whole serving suite. */
public final class ServingOptions {
    enum Part {
        LOOKUP,
        PG_LOOKUP,
        SCAN,
        SUBSCRIBERS,
        LATENCY
    }

    @Option(
            names = "--parts",
            split = ",",
            paramLabel = "NAME",
            description = "Of the serving suite: ${COMPLETION-CANDIDATES}.")
    List<Part> parts = List.of(Part.values());

    @Option(names = "--keys", paramLabel = "N", description = "Rows in the served table (${DEFAULT-VALUE}).")
    int keys = 1_000_000;

    @Option(names = "--seconds", paramLabel = "N", description = "The length of each timed load (${DEFAULT-VALUE}).")
    int seconds = 10;

    Duration timed() {
        return Duration.ofSeconds(seconds);
    }

    Duration warmUp() {
        return timed().multipliedBy(2);
    }
}
