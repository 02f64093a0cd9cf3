package io.millrace.bench.harness;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.client.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** What a run found: a table for people, and flat metrics for programs. */
public final class Report {
    private final ObjectNode metrics = Json.object();
    private final StringBuilder table = new StringBuilder();

    public void metric(String name, double value) {
        metrics.put(name, Math.round(value * 1000) / 1000.0);
    }

    public void line(String format, Object... arguments) {
        table.append(String.format(Locale.ROOT, format, arguments).stripTrailing())
                .append('\n');
    }

    public String table() {
        return table.toString();
    }

    public void write(Path file) throws IOException {
        Files.writeString(file, metrics.toPrettyString() + "\n");
    }
}
