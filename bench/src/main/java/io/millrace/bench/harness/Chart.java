package io.millrace.bench.harness;

import io.millrace.client.Failure;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The median rates of the core and Nexmark suites as bars, in SVG. */
public final class Chart {
    private static final int WIDTH = 760;
    private static final int MARGIN = 16;
    private static final int BARS_LEFT = 92;
    private static final int LONGEST_BAR = 470;
    private static final int ROW = 13;

    private record Series(String engine, String name, String colour) {}

    private static final List<Series> SERIES = List.of(
            new Series("millrace", "Millrace", "#0072b2"),
            new Series("streams", "Kafka Streams", "#999999"),
            new Series("flink", "Flink SQL", "#e69f00"));

    private final Map<String, Double> metrics;
    private final StringBuilder shapes = new StringBuilder();
    private int top = MARGIN;

    private Chart(Map<String, Double> metrics) {
        this.metrics = metrics;
    }

    /** Queries come in the order of the metrics. */
    public static String draw(Map<String, Double> metrics) {
        Chart chart = new Chart(metrics);
        chart.panel("core", "Core benchmarks: thousands of bids a second, exactly once");
        chart.panel("nexmark", "Nexmark: thousands of events a second, exactly once");
        if (chart.shapes.isEmpty()) {
            throw new Failure("There is nothing to draw. A chart needs results of the core or nexmark suite.");
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="sans-serif" font-size="11" fill="#222" role="img">
                <title>Throughput of Millrace and its peers</title>
                <rect width="%1$d" height="%2$d" fill="#fff"/>
                %3$s</svg>
                """, WIDTH, chart.top, chart.shapes);
    }

    private void panel(String suite, String title) {
        List<String> queries = metrics.keySet().stream()
                .flatMap(name -> Pattern.compile("^" + suite + "\\.(\\w+)\\.")
                        .matcher(name)
                        .results())
                .map(found -> found.group(1))
                .distinct()
                .filter(query -> SERIES.stream().anyMatch(series -> rate(suite, query, series) > 0))
                .toList();
        if (queries.isEmpty()) {
            return;
        }
        add("<text x=\"%d\" y=\"%d\" font-size=\"14\" font-weight=\"bold\">%s</text>", MARGIN, top + ROW, title);
        top += 2 * ROW;
        double fastest = 0;
        int left = BARS_LEFT;
        for (Series series : SERIES) {
            double best = queries.stream()
                    .mapToDouble(query -> rate(suite, query, series))
                    .max()
                    .orElseThrow();
            if (best > 0) {
                bar(left, ROW - 2, series, series.name());
                left += 120;
            }
            fastest = Math.max(fastest, best);
        }
        top += 2 * ROW;
        for (String query : queries) {
            group(suite, query, fastest);
        }
        top += MARGIN;
    }

    private void group(String suite, String query, double fastest) {
        add("<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>", BARS_LEFT - 8, top + ROW - 3, query);
        for (Series series : SERIES) {
            double rate = rate(suite, query, series);
            if (rate > 0) {
                Double ratio = metrics.get(suite + "." + query + ".vs_" + series.engine());
                String label = String.format(Locale.ROOT, "%,.0f", rate / 1000)
                        + (ratio == null ? "" : String.format(Locale.ROOT, " (Millrace is %.1f× as fast)", ratio));
                bar(BARS_LEFT, rate / fastest * LONGEST_BAR, series, label);
                top += ROW;
            }
        }
        top += ROW / 2;
    }

    private void bar(int left, double length, Series series, String label) {
        add(
                "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>",
                left, top, length, ROW - 2, series.colour());
        add("<text x=\"%.1f\" y=\"%d\">%s</text>", left + length + 5, top + ROW - 3, label);
    }

    private double rate(String suite, String query, Series series) {
        return metrics.getOrDefault(suite + "." + query + "." + series.engine() + ".median_per_second", 0.0);
    }

    private void add(String format, Object... arguments) {
        shapes.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }
}
