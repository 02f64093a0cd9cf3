package io.millrace.cli.load;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.load.LoadOptions.Format;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Refusal;
import io.millrace.client.Session;
import io.millrace.server.boot.FileProblem;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Loads one input into a stream or table, in one pass. Rows are held on disk while a field is in doubt (see
 * {@link Cells}), and to the end if the stream is to be made from them.
 */
public final class Loader {
    private final Client client;
    private final String name;
    private final String inputName;
    private final LoadOptions options;
    private final Consumer<String> remarks;
    private final Sender sender;
    private @Nullable HeldRows held;
    private long heldFromLine;
    private long line = 1;
    private boolean semicolons;
    private volatile long rowsRead;

    /** @param remarks told what the user should know, though it is no failure */
    public Loader(Client client, String target, String inputName, LoadOptions options, Consumer<String> remarks) {
        this.client = client;
        this.name = Target.nameOf(target);
        this.inputName = inputName;
        this.options = options;
        this.remarks = remarks;
        this.sender = new Sender(client, name, inputName, options.skipRows());
    }

    public String target() {
        return name;
    }

    /** Thread-safe. */
    public long rowsRead() {
        return rowsRead;
    }

    /** Thread-safe. */
    public long rowsLoaded() {
        return sender.loaded();
    }

    /** Stops sending, from any thread, and says what went in. */
    public String halt() {
        return sender.halt();
    }

    /**
     * Reads the input to its end, and closes it.
     *
     * @param endless whether it may be a pipe that never ends, so that rows must not wait longer than they have to
     * @throws Failure at the first bad row
     */
    public void load(InputStream input, boolean endless) throws InterruptedException {
        Target existing = options.create() == null ? Target.find(client, name) : null;
        Runnable beforeWaiting = endless ? sender::flush : () -> {};
        try (TextInput text = new TextInput(input, options.encoding(), beforeWaiting, remarks)) {
            RowReader rows = open(text, existing);
            if (existing == null) {
                create(rows, text);
            } else {
                copy(rows, text::startRow, new Fields(existing, options), endless);
            }
            sender.flush();
        } catch (IOException e) {
            sender.await();
            throw sender.stoppedAt(line, describe(e));
        }
    }

    private RowReader open(TextInput text, @Nullable Target target) throws IOException {
        String beginning = text.preview();
        boolean json = options.format() == null
                ? inputName.toLowerCase(Locale.ROOT).matches(".*\\.(nd)?jsonl?(\\.gz)?")
                        || Pattern.compile("\\s*(\\[\\s*(]|\\{|$)|\\{)")
                                .matcher(beginning)
                                .lookingAt()
                : options.format() == Format.JSON;
        if (json) {
            return new JsonRows(text);
        }
        Layout layout = Layout.of(
                beginning,
                options,
                cell -> target != null && target.columnFor(cell).isPresent());
        semicolons = layout.separator() == ';';
        if (layout.titleRows() > 0) {
            remarks.accept("Skipped " + layout.titleRows() + (layout.titleRows() == 1 ? " row" : " rows")
                    + " above the header.");
        }
        return new DelimitedRows(text, layout);
    }

    private @Nullable JsonNode next(RowReader rows) throws IOException {
        try {
            return rows.next();
        } finally {
            line = rows.line();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes.
    private void copy(RowReader rows, Runnable afterRow, Fields fields, boolean endless) throws IOException {
        try {
            rowsRead = 0;
            for (JsonNode row = next(rows); row != null; row = next(rows)) {
                afterRow.run();
                if (++rowsRead > options.skipRows()) {
                    take(row, fields, endless);
                } else {
                    learnFrom(row, fields);
                }
            }
        } catch (IOException e) { // The rows before the bad one still go in, if it is clear how to read them.
            long badLine = line;
            if (settle(fields).isEmpty()) {
                release(fields);
                sender.flush();
            }
            line = badLine;
            throw e;
        }
        requireSettled(fields);
        release(fields);
        fields.remarks().forEach(remarks);
    }

    /** A row that is skipped still shows how the file writes numbers and dates. */
    private static void learnFrom(JsonNode row, Fields fields) {
        try {
            fields.convert(row);
        } catch (BadInput skipped) {
            return; // Perhaps the very row that the user means to pass over.
        }
    }

    private void take(JsonNode row, Fields fields, boolean endless) throws IOException {
        String json = fields.convert(row);
        if (held == null && !fields.isInDoubt()) {
            sender.add(json, line);
            return;
        }
        if (held == null) {
            held = new HeldRows();
            heldFromLine = line;
        }
        held.add(row, line);
        if (endless) {
            fields.cells().forEach(cells -> cells.assumeTheUsual(semicolons));
        }
        if (!fields.isInDoubt()) {
            release(fields);
        }
    }

    /** Returns a field that is still in doubt. */
    private Optional<Cells> settle(Fields fields) {
        List<Cells> all = fields.cells();
        all.forEach(cells -> cells.follow(all));
        all.forEach(cells -> cells.assumeTheUsual(semicolons));
        return all.stream().filter(Cells::isInDoubt).findFirst();
    }

    private void requireSettled(Fields fields) throws BadInput {
        Optional<Cells> doubtful = settle(fields);
        if (doubtful.isPresent()) {
            line = heldFromLine;
            throw doubtful.get().ambiguity();
        }
    }

    private void release(Fields fields) throws IOException {
        if (held != null) {
            try (HeldRows rows = held) {
                held = null;
                rows.rewind();
                for (JsonNode row = next(rows); row != null; row = next(rows)) {
                    sender.add(fields.convert(row), line);
                }
            }
        }
    }

    /** The stream is made only once every row is known to fit it. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes.
    private void create(RowReader rows, TextInput text) throws IOException, InterruptedException {
        Inference inference = new Inference(options);
        try (HeldRows all = new HeldRows()) {
            for (JsonNode row = next(rows); row != null; row = next(rows)) {
                text.startRow();
                inference.see(row);
                all.add(row, line);
                rowsRead++;
            }
            Fields fields = new Fields(inference.target(name), options);
            all.rewind();
            for (JsonNode row = next(all); row != null; row = next(all)) {
                heldFromLine = fields.isInDoubt() ? heldFromLine : line;
                fields.convert(row);
            }
            requireSettled(fields);
            String statement = inference.createStatement(name, Objects.requireNonNull(options.create()));
            try {
                client.execute(statement, Session.EMPTY);
            } catch (Refusal e) {
                throw new Failure("Cannot create " + name + ": " + e.reason() + " No row was loaded.", e);
            }
            remarks.accept(statement);
            all.rewind();
            copy(all, () -> {}, fields, false);
        }
    }

    private static String describe(IOException problem) {
        if (problem instanceof JsonProcessingException syntax) {
            // Jackson goes on to name its own settings and to repeat the position.
            return syntax.getOriginalMessage()
                    .replaceFirst("(?s)( \\((start marker|for \\w+ starting)|: enable `).*", "");
        }
        return FileProblem.describe(problem);
    }
}
