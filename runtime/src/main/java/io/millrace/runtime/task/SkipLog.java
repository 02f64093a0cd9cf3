package io.millrace.runtime.task;

import io.millrace.planner.plan.Strictness;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.wire.Header;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accounts for the records that a task leaves out. As the plan says, it stops the task, makes a dead letter, or logs
 * each with its origin until so many come that the log would drown.
 */
final class SkipLog implements TaskContext.Skips {
    private static final Logger LOG = LoggerFactory.getLogger("io.millrace.skipped");
    /** Every later checkpoint repeats it. */
    private static final int SAMPLE_CHARS = 400;

    private static final int LINES_PER_MINUTE = 1_000;
    private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final String query;
    private final Origin origin;
    private final Strictness strictness;
    private final DeadLetters letters;
    private final Map<SkipReason, Long> skipped = new EnumMap<>(SkipReason.class);
    private final Map<SkipReason, Long> diverted = new EnumMap<>(SkipReason.class);
    private long filtered;
    private @Nullable String sample;
    private long minuteStartNanos = System.nanoTime();
    private int lines;
    private ProcessingLog log = ProcessingLog.OFF;

    SkipLog(String query, Origin origin, Strictness strictness, Checkpoint.Counts soFar) {
        this.query = query;
        this.origin = origin;
        this.strictness = strictness;
        this.letters = new DeadLetters(query);
        skipped.putAll(soFar.skipped());
        diverted.putAll(soFar.deadLetters());
        filtered = soFar.filtered();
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

    @Override
    public void filtered() {
        filtered++;
    }

    @Override
    public boolean divertsFailedRow(Supplier<String> detail) {
        return diverts(SkipReason.FAILED_EXPRESSION, detail);
    }

    private boolean diverts(SkipReason reason, Supplier<String> detail) {
        Strictness.Policy policy = strictness.of(origin.partition.topic());
        boolean diverts = policy.to(reason.fault()) == Strictness.Reaction.DEAD_LETTER
                && letters.add(origin, policy, reason, detail);
        if (diverts) {
            sample(reason, detail);
            diverted.merge(reason, 1L, Long::sum);
        }
        return diverts;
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
        if (strictness.of(origin.partition.topic()).to(reason.fault()) == Strictness.Reaction.STOP) {
            throw new TaskFailure("the query is set to stop at %s, found at topic %s, partition %d, offset %d: %s"
                    .formatted(
                            reason,
                            origin.partition.topic(),
                            origin.partition.partition(),
                            origin.offset,
                            detail.get()));
        }
        // Only the step that evaluates an expression can hold its row back.
        if (reason != SkipReason.FAILED_EXPRESSION && diverts(reason, detail)) {
            return;
        }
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
        sample(reason, detail);
        skipped.merge(reason, reason == SkipReason.FAILED_EXPRESSION ? 1 : origin.records, Long::sum);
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

    private void sample(SkipReason reason, Supplier<String> detail) {
        if (sample == null) {
            String text = "%s at topic %s, partition %d, offset %d: %s"
                    .formatted(
                            reason,
                            origin.partition.topic(),
                            origin.partition.partition(),
                            origin.offset,
                            detail.get());
            sample = text.substring(0, Math.min(text.length(), SAMPLE_CHARS));
        }
    }

    /** The first record that was left out since this was last asked. */
    @Nullable
    String takeSample() {
        String taken = sample;
        sample = null;
        return taken;
    }

    DeadLetters letters() {
        return letters;
    }

    Checkpoint.Counts counts(long recordsIn, long recordsOut, long tableChanges) {
        return new Checkpoint.Counts(
                recordsIn, recordsOut, tableChanges, filtered, Map.copyOf(skipped), Map.copyOf(diverted));
    }
}
