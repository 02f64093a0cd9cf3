package io.millrace.server.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.millrace.runtime.registry.Journal;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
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
    private Collection<JsonNode> published = List.of();
    private long readNanos = System.nanoTime();

    NodeKeys(Journal topic, String nodeId) {
        this.topic = topic;
        topic.write(nodeId, entry(own));
    }

    /** Reads the topic, unless it has since the question was asked. So a queue of wrong keys costs one reading. */
    synchronized boolean isPublished(String key, long askedNanos) {
        if (key.length() != own.length()) {
            return false;
        }
        if (readNanos - askedNanos <= 0) {
            long beganNanos = System.nanoTime();
            published = topic.read().values();
            readNanos = beganNanos;
        }
        return published.contains(entry(key));
    }

    private static JsonNode entry(String key) {
        return JsonNodeFactory.instance.objectNode().put("version", 1).put("sha256", DigestUtils.sha256Hex(key));
    }
}
