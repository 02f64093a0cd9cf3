package io.millrace.runtime.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.planner.json.PlanJson;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A command as the topic stores it.
 *
 * @param requestId lets the writer recognise its own record
 * @param predecessor the offset of the last accepted command when this one was validated. Every reader accepts this
 *     one only if that is still so, which is why a second copy rejects itself
 */
record CommandRecord(int version, String requestId, long predecessor, Command command) {
    static final int VERSION = 1;

    byte[] encode() {
        return PlanJson.write(this);
    }

    /** Encodes it, and refuses it unless its readers could apply it. Once written, it would stop every node. */
    byte[] rehearse(ClusterState state) {
        try {
            byte[] json = encode();
            state.apply(
                    predecessor + 1, PlanJson.read(json, CommandRecord.class).command());
            return json;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw SqlException.of(ErrorCode.NOT_SUPPORTED)
                    .because("the statement's plan could not be read back from the command topic: %s", e)
                    .causedBy(e);
        }
    }

    /**
     * Null if it is no command of any version.
     *
     * @throws IOException with a message that completes "the command ..." and says what is needed
     */
    static @Nullable CommandRecord decode(byte[] json) throws IOException {
        JsonNode envelope = envelope(json);
        int version = envelope.path("version").intValue();
        if (version < 1 || !envelope.path("requestId").isTextual()) {
            return null;
        }
        if (version > VERSION) {
            throw new IOException("has format version " + version + ", but this Millrace reads only up to " + VERSION
                    + "; upgrade this node");
        }
        try {
            return PlanJson.read(json, CommandRecord.class);
        } catch (IOException e) {
            throw new IOException(
                    "holds something that this Millrace does not know; upgrade this node to the version that wrote it",
                    e);
        }
    }

    /** Every version is a JSON object with a version and a request id. */
    private static JsonNode envelope(byte[] json) {
        try {
            return Objects.requireNonNullElse(PlanJson.read(json, JsonNode.class), MissingNode.getInstance());
        } catch (IOException notJson) {
            return MissingNode.getInstance();
        }
    }
}
