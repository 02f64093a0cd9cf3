package io.millrace.bench.race;

import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Spread;
import java.util.List;
import java.util.Locale;

/** What an engine's passes over one query come to. */
public record Score(Spread perSecond, double cpuSecondsPerMillion) {
    public static final String HEADINGS = "%8s %15s %7s".formatted("median", "range", "CPU");

    public static Score of(List<Cost> passes, long records) {
        return new Score(
                Spread.of(passes.stream()
                        .map(pass -> records * 1e9 / pass.elapsed().toNanos())
                        .toList()),
                Spread.of(passes.stream()
                                .map(pass -> pass.cpu().toNanos() / 1e3 / records)
                                .toList())
                        .median());
    }

    public double over(Score other) {
        return perSecond.median() / other.perSecond.median();
    }

    public void record(Report report, String prefix) {
        report.metric(prefix + ".median_per_second", perSecond.median());
        report.metric(prefix + ".min_per_second", perSecond.min());
        report.metric(prefix + ".max_per_second", perSecond.max());
        report.metric(prefix + ".cpu_seconds_per_million", cpuSecondsPerMillion);
    }

    /** To go under {@link #HEADINGS}, with rates in thousands. */
    public String columns() {
        return String.format(
                Locale.ROOT,
                "%,8.0f %15s %7.2f",
                perSecond.median() / 1000,
                String.format(Locale.ROOT, "%,.0f to %,.0f", perSecond.min() / 1000, perSecond.max() / 1000),
                cpuSecondsPerMillion);
    }
}
