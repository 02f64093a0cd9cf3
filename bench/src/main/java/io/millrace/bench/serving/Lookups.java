package io.millrace.bench.serving;

import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.bench.harness.Pace;
import io.millrace.bench.harness.Percentiles;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Spread;
import io.millrace.client.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Lookups by key over HTTP: how many a second beside a bare handler, and how quickly while the table changes. */
final class Lookups {
    private static final int PASSES = 3;
    private static final int LOOKUPS_PER_SECOND = 5_000;
    private static final int PAYMENTS_PER_SECOND = 50_000;

    /** A table that is further behind at the end was not taking the payments as they came. */
    private static final Duration MOST_LAG = Duration.ofSeconds(5);

    private final Checkout checkout;
    private final Accounts accounts;
    private final ServingOptions options;
    private final Report report;

    Lookups(Checkout checkout, Accounts accounts, ServingOptions options, Report report) {
        this.checkout = checkout;
        this.accounts = accounts;
        this.options = options;
        this.report = report;
    }

    void run() throws IOException, InterruptedException {
        try (LookupLoad real =
                new LookupLoad(accounts.url, accounts.keys, id -> "[" + id + "," + Accounts.region(id) + ",")) {
            besideBare(real);
            underWrites(real);
        }
    }

    private void besideBare(LookupLoad real) throws IOException {
        try (Child process = new Child("The bare server", Child.java(BareServer.class), checkout.scratch("bare.log"));
                LookupLoad bare =
                        new LookupLoad(process.await(BareServer.LISTENING), accounts.keys, id -> BareServer.ROW)) {
            bare.flatOut(options.warmUp());
            real.flatOut(options.warmUp());
            List<Double> bareRates = new ArrayList<>();
            List<Double> realRates = new ArrayList<>();
            Duration bareCpu = process.cpuTime();
            Duration realCpu = accounts.server.cpuTime();
            for (int pass = 0; pass < PASSES; pass++) {
                bareRates.add(bare.flatOut(options.timed().dividedBy(2)));
                realRates.add(real.flatOut(options.timed().dividedBy(2)));
            }
            double share =
                    record("millrace", realRates, accounts.server.cpuTime().minus(realCpu))
                            / record("bare", bareRates, process.cpuTime().minus(bareCpu));
            report.metric("serving.lookup.of_bare", share);
            report.line("Millrace does %.2f of the bare handler's rate", share);
        }
    }

    private double record(String name, List<Double> rates, Duration cpu) {
        Spread spread = Spread.of(rates);
        double lookups =
                rates.stream().mapToDouble(rate -> rate * options.seconds / 2).sum();
        report.metric("serving.lookup." + name + ".median_per_second", spread.median());
        report.line(
                "Lookups a second, %-8s %,8.0f (%,.0f to %,.0f), %.1f us of CPU each",
                name, spread.median(), spread.min(), spread.max(), cpu.toNanos() / 1e3 / lookups);
        return spread.median();
    }

    private void underWrites(LookupLoad real) throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(2);
        Percentiles times;
        Pace payments = new Pace(PAYMENTS_PER_SECOND, turn -> accounts.pay(random.nextInt(accounts.keys)));
        try (payments) {
            real.paced(options.warmUp(), LOOKUPS_PER_SECOND);
            times = real.paced(options.timed().multipliedBy(2), LOOKUPS_PER_SECOND);
        }
        Duration lag = accounts.checkAllPaid();
        report.line(
                "%,d lookups a second under %,d writes: median %.1f ms, p99 %.1f ms; the table was %,d ms behind",
                LOOKUPS_PER_SECOND, PAYMENTS_PER_SECOND, times.millis(0.5), times.millis(0.99), lag.toMillis());
        if (lag.compareTo(MOST_LAG) > 0) {
            throw new Failure("The table did not keep up with its input, so those times do not count.");
        }
        report.metric("serving.lookup.median_ms", times.millis(0.5));
        report.metric("serving.lookup.p99_ms", times.millis(0.99));
    }
}
