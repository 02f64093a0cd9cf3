package io.millrace.runtime.command;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Folds the records of the command topic into a state, and tells those who wait. It does no I/O. Thread-safe. */
final class Replay {
    private static final int MOST_STATUSES = 10_000;

    private final Map<String, Command.Status> statuses = new LinkedHashMap<>();
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);

    private final NavigableMap<Long, CompletableFuture<Void>> positionWaiters = new TreeMap<>();
    private final Map<String, CompletableFuture<OptionalLong>> verdictWaiters = new HashMap<>();
    private volatile ClusterState state = ClusterState.EMPTY;
    private volatile @Nullable SqlException halt;
    private long position;

    ClusterState state() {
        return state;
    }

    /** Why nothing more will be applied, if that is so. */
    @Nullable
    SqlException halt() {
        return halt;
    }

    /** Takes the next record, and returns whether it is accepted. Called by one thread, as is {@link #advanceTo}. */
    boolean accept(long offset, byte @Nullable [] value) {
        if (halt != null) {
            return false;
        }
        CommandRecord record;
        try {
            record = CommandRecord.decode(value == null ? new byte[0] : value);
        } catch (IOException e) {
            // Skipping it would give this node another catalog than the rest.
            halt(SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("the command at offset %d of the command topic %s", offset, e.getMessage())
                    .causedBy(e));
            return false;
        }
        if (record == null) {
            // No version takes it for a command, so all agree. Otherwise any stray producer could stop the cluster.
            LOG.warn("Ignoring the record at offset {} of the command topic, which Millrace did not write", offset);
            return false;
        }
        if (record.predecessor() > state.offset()) {
            halt(SqlException.of(ErrorCode.UNAVAILABLE)
                    .because(
                            "the command topic has lost the command at offset %d, on which the one at %d builds",
                            record.predecessor(), offset)
                    .hint("%s", CommandBackup.REMEDY));
            return false;
        }
        boolean accepted = record.predecessor() == state.offset();
        if (accepted) {
            try {
                state = state.apply(offset, record.command());
                remember(record.command().status());
            } catch (RuntimeException e) {
                LOG.error("A command could not be applied", e);
                halt(SqlException.of(ErrorCode.UNAVAILABLE)
                        .because("the command at offset %d could not be applied: %s", offset, e)
                        .hint("%s", CommandBackup.REMEDY));
                return false;
            }
        }
        CompletableFuture<OptionalLong> writer = forget(record.requestId());
        if (writer != null) {
            writer.complete(accepted ? OptionalLong.of(offset) : OptionalLong.empty());
        }
        return accepted;
    }

    private synchronized void remember(Command.@Nullable Status status) {
        if (status != null) {
            statuses.remove(status.id());
            statuses.put(status.id(), status);
            if (statuses.size() > MOST_STATUSES) {
                statuses.remove(statuses.keySet().iterator().next());
            }
        }
    }

    synchronized List<Command.Status> statuses() {
        return List.copyOf(statuses.values());
    }

    /** Every record before the position has been given to {@link #accept}. */
    void advanceTo(long newPosition) {
        List<CompletableFuture<Void>> reached;
        synchronized (this) {
            position = newPosition;
            Map<Long, CompletableFuture<Void>> due = positionWaiters.headMap(newPosition, true);
            reached = List.copyOf(due.values());
            due.clear();
        }
        reached.forEach(waiter -> waiter.complete(null));
    }

    void halt(SqlException reason) {
        List<CompletableFuture<?>> waiters = new ArrayList<>();
        synchronized (this) {
            halt = halt == null ? reason : halt;
            waiters.addAll(positionWaiters.values());
            waiters.addAll(verdictWaiters.values());
            positionWaiters.clear();
            verdictWaiters.clear();
        }
        waiters.forEach(waiter -> waiter.completeExceptionally(reason));
    }

    synchronized CompletableFuture<Void> reach(long wanted) {
        if (halt != null) {
            return CompletableFuture.failedFuture(halt);
        }
        return wanted <= position
                ? CompletableFuture.completedFuture(null)
                : positionWaiters
                        .computeIfAbsent(wanted, key -> new CompletableFuture<>())
                        .copy();
    }

    /** The fate of the first record with this id: its offset if it is accepted. Ask before writing it. */
    synchronized CompletableFuture<OptionalLong> verdict(String requestId) {
        return halt != null
                ? CompletableFuture.failedFuture(halt)
                : verdictWaiters.computeIfAbsent(requestId, key -> new CompletableFuture<>());
    }

    synchronized @Nullable CompletableFuture<OptionalLong> forget(String requestId) {
        return verdictWaiters.remove(requestId);
    }
}
