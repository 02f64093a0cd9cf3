package io.millrace.server.access;

import com.fasterxml.jackson.databind.node.TextNode;
import io.vertx.core.net.SocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Logs sign-ins that fail. Any stranger can cause one, so a minute has room for only so many, and the rest are counted. */
final class FailedSignIns {
    private static final int MOST_PER_MINUTE = 60;
    private static final int MOST_NAME_CHARS = 128;

    private final Consumer<String> log;
    private long failures;

    FailedSignIns(Consumer<String> log) {
        this.log = log;
    }

    /** The name is whatever the client sent. It is quoted as in JSON, so that it can pass for nothing else. */
    void ofUser(String name, @Nullable SocketAddress from) {
        String shown = name.length() > MOST_NAME_CHARS ? name.substring(0, MOST_NAME_CHARS) + "..." : name;
        of("the name " + TextNode.valueOf(shown), from);
    }

    /** @param credential what was shown, in words that are not the client's */
    synchronized void of(String credential, @Nullable SocketAddress from) {
        if (hasRoom()) {
            log.accept("a sign-in from " + (from == null ? "an unknown address" : from.hostAddress()) + " failed with "
                    + credential);
        }
        failures++;
    }

    /** Whether the next failure will be logged. */
    synchronized boolean hasRoom() {
        return failures < MOST_PER_MINUTE;
    }

    synchronized void endMinute() {
        if (failures > MOST_PER_MINUTE) {
            log.accept((failures - MOST_PER_MINUTE) + " more sign-ins failed in the last minute");
        }
        failures = 0;
    }
}
