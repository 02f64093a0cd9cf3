package io.millrace.bench.serving;

import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Spread;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prepared lookups by pgbench, against the Postgres port and against PostgreSQL with the same rows. */
final class PgLookups {
    private static final int PASSES = 3;
    private static final int CLIENTS = 16;
    private static final Pattern RATE = Pattern.compile("tps = ([0-9.]+)");

    /** pgbench fails unless each lookup gives one row, and divides by zero if that is the wrong one. */
    private static final String SCRIPT = """
            \\set id random(0, %d)
            SELECT id AS found, region, payments, balance FROM accounts WHERE id = :id \\gset
            \\set checked 1 / (CASE WHEN :found = :id AND :balance = :id %% 997 THEN 1 ELSE 0 END)
            """;

    private final Accounts accounts;
    private final ServingOptions options;
    private final Report report;
    private final Path script;

    PgLookups(Checkout checkout, Accounts accounts, ServingOptions options, Report report) throws IOException {
        this.accounts = accounts;
        this.options = options;
        this.report = report;
        script = Files.writeString(checkout.scratch("lookup.sql"), SCRIPT.formatted(accounts.keys - 1));
    }

    void run() throws IOException, InterruptedException {
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        try (Postgres postgres = new Postgres()) {
            postgres.psql(accounts.asPostgresTable());
            String real = "postgresql://postgres@127.0.0.1:" + postgres.port + "/postgres";
            rate(postgres, real, options.timed());
            rate(postgres, accounts.pgUrl, options.warmUp());
            for (int pass = 0; pass < PASSES; pass++) {
                theirs.add(rate(postgres, real, options.timed().dividedBy(2)));
                ours.add(rate(postgres, accounts.pgUrl, options.timed().dividedBy(2)));
            }
        }
        double ratio = record("millrace", ours) / record("postgres", theirs);
        report.metric("serving.pg_lookup.vs_postgres", ratio);
        report.line("Millrace does %.2f of PostgreSQL's rate", ratio);
    }

    private double rate(Postgres postgres, String url, Duration length) throws IOException, InterruptedException {
        String output = postgres.pgbench(
                "--no-vacuum",
                "--protocol=prepared",
                "--client=" + CLIENTS,
                "--time=" + Math.max(1, length.toSeconds()),
                "--file=" + script,
                url);
        Matcher rate = RATE.matcher(output);
        if (!rate.find()) {
            throw new Failure("pgbench gave no rate: " + output);
        }
        return Double.parseDouble(rate.group(1));
    }

    private double record(String name, List<Double> rates) {
        Spread spread = Spread.of(rates);
        report.metric("serving.pg_lookup." + name + ".median_per_second", spread.median());
        report.line(
                "Prepared lookups a second, %-8s %,8.0f (%,.0f to %,.0f)",
                name, spread.median(), spread.min(), spread.max());
        return spread.median();
    }
}
