package io.millrace.bench.serving;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Spread;
import io.millrace.client.Failure;
import io.millrace.client.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A GROUP BY over the whole table, beside PostgreSQL with the same rows. */
final class Scans {
    private static final String SQL =
            "SELECT region, COUNT(*), SUM(balance) FROM accounts GROUP BY region ORDER BY region;";
    private static final int WARM_UP_PASSES = 10;
    private static final int PASSES = 9;
    private static final Pattern TIMING = Pattern.compile("Time: ([0-9.]+) ms");

    private final Accounts accounts;
    private final Report report;
    private final String answer;

    Scans(Accounts accounts, Report report) {
        this.accounts = accounts;
        this.report = report;
        long[][] regions = new long[Math.min(Accounts.REGIONS, accounts.keys)][2];
        for (long id = 0; id < accounts.keys; id++) {
            regions[(int) Accounts.region(id)][0]++;
            regions[(int) Accounts.region(id)][1] += Accounts.amount(id);
        }
        this.answer = IntStream.range(0, regions.length)
                .mapToObj(region -> region + "," + regions[region][0] + "," + regions[region][1] + "\n")
                .collect(Collectors.joining());
    }

    void run() throws IOException, InterruptedException {
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        try (Postgres postgres = new Postgres()) {
            postgres.psql(accounts.asPostgresTable());
            for (int pass = 0; pass < WARM_UP_PASSES + PASSES; pass++) {
                ours.add(millrace());
                theirs.add(postgres(postgres));
            }
        }
        double ratio = record("postgres", theirs) / record("millrace", ours);
        report.metric("serving.scan.vs_postgres", ratio);
        report.line("Millrace scans at %.2f of PostgreSQL's speed", ratio);
    }

    private double millrace() throws InterruptedException {
        long began = System.nanoTime();
        List<List<JsonNode>> rows = accounts.rows(SQL, Session.EMPTY);
        double millis = (System.nanoTime() - began) / 1e6;
        check(
                "Millrace",
                rows.stream()
                        .map(row -> row.stream().map(JsonNode::asText).collect(Collectors.joining(",", "", "\n")))
                        .collect(Collectors.joining()));
        return millis;
    }

    /** As psql times the second run on a connection. */
    private double postgres(Postgres postgres) throws IOException, InterruptedException {
        String output = postgres.psql(SQL + "\n\\timing on\n" + SQL);
        Matcher timing = TIMING.matcher(output);
        if (!timing.find()) {
            throw new Failure("psql gave no time: " + output);
        }
        check("PostgreSQL", output.substring(answer.length(), timing.start()));
        return Double.parseDouble(timing.group(1));
    }

    private void check(String engine, String rows) {
        if (!rows.equals(answer)) {
            throw new Failure(engine + " gave a wrong answer:\n" + rows);
        }
    }

    private double record(String engine, List<Double> millis) {
        Spread spread = Spread.of(millis.subList(WARM_UP_PASSES, millis.size()));
        report.metric("serving.scan." + engine + ".median_ms", spread.median());
        report.line(
                "GROUP BY over %,d rows, %-8s %,6.0f ms (%,.0f to %,.0f)",
                accounts.keys, engine, spread.median(), spread.min(), spread.max());
        return spread.median();
    }
}
