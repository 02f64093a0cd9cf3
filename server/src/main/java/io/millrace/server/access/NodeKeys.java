package io.millrace.server.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.millrace.runtime.registry.Journal;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * How nodes know each other with no shared setting. Each makes up a key when it starts, keeps it in memory, and
 * publishes its hash in a topic under its id: {@code {"version": 1, "sha256": HEX}}. Whoever may write there could as
 * well write commands, and reading there gives nothing away.
 */
final class NodeKeys {
    private static final int KEY_BYTES = 32;

    final String own = HexFormat.of().formatHex(PasswordVerifier.random(KEY_BYTES));
    private final Journal topic;

    NodeKeys(Journal topic, String nodeId) {
        this.topic = topic;
        topic.write(nodeId, entry(own));
    }

    /** Reads the topic. */
    boolean isPublished(String key) {
        return key.length() == own.length() && topic.read().containsValue(entry(key));
    }

    private static JsonNode entry(String key) {
        return JsonNodeFactory.instance.objectNode().put("version", 1).put("sha256", DigestUtils.sha256Hex(key));
    }
}
