package io.millrace.bench.harness;

import java.util.List;

/** The median and range of some measurements. */
public record Spread(double median, double min, double max) {
    public static Spread of(List<Double> measurements) {
        List<Double> sorted = measurements.stream().sorted().toList();
        int last = sorted.size() - 1;
        return new Spread((sorted.get(last / 2) + sorted.get((last + 1) / 2)) / 2, sorted.get(0), sorted.get(last));
    }
}
