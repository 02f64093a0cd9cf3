package io.millrace.runtime.registry;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The schemas that records cite, fetched in the background and shared by a node's tasks. A schema never changes. That
 * there is none is believed for a few seconds, and a failure is tried again after a growing pause.
 */
final class SchemaCache implements WriterSchemas {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaCache.class);
    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_PROBLEM_CHARACTERS = 1_000;
    private static final long FIRST_RETRY_MILLIS = 250;
    private static final long LAST_RETRY_MILLIS = 5_000;
    private static final long ABSENT_MILLIS = 5_000;
    private static final long NEVER = Long.MAX_VALUE;

    /** @param verdict what to throw while there is no schema */
    private record Entry(@Nullable SchemaText schema, RuntimeException verdict, int failures, long askAgainMillis) {}

    private static final Entry ASKED = new Entry(null, new Pending(null), 0, NEVER);

    private final Function<String, Optional<SchemaText>> registry;
    private final Executor executor;
    private final LongSupplier clock;
    /** In the order of use, since garbage cites any number of ids. */
    private final Map<String, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    SchemaCache(Function<String, Optional<SchemaText>> registry, Executor executor, LongSupplier steadyMillis) {
        this.registry = registry;
        this.executor = executor;
        this.clock = steadyMillis;
    }

    @Override
    public synchronized SchemaText get(String citation) {
        Entry entry = entries.get(citation);
        if (entry == null || clock.getAsLong() >= entry.askAgainMillis) {
            int failures = entry == null ? 0 : entry.failures;
            put(citation, entry == null || failures == 0 ? ASKED : new Entry(null, entry.verdict, failures, NEVER));
            executor.execute(() -> put(citation, fetch(citation, failures)));
        }
        return outcome(requireNonNull(entries.get(citation)));
    }

    private static SchemaText outcome(Entry entry) {
        if (entry.schema == null) {
            throw entry.verdict;
        }
        return entry.schema;
    }

    private Entry fetch(String citation, int failures) {
        try {
            SchemaText schema = registry.apply(citation).orElse(null);
            return schema != null
                    ? new Entry(schema, ASKED.verdict, 0, NEVER)
                    : absent("the registry has no schema " + citation);
        } catch (RuntimeException e) {
            if (e instanceof SqlException known && known.code() == ErrorCode.INVALID_SCHEMA) {
                return absent("its schema " + citation + " cannot be used: " + e.getMessage());
            }
            String cause = String.valueOf(e instanceof SqlException ? e.getMessage() : e);
            String problem = "waiting for schema " + citation + ": "
                    + cause.substring(0, Math.min(cause.length(), MAX_PROBLEM_CHARACTERS));
            if (failures == 0) {
                LOG.warn("A query is {}", problem);
            }
            long pause = Math.min(LAST_RETRY_MILLIS, FIRST_RETRY_MILLIS << Math.min(failures, 16));
            return new Entry(null, new Pending(problem), failures + 1, clock.getAsLong() + pause);
        }
    }

    private Entry absent(String reason) {
        return new Entry(null, new FormatException(reason), 0, clock.getAsLong() + ABSENT_MILLIS);
    }

    private synchronized void put(String citation, Entry entry) {
        entries.put(citation, entry);
        if (entries.size() > MAX_ENTRIES) {
            entries.remove(entries.keySet().iterator().next());
        }
    }
}
