package io.millrace.cli.load;

import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Receipt;
import io.millrace.client.Refusal;
import io.millrace.sql.SqlPrinter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends rows in batches, each only when the one before it is confirmed. That keeps the rows in order and memory
 * constant, and lets a failure say exactly which rows went in. The next batch fills while one is on its way.
 */
final class Sender {
    private static final int BATCH_ROWS = 20_000;
    private static final int BATCH_CHARS = 2 << 20;

    private final Client client;
    private final String target;
    private final String inputName;
    private final long skipped;
    private Batch filling = new Batch();
    private Batch sent = new Batch();
    private @Nullable CompletableFuture<Receipt> receipt;

    /** Rows of the input that are in, those of an earlier load included. */
    private volatile long loaded;

    private boolean halted;

    private static final class Batch {
        final List<String> rows = new ArrayList<>();
        final long[] lines = new long[BATCH_ROWS];
        int chars;
    }

    Sender(Client client, String target, String inputName, long skipped) {
        this.client = client;
        this.target = target;
        this.inputName = inputName;
        this.skipped = skipped;
        this.loaded = skipped;
    }

    /** By this load. */
    long loaded() {
        return loaded - skipped;
    }

    void add(String row, long line) {
        filling.lines[filling.rows.size()] = line;
        filling.rows.add(row);
        filling.chars += row.length();
        if (filling.rows.size() == BATCH_ROWS || filling.chars >= BATCH_CHARS) {
            send();
        }
    }

    /** Returns when every row that was added is in. */
    void flush() {
        send();
        await();
    }

    private synchronized void send() {
        await();
        if (!filling.rows.isEmpty() && !halted) {
            Batch batch = filling;
            filling = sent;
            filling.rows.clear();
            filling.chars = 0;
            sent = batch;
            receipt = CompletableFuture.supplyAsync(() -> insert(batch.rows));
        }
    }

    private Receipt insert(List<String> rows) {
        try {
            return client.insert(SqlPrinter.backquoted(target), rows);
        } catch (Failure e) { // The request was turned away whole, or never made.
            return new Receipt(0, e instanceof Refusal refusal ? refusal.reason() : e.getMessage(), 0);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Receipt(0, "interrupted", -1);
        }
    }

    /** Waits for the batch that is on its way, and sends no other. */
    synchronized void await() {
        if (halted) {
            throw new Failure("Stopped.");
        }
        if (receipt != null) {
            Receipt answer = receipt.join();
            receipt = null;
            if (answer.problem() != null) {
                throw explain(answer, answer.problem());
            }
            loaded += sent.rows.size();
        }
    }

    /** Stops for good, from any thread, and says what went in. */
    synchronized String halt() {
        try {
            await();
            return "Interrupted. " + outcome() + rest();
        } catch (Failure e) {
            return String.valueOf(e.getMessage());
        } finally {
            halted = true;
        }
    }

    private Failure explain(Receipt answer, String problem) {
        int last = sent.rows.size() - 1;
        int firstMissing = Math.min(answer.written(), last);
        int refused = answer.refusedRow();
        long rowsBeforeBatch = loaded;
        loaded = rowsBeforeBatch + firstMissing;
        if (refused == firstMissing) {
            return stoppedAt(sent.lines[refused], problem);
        }
        return new Failure(report(sent.lines[Math.max(refused, firstMissing)], problem)
                + " Any of rows " + (loaded + 1) + " to " + (rowsBeforeBatch + last + 1)
                + " (lines " + sent.lines[firstMissing] + " to " + sent.lines[last]
                + ") may have been written. Later rows were not sent.");
    }

    /** No batch may be on its way. */
    Failure stoppedAt(long line, String problem) {
        return new Failure(report(line, problem) + rest());
    }

    private String report(long line, String problem) {
        String sentence = problem.endsWith(".") || problem.endsWith("?") ? problem : problem + ".";
        return inputName + ", line " + line + ": " + sentence + " " + outcome();
    }

    private String outcome() {
        return loaded == 0
                ? "No row was loaded."
                : loaded == 1 ? "The first row was loaded." : "The first " + loaded + " rows were loaded.";
    }

    private String rest() {
        return loaded == 0
                ? ""
                : " Row " + (loaded + 1) + " and those after it were not; --skip " + loaded + " goes on from there.";
    }
}
