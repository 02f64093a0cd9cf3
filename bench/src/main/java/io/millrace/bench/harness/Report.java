package io.millrace.bench.harness;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** What a run finds: a table for people, printed as it grows, and flat metrics for programs. */
public final class Report {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<String, Double> metrics = new LinkedHashMap<>();
    private boolean failed;

    public void metric(String name, double value) {
        metrics.put(name, Math.round(value * 1000) / 1000.0);
    }

    public void line(String format, Object... arguments) {
        System.out.println(String.format(Locale.ROOT, format, arguments).stripTrailing());
    }

    /** Something could not be measured, but the run goes on. */
    public void fail() {
        failed = true;
    }

    public boolean hasFailed() {
        return failed;
    }

    public Map<String, Double> metrics() {
        return Collections.unmodifiableMap(metrics);
    }

    /** Takes in the metrics that an earlier run wrote. */
    public void read(Path file) {
        try {
            metrics.putAll(JSON.readValue(file.toFile(), new TypeReference<Map<String, Double>>() {}));
        } catch (IOException e) {
            throw new Failure("Cannot read metrics from " + file + ": " + e.getMessage(), e);
        }
    }

    public void write(Path file) throws IOException {
        Files.writeString(file, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(metrics) + "\n");
    }
}
