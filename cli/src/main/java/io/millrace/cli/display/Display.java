package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Printable;
import io.millrace.client.Failure;
import io.millrace.client.Feed;
import io.millrace.client.QueryResult;
import io.millrace.client.QueryResult.Row;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Where the shell's results go. With JSON or CSV, only data goes to the output, and remarks to the error stream. */
public final class Display {
    /** How long a row may wait for others, to be aligned and written with them. */
    private static final Duration LINGER = Duration.ofMillis(100);

    private static final Duration QUIET = Duration.ofSeconds(1);

    private final OutputFormat format;
    private final PrintWriter out;
    private final PrintWriter err;
    private final IntSupplier screenWidth;

    /** The screen width is 0 if the output is not a terminal. */
    public Display(OutputFormat format, PrintWriter out, PrintWriter err, IntSupplier screenWidth) {
        this.format = format;
        this.out = out;
        this.err = err;
        this.screenWidth = screenWidth;
    }

    /** Shows rows as they arrive. Those that came before a failure or an interrupt are shown too. */
    public void query(QueryResult result) throws InterruptedException {
        RowWriter writer = writer(result.columns());
        long count = drain(result.rows(), writer::write, writer::flush);
        writer.finish();
        if (format == OutputFormat.TABLE) {
            out.append(count == 1 ? "(1 row)\n" : "(" + count + " rows)\n");
        }
        flush();
    }

    public void lines(Feed<String> lines) throws InterruptedException {
        drain(lines, line -> out.append(Printable.line(line)).append('\n'), () -> {});
        flush();
    }

    /** Shows one element of a reply from {@code /ksql}. */
    public void entity(JsonNode entity) {
        EntityView view = new EntityView(this);
        if (!view.showOutcome(entity)) {
            if (format == OutputFormat.JSON || !view.showDescription(entity)) {
                JsonWriter.writeLine(entity, out);
            }
        }
        flush();
        entity.path("warnings")
                .forEach(warning -> error("Warning: " + warning.path("message").asText()));
    }

    /** Text for a person, which may span lines. */
    public void remark(String text) {
        PrintWriter target = format == OutputFormat.TABLE ? out : err;
        target.append(Printable.lines(text)).append('\n').flush();
    }

    public void error(String text) {
        out.flush();
        err.append(Printable.lines(text)).append('\n').flush();
    }

    void table(List<String> columns, List<List<JsonNode>> rows) {
        RowWriter writer = writer(columns);
        rows.forEach(values -> writer.write(new Row(values, false)));
        writer.finish();
        out.flush();
    }

    private <T> long drain(Feed<T> feed, Consumer<T> write, Runnable release) throws InterruptedException {
        flush();
        if (screenWidth.getAsInt() > 0 && !feed.isReadyWithin(QUIET)) {
            error("Waiting for rows. Ctrl-C stops the query.");
        }
        long count = 0;
        long dueNanos = 0;
        boolean holding = false;
        try {
            for (T item = feed.next(); item != null; item = feed.next()) {
                dueNanos = holding ? dueNanos : System.nanoTime() + LINGER.toNanos();
                write.accept(item);
                count++;
                long leftNanos = dueNanos - System.nanoTime();
                holding = leftNanos > 0 && feed.isReadyWithin(Duration.ofNanos(leftNanos));
                if (!holding) {
                    release.run();
                    flush();
                }
            }
        } catch (InterruptedException | RuntimeException e) {
            release.run();
            throw e;
        }
        return count;
    }

    private RowWriter writer(List<String> columns) {
        return switch (format) {
            case TABLE -> new TableWriter(columns, out, screenWidth.getAsInt());
            case JSON -> new JsonWriter(columns, out);
            case CSV -> new CsvWriter(columns, out, screenWidth.getAsInt() > 0);
        };
    }

    private void flush() {
        if (out.checkError()) {
            throw new Failure("Cannot write the output: it is closed or full.");
        }
    }
}
