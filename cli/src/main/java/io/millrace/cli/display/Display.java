package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Printable;
import io.millrace.client.Feed;
import io.millrace.client.QueryResult;
import io.millrace.client.QueryResult.Row;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;
import org.jspecify.annotations.Nullable;

/** Where the shell's results go. With JSON or CSV, only data goes to the output, and remarks to the error stream. */
public final class Display {
    static final String CLEAR = "\033[H\033[2J";

    /** How long a row may wait for others, to be aligned and written with them. */
    private static final Duration LINGER = Duration.ofMillis(100);

    private static final Duration QUIET = Duration.ofSeconds(1);

    private final PrintWriter screen;
    private final Tee tee;
    private final PrintWriter out;
    private final PrintWriter err;
    private final IntSupplier screenWidth;
    private @Nullable IntSupplier screenHeight;
    private UnaryOperator<String> errorStyle = UnaryOperator.identity();
    private OutputFormat format;
    private Look look = Look.USUAL;
    private long maxRows = Long.MAX_VALUE;
    private long maxNanos = Long.MAX_VALUE;

    /** What to say, or ask the server, when a query has given no row for a while. */
    public interface Silence {
        void explain() throws InterruptedException;
    }

    /** The screen width is 0 if the output is not a terminal. */
    public Display(OutputFormat format, PrintWriter out, PrintWriter err, IntSupplier screenWidth) {
        this.format = format;
        this.screen = out;
        this.tee = new Tee(out);
        this.out = new PrintWriter(tee);
        this.err = err;
        this.screenWidth = screenWidth;
    }

    /** Says that the output is a terminal whose cursor can be moved. */
    public void allowRedrawing(IntSupplier height) {
        screenHeight = height;
    }

    public void colourErrors() {
        errorStyle =
                text -> new AttributedString(text, AttributedStyle.DEFAULT.foreground(AttributedStyle.RED)).toAnsi();
    }

    /** Ends each query after so many rows or so much time. Null is no limit. */
    public void limitQueries(@Nullable Long rows, @Nullable Long millis) {
        maxRows = rows == null ? Long.MAX_VALUE : rows;
        maxNanos = millis == null ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis);
    }

    public OutputFormat format() {
        return format;
    }

    public void use(OutputFormat other) {
        format = other;
    }

    public Look look() {
        return look;
    }

    public void use(Look other) {
        look = other;
    }

    /** Copies the output to a file, which is closed at the next call. Null ends the copying. */
    public void spool(@Nullable PrintWriter file) {
        tee.copyTo(file);
    }

    /** A spool file of tables is a transcript, so it has the statements and errors too. */
    public void transcribe(String text) {
        if (format == OutputFormat.TABLE) {
            tee.noteInCopy(Printable.lines(text));
        }
    }

    public void clear() {
        if (screenHeight != null) {
            screen.append(CLEAR).flush();
        }
    }

    /** Shows rows as they arrive. Those that came before a failure or an interrupt are shown too. */
    public void query(QueryResult result, Silence silence) throws InterruptedException {
        RowWriter writer = writer(result.columns());
        long count = drain(result.rows(), writer::write, writer::flush, silence);
        writer.finish();
        if (format == OutputFormat.TABLE) {
            out.append(count == 1 ? "(1 row)\n" : "(" + count + " rows)\n");
        }
        tee.check();
    }

    /** Keeps the result current in place, where it can. Elsewhere each change is a row. */
    public void watch(QueryResult result) throws InterruptedException {
        if (screenHeight == null || format != OutputFormat.TABLE) {
            query(result, () -> {});
            return;
        }
        LiveTable table = new LiveTable(result, screen, screenWidth, screenHeight);
        table.flush();
        drain(result.rows(), table::write, table::flush, () -> {});
        table.flush();
    }

    public void lines(Feed<String> lines, Silence silence) throws InterruptedException {
        drain(lines, line -> out.append(Printable.line(line)).append('\n'), () -> {}, silence);
        tee.check();
    }

    /** Shows one element of a reply from {@code /ksql}. */
    public void entity(JsonNode entity) {
        EntityView view = new EntityView(this);
        if (!view.showOutcome(entity)) {
            if (format == OutputFormat.JSON || !view.showDescription(entity)) {
                JsonWriter.writeLine(entity, out);
            }
        }
        tee.check();
        entity.path("warnings")
                .forEach(warning -> hint("Warning: " + warning.path("message").asText()));
    }

    /** Text for a person, which may span lines. */
    public void remark(String text) {
        PrintWriter target = format == OutputFormat.TABLE ? out : err;
        target.append(Printable.lines(text)).append('\n').flush();
    }

    /** Text for a person that is never part of the output. */
    public void hint(String text) {
        out.flush();
        err.append(Printable.lines(text)).append('\n').flush();
    }

    public void error(String text) {
        out.flush();
        transcribe(text);
        err.append(errorStyle.apply(Printable.lines(text))).append('\n').flush();
    }

    public void table(List<String> columns, List<List<JsonNode>> rows) {
        RowWriter writer = writer(columns);
        rows.forEach(values -> writer.write(new Row(values, false)));
        writer.finish();
        out.flush();
    }

    private <T> long drain(Feed<T> feed, Consumer<T> write, Runnable release, Silence silence)
            throws InterruptedException {
        tee.check();
        long startNanos = System.nanoTime();
        if (!feed.isReadyWithin(Duration.ofNanos(Math.min(QUIET.toNanos(), maxNanos)))) {
            silence.explain();
        }
        long count = 0;
        long dueNanos = 0;
        boolean holding = false;
        try {
            while (count < maxRows) {
                long allowedNanos = maxNanos - (System.nanoTime() - startNanos);
                T item = allowedNanos > 0 && feed.isReadyWithin(Duration.ofNanos(allowedNanos)) ? feed.next() : null;
                if (item == null) {
                    break;
                }
                dueNanos = holding ? dueNanos : System.nanoTime() + LINGER.toNanos();
                write.accept(item);
                count++;
                long leftNanos = dueNanos - System.nanoTime();
                holding = leftNanos > 0 && feed.isReadyWithin(Duration.ofNanos(leftNanos));
                if (!holding) {
                    release.run();
                    tee.check();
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
            case TABLE -> new TableWriter(columns, out, screenWidth.getAsInt(), look);
            case JSON -> new JsonWriter(columns, out);
            case CSV -> new CsvWriter(columns, out, screenWidth.getAsInt() > 0);
        };
    }
}
