package io.millrace.bench.operations;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.client.Failure;
import java.io.IOException;

/** What it costs to run a node: recovering from a crash, many queries, and more state than memory. */
public record OperationsSuite(Checkout checkout, OperationsOptions options, Report report) {
    public void run() throws IOException, InterruptedException {
        if (!(options.scale > 0 && options.scale <= 100)) {
            throw new Failure("--scale must be above 0, and at most 100.");
        }
        try (Broker broker = new Broker(checkout)) {
            for (OperationsOptions.Part part : options.parts) {
                broker.deleteTopics(topic -> true);
                switch (part) {
                    case RECOVERY -> new Recovery(checkout, broker, options.scaled(5_000_000), report).run();
                    case QUERIES -> new ManyQueries(checkout, broker, options.scaled(200), report).run();
                    case BIG_STATE -> new BigState(checkout, broker, options.scaled(5_300_000), report).run();
                }
            }
            broker.deleteTopics(topic -> true);
        }
    }
}
