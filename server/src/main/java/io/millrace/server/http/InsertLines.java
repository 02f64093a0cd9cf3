package io.millrace.server.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.TopicWriter;
import io.millrace.runtime.engine.WriteBatch;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.server.access.Audit;
import io.millrace.server.access.Caller;
import io.millrace.server.access.Privilege;
import io.millrace.server.row.JsonText;
import io.millrace.server.row.Matching;
import io.millrace.server.row.RowParser;
import io.millrace.sql.Identifiers;
import io.millrace.sql.Limit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts the body of an insert stream into lines and writes their rows, in order. Blocks; one thread at a time. */
final class InsertLines {

    private final Caller caller;
    private final Engine engine;
    private final Settings defaults;
    /** The start of a line whose end has not come. */
    private ByteWriter partial = new ByteWriter();

    private @Nullable String name;
    private Matching matching = Matching.SQL;
    /** What came along with the first line. */
    private byte[] unused = new byte[0];

    private @Nullable Target target;
    private boolean acksEach = true;

    private record Target(RowParser parser, RowEncoder encoder, TopicWriter writer) {}

    InsertLines(Caller caller, Engine engine, Settings defaults) {
        this.caller = caller;
        this.engine = engine;
        this.defaults = defaults;
    }

    /** Whether the first line has been accepted. */
    boolean hasTarget() {
        return target != null;
    }

    /** The stream or table that the first line names; null until that has come. */
    @Nullable
    String name() {
        return name;
    }

    /** The bytes that it keeps for later. */
    int heldBytes() {
        return partial.length();
    }

    /** Gives back what followed the first line, to be offered again. */
    byte[] takeUnused() {
        byte[] rest = unused;
        unused = new byte[0];
        return rest;
    }

    /** Whether the client wants each row acknowledged, and not just the latest. */
    boolean acksEach() {
        return acksEach;
    }

    /**
     * Takes the next bytes and writes the rows that they complete. It stops at a line that is refused, even the first.
     * The call that completes the first line goes no further, so none blocks before the target's name is known.
     */
    WriteBatch accept(byte[] bytes, boolean last) {
        WriteBatch rows = new WriteBatch();
        long nowMillis = System.currentTimeMillis();
        try {
            caller.require(Privilege.WRITE); // A stream can outlast its user or token.
            boolean named = name != null;
            if (name != null && target == null) {
                target = open(name);
            }
            int start = 0;
            for (int end = endOfLine(bytes, 0);
                    end < bytes.length && !rows.hasFailed();
                    end = endOfLine(bytes, start)) {
                endLine(bytes, start, end - start, rows, nowMillis);
                start = end + 1;
                if (!named && name != null) {
                    unused = Arrays.copyOfRange(bytes, start, bytes.length);
                    return rows;
                }
            }
            if (!rows.hasFailed() && last) {
                endLine(bytes, start, bytes.length - start, rows, nowMillis);
                if (name == null) {
                    throw new ApiException(
                            ApiException.BAD_REQUEST, "The request needs a first line that names a target.");
                }
            } else if (!rows.hasFailed()) {
                requireRoom(bytes.length - start);
                partial.write(bytes, start, bytes.length - start);
            }
        } catch (RuntimeException | LinkageError e) {
            rows.refuseNext(e);
        }
        return rows;
    }

    private static int endOfLine(byte[] bytes, int from) {
        int at = from;
        while (at < bytes.length && bytes[at] != '\n') {
            at++;
        }
        return at;
    }

    private void requireRoom(int more) {
        if (partial.length() + more > Limit.REQUEST_BYTES.get()) {
            throw new ApiException(
                    ApiException.TOO_LARGE, Limit.REQUEST_BYTES.refusal("The line has more than %d bytes") + ".");
        }
    }

    private void endLine(byte[] bytes, int offset, int length, WriteBatch rows, long nowMillis) {
        requireRoom(length);
        if (partial.length() == 0) {
            take(bytes, offset, length, rows, nowMillis);
        } else {
            ByteWriter line = partial.write(bytes, offset, length);
            partial = new ByteWriter();
            take(line.array(), 0, line.length(), rows, nowMillis);
        }
    }

    private void take(byte[] text, int offset, int length, WriteBatch rows, long nowMillis) {
        if (isBlank(text, offset, offset + length)) {
            return;
        }
        if (target == null) {
            readFirst(Json.parseObject(Arrays.copyOfRange(text, offset, offset + length), "The first line"));
            return;
        }
        try {
            target.writer()
                    .write(target.encoder().encode(target.parser().parse(text, offset, length), nowMillis), rows);
        } catch (JsonProcessingException e) {
            throw new ApiException(ApiException.BAD_REQUEST, "The row is not valid JSON: " + JsonText.explain(e));
        }
    }

    private static boolean isBlank(byte[] text, int from, int to) {
        for (int at = from; at < to; at++) {
            if (text[at] != ' ' && text[at] != '\t' && text[at] != '\r') {
                return false;
            }
        }
        return true;
    }

    /** Whether the field has the other value, and not the usual one. */
    private static boolean chooses(JsonNode first, String field, String usual, String other) {
        String value = first.hasNonNull(field) ? first.path(field).asText() : usual;
        if (!value.equals(usual) && !value.equals(other)) {
            throw new ApiException(
                    ApiException.BAD_REQUEST, "The field '%s' must be '%s' or '%s'.".formatted(field, usual, other));
        }
        return value.equals(other);
    }

    private void readFirst(JsonNode first) {
        String given = Identifiers.fold(Json.requireText(first, "target"));
        Json.textMap(first, "properties").keySet().forEach(defaults::requireValidName);
        matching = chooses(first, "matching", "sql", "json") ? Matching.JSON : Matching.SQL;
        acksEach = !chooses(first, "acks", "each", "latest");
        name = given;
    }

    private Target open(String given) {
        Source source = engine.insertTarget(given);
        Audit.note(caller, Privilege.WRITE, "began to insert into " + source.name());
        return new Target(new RowParser(source, matching), new RowEncoder(source.layout()), engine.writer(source));
    }
}
