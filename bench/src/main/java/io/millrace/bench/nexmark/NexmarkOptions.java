package io.millrace.bench.nexmark;

import io.millrace.client.Failure;
import java.util.List;
import picocli.CommandLine.Option;

/** Ways to run less, or more, than the usual Nexmark suite. */
public final class NexmarkOptions {
    /** Enough for every source to have records in each partition. */
    private static final int FEWEST_EVENTS = 10_000;

    @Option(names = "--queries", split = ",", paramLabel = "NAME", description = "Of Nexmark's q0 to q22.")
    private List<String> names = List.of();

    @Option(names = "--events", paramLabel = "N", description = "The size of Nexmark's backlog (${DEFAULT-VALUE}).")
    int events = 1_000_000;

    List<NexmarkSql.Query> queries() {
        return NexmarkSql.queries().stream()
                .filter(query -> names.isEmpty() || names.contains(query.name()))
                .toList();
    }

    public void check() {
        if (events < FEWEST_EVENTS) {
            throw new Failure("--events must be at least " + FEWEST_EVENTS + ".");
        }
        if (!queries().stream().map(NexmarkSql.Query::name).toList().containsAll(names)) {
            throw new Failure("--queries takes q0 to q22, not " + String.join(",", names) + ".");
        }
    }
}
