package io.millrace.bench.serving;

import io.millrace.bench.core.LatencyRace;
import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.client.Failure;
import java.io.IOException;

/** How fast a server answers its readers. */
public final class ServingSuite {
    private final Checkout checkout;
    private final ServingOptions options;
    private final Report report;

    public ServingSuite(Checkout checkout, ServingOptions options, Report report) {
        if (options.keys < 1 || options.seconds < 1) {
            throw new Failure("--keys and --seconds must be positive.");
        }
        this.checkout = checkout;
        this.options = options;
        this.report = report;
    }

    public void run() throws IOException, InterruptedException {
        try (Broker broker = new Broker(checkout)) {
            if (options.parts.stream().anyMatch(part -> part != ServingOptions.Part.LATENCY)) {
                try (Accounts accounts = new Accounts(checkout, broker, options.keys)) {
                    if (wants(ServingOptions.Part.SCAN)) { // First, while the table is as it was loaded.
                        new Scans(accounts, report).run();
                    }
                    if (wants(ServingOptions.Part.PG_LOOKUP)) {
                        new PgLookups(checkout, accounts, options, report).run();
                    }
                    if (wants(ServingOptions.Part.LOOKUP)) {
                        new Lookups(checkout, accounts, options, report).run();
                    }
                    if (wants(ServingOptions.Part.SUBSCRIBERS)) {
                        new Subscribers(accounts, options).run(report);
                    }
                }
            }
            if (wants(ServingOptions.Part.LATENCY)) {
                new LatencyRace(checkout, broker, options.warmUp(), options.timed()).run(report);
            }
        }
    }

    private boolean wants(ServingOptions.Part part) {
        return options.parts.contains(part);
    }
}
