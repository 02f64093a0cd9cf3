package io.millrace.runtime.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.json.PlanJson;
import java.io.IOException;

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

    /** @throws IOException with a message that completes "the command ..." and says what is needed */
    static CommandRecord decode(byte[] json) throws IOException {
        int version = version(json);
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

    private static int version(byte[] json) throws IOException {
        String foreign = "was not written by Millrace";
        JsonNode version;
        try {
            version = PlanJson.read(json, JsonNode.class).path("version");
        } catch (IOException e) {
            throw new IOException(foreign, e);
        }
        if (!version.isInt() || version.intValue() < 1) {
            throw new IOException(foreign);
        }
        return version.intValue();
    }
}
