package io.millrace.runtime.task;

import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.operator.Header;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.TaskContext;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a task's skipped records, and logs each with its origin until so many come that the log would drown. */
final class SkipLog implements TaskContext.Skips {
    private static final Logger LOG = LoggerFactory.getLogger("io.millrace.skipped");
    private static final int LINES_PER_MINUTE = 1_000;
    private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final String query;
    private final Origin origin;
    private final long[] counts = new long[SkipReason.values().length];
    private long minuteStartNanos = System.nanoTime();
    private int lines;
    private ProcessingLog log = ProcessingLog.OFF;

    SkipLog(String query, Origin origin, Map<SkipReason, Long> soFar) {
        this.query = query;
        this.origin = origin;
        soFar.forEach((reason, count) -> counts[reason.ordinal()] = count);
    }

    void reportTo(ProcessingLog log) {
        this.log = log;
    }

    @Override
    public void skipped(SkipReason reason, Supplier<String> detail) {
        report(reason, detail, null);
    }

    @Override
    public void unreadable(ProcessingLog.Payload payload, Supplier<String> detail) {
        report(SkipReason.UNREADABLE, detail, payload);
    }

    private boolean comesFromLog() {
        for (Header header : origin.headers) {
            if (header.name().equals(ProcessingLog.HEADER)) {
                return true;
            }
        }
        return false;
    }

    private void report(SkipReason reason, Supplier<String> detail, ProcessingLog.@Nullable Payload payload) {
        if (!comesFromLog()) {
            log.report(() -> new ProcessingLog.Entry(
                    query,
                    reason,
                    origin.partition.topic(),
                    origin.partition.partition(),
                    origin.offset,
                    detail.get(),
                    payload));
        }
        counts[reason.ordinal()] += reason == SkipReason.FAILED_EXPRESSION ? 1 : origin.records;
        if (System.nanoTime() - minuteStartNanos > MINUTE_NANOS) {
            minuteStartNanos = System.nanoTime();
            lines = 0;
        }
        if (lines < LINES_PER_MINUTE) {
            LOG.warn(
                    "{}: {} at topic {}, partition {}, offset {}: {}",
                    query,
                    reason,
                    origin.partition.topic(),
                    origin.partition.partition(),
                    origin.offset,
                    detail.get());
            if (++lines == LINES_PER_MINUTE) {
                LOG.warn("{}: for the rest of this minute, this task only counts the records it skips", query);
            }
        }
    }

    Map<SkipReason, Long> counts() {
        Map<SkipReason, Long> byReason = new EnumMap<>(SkipReason.class);
        for (SkipReason reason : SkipReason.values()) {
            if (counts[reason.ordinal()] > 0) {
                byReason.put(reason, counts[reason.ordinal()]);
            }
        }
        return byReason;
    }
}
