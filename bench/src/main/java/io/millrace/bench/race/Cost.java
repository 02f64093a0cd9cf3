package io.millrace.bench.race;

import io.millrace.bench.harness.Child;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** What one pass took. CPU time tells a slow engine from one that waited, or shared the machine. */
public record Cost(Duration elapsed, Duration cpu) {
    public static Duration cpuSoFar(List<Child> processes) {
        return processes.stream().map(Child::cpuTime).reduce(Duration.ZERO, Duration::plus);
    }

    /** The most that each process has had resident since it began, added up. */
    public static double peakMegabytes(List<Child> processes) {
        return processes.stream().mapToLong(Child::peakKibibytes).sum() / 1024.0;
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.2f s, %.2f s of CPU", elapsed.toMillis() / 1e3, cpu.toMillis() / 1e3);
    }
}
