package io.millrace.cli.load;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.client.Client;
import io.millrace.cli.client.Receipt;
import io.millrace.cli.client.Refusal;
import io.millrace.cli.console.Failure;
import io.millrace.server.boot.FileProblem;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Loads one input into a stream or table. A batch is sent only when the one before it is confirmed, which keeps the
 * rows in order and memory constant, and lets a failure say exactly which rows went in.
 */
public final class Loader {
    private static final int BATCH_ROWS = 2000;
    private static final int BATCH_CHARS = 1 << 20;
    private static final int MAX_NAMES_LISTED = 20;

    private final Client client;
    private final Target target;
    private final String inputName;

    private final List<String> batch = new ArrayList<>();
    private final long[] batchLines = new long[BATCH_ROWS];
    private int batchChars;
    private long loaded;
    private final Set<String> ignoredFields = new LinkedHashSet<>();
    private final Set<String> matchedFields = new LinkedHashSet<>();

    /** What went in, and the first few fields that match no column. */
    public record Summary(String target, long rows, List<String> ignoredFields) {}

    private Loader(Client client, Target target, String inputName) {
        this.client = client;
        this.target = target;
        this.inputName = inputName;
    }

    /**
     * Reads the input to its end, and closes it.
     *
     * @param format null to guess it
     * @throws Failure at the first bad row
     */
    public static Summary load(
            Client client, String target, String inputName, InputStream input, @Nullable InputFormat format)
            throws InterruptedException {
        return new Loader(client, Target.find(client, target), inputName).load(input, format);
    }

    private Summary load(InputStream input, @Nullable InputFormat format) {
        RowReader rows = null;
        try (TextInput text = new TextInput(input, this::flush)) {
            rows = (format == null ? InputFormat.guess(inputName, text.preview()) : format).open(text);
            for (JsonNode row = rows.next(); row != null; row = rows.next()) {
                add(row, rows.line());
                text.startRow();
            }
        } catch (IOException e) {
            flush();
            throw stoppedAt(rows == null ? 1 : rows.line(), describe(e));
        }
        flush();
        return new Summary(target.name(), loaded, List.copyOf(ignoredFields));
    }

    private void add(JsonNode row, long line) {
        row.fieldNames().forEachRemaining(this::noteField);
        String json = row.toString();
        batchLines[batch.size()] = line;
        batch.add(json);
        batchChars += json.length();
        if (batch.size() == BATCH_ROWS || batchChars >= BATCH_CHARS) {
            flush();
        }
    }

    private void noteField(String field) {
        if (!matchedFields.contains(field) && !ignoredFields.contains(field)) {
            Set<String> kind = target.hasColumnFor(field) ? matchedFields : ignoredFields;
            if (kind.size() < MAX_NAMES_LISTED) {
                kind.add(field);
            }
        }
    }

    private void flush() {
        if (batch.isEmpty()) {
            return;
        }
        if (matchedFields.isEmpty()) {
            throw new Failure("%s: none of its fields (%s) matches a column of %s (%s). Nothing was loaded."
                    .formatted(
                            inputName,
                            String.join(", ", ignoredFields),
                            target.name(),
                            String.join(", ", target.columns())));
        }
        Receipt receipt = send();
        if (receipt.problem() != null) {
            throw explain(receipt, receipt.problem());
        }
        loaded += batch.size();
        batch.clear();
        batchChars = 0;
    }

    private Receipt send() {
        try {
            return client.insert(target.quotedName(), batch);
        } catch (Failure e) { // The request was turned away whole, or never made.
            throw stoppedAt(batchLines[0], e instanceof Refusal refusal ? refusal.reason() : e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Receipt(new BitSet(), "interrupted", -1);
        }
    }

    private Failure explain(Receipt receipt, String problem) {
        BitSet written = receipt.written();
        int firstMissing = Math.min(written.nextClearBit(0), batch.size() - 1);
        int refused = receipt.refusedRow();
        long rowsBeforeBatch = loaded;
        loaded += firstMissing;
        if (refused == firstMissing && written.length() == firstMissing) {
            return stoppedAt(batchLines[refused], problem);
        }
        String alsoWritten = written.stream()
                .filter(index -> index > firstMissing)
                .mapToObj(index -> Long.toString(rowsBeforeBatch + index + 1))
                .collect(Collectors.joining(", "));
        return new Failure(report(batchLines[Math.max(refused, firstMissing)], problem)
                + (alsoWritten.isEmpty() ? "" : " So were rows " + alsoWritten + ".")
                + " Any other of rows " + (loaded + 1) + " to " + (rowsBeforeBatch + batch.size())
                + " (lines " + batchLines[firstMissing] + " to " + batchLines[batch.size() - 1]
                + ") may have been written. Later rows were not sent.");
    }

    private Failure stoppedAt(long line, @Nullable String problem) {
        return new Failure(report(line, String.valueOf(problem))
                + (loaded == 0 ? "" : " Row " + (loaded + 1) + " and those after it were not."));
    }

    private String report(long line, String problem) {
        String sentence = problem.endsWith(".") || problem.endsWith("?") ? problem : problem + ".";
        String outcome = loaded == 1 ? "The first row was loaded." : "The first " + loaded + " rows were loaded.";
        return inputName + ", line " + line + ": " + sentence + " " + (loaded == 0 ? "No row was loaded." : outcome);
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
