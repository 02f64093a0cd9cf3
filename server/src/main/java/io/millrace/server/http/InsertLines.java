package io.millrace.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.TopicWriter;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.server.row.Matching;
import io.millrace.server.row.RowParser;
import io.millrace.sql.Identifiers;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Cuts the body of an insert stream into lines and writes their rows, in order. Blocks; one thread at a time. */
final class InsertLines {
    static final int MAX_LINE_BYTES = 4 << 20;

    private final Engine engine;
    private final Settings defaults;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private @Nullable Target target;

    private record Target(RowParser parser, RowEncoder encoder, TopicWriter writer) {}

    InsertLines(Engine engine, Settings defaults) {
        this.engine = engine;
        this.defaults = defaults;
    }

    /** Whether the first line has been accepted. */
    boolean hasTarget() {
        return target != null;
    }

    /**
     * Takes the next bytes and returns the fate of each row that they complete. It stops at a line that is refused,
     * even the first, whose failure then ends the list.
     */
    List<CompletableFuture<Void>> accept(byte[] bytes, boolean last) {
        List<CompletableFuture<Void>> rows = new ArrayList<>();
        try {
            int start = 0;
            for (int at = 0; at < bytes.length; at++) {
                if (bytes[at] == '\n') {
                    append(bytes, start, at);
                    start = at + 1;
                    if (!endLine(rows)) {
                        return rows;
                    }
                }
            }
            append(bytes, start, bytes.length);
            if (last && endLine(rows) && target == null) {
                throw new ApiException(ApiException.BAD_REQUEST, "The request needs a first line that names a target.");
            }
        } catch (RuntimeException | LinkageError e) {
            rows.add(CompletableFuture.failedFuture(e));
        }
        return rows;
    }

    private void append(byte[] bytes, int from, int to) {
        if (line.size() + to - from > MAX_LINE_BYTES) {
            throw new ApiException(
                    ApiException.TOO_LARGE, "The line is over the limit of " + MAX_LINE_BYTES + " bytes.");
        }
        line.write(bytes, from, to - from);
    }

    /** Returns whether to go on. */
    private boolean endLine(List<CompletableFuture<Void>> rows) {
        byte[] text = line.toByteArray();
        line.reset();
        if (isBlank(text)) {
            return true;
        }
        if (target == null) {
            target = open(Json.parseObject(text, "The first line"));
            return true;
        }
        @Nullable Object[] values = target.parser().parse(Json.parseObject(text, "The row"));
        CompletableFuture<Void> written =
                target.writer().write(target.encoder().encode(values, System.currentTimeMillis()));
        rows.add(written);
        return !written.isCompletedExceptionally();
    }

    private static boolean isBlank(byte[] text) {
        for (byte character : text) {
            if (character != ' ' && character != '\t' && character != '\r') {
                return false;
            }
        }
        return true;
    }

    private Target open(JsonNode first) {
        String name = Identifiers.fold(Json.requireText(first, "target"));
        Json.textMap(first, "properties").keySet().forEach(defaults::requireValidName);
        Matching matching =
                switch (first.hasNonNull("matching") ? first.path("matching").asText() : "sql") {
                    case "sql" -> Matching.SQL;
                    case "json" -> Matching.JSON;
                    default ->
                        throw new ApiException(
                                ApiException.BAD_REQUEST, "The field 'matching' must be 'sql' or 'json'.");
                };
        Source source = engine.insertTarget(name);
        return new Target(new RowParser(source, matching), new RowEncoder(source.layout()), engine.writer(source));
    }
}
