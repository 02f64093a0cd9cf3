package io.millrace.runtime.read;

import io.millrace.planner.settings.Setting;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.concurrent.atomic.AtomicLong;

/** What one pull query holds, against its own limit and that of all on the node. Used by one thread at a time. */
final class MemoryAllowance {
    /** The memory of all of a node's pull queries. Thread-safe. */
    record Shared(long limitBytes, AtomicLong heldBytes) {}

    private final long limitBytes;
    private final Shared shared;
    private volatile long heldBytes;

    MemoryAllowance(long limitBytes, Shared shared) {
        this.limitBytes = limitBytes;
        this.shared = shared;
    }

    /** Any thread may ask. */
    long heldBytes() {
        return heldBytes;
    }

    /** Says how much it holds now, and throws if it has grown too much. It must end with 0. */
    void hold(long bytes) {
        long growth = bytes - heldBytes;
        heldBytes = bytes;
        long total = growth == 0 ? 0 : shared.heldBytes().addAndGet(growth);
        if (bytes > Math.min(limitBytes, shared.limitBytes())) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because(
                            "the query needs more than its %d bytes of memory",
                            Math.min(limitBytes, shared.limitBytes()))
                    .hint(
                            "Filter first, add a LIMIT, keep the result with CREATE TABLE ... AS SELECT, or raise %s.",
                            limitBytes < shared.limitBytes()
                                    ? Setting.PULL_MEMORY_BYTES.key()
                                    : "the server's --memory");
        }
        // A small query gets by, or one large one would fail all the others.
        if (growth > 0 && total > shared.limitBytes() && bytes > shared.limitBytes() / 256) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because(
                            "the pull queries on this node together need more than %d bytes of memory",
                            shared.limitBytes())
                    .hint("Try again when fewer are running.");
        }
    }
}
