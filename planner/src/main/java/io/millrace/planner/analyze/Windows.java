package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_WINDOW;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.plan.Within;
import io.millrace.sql.Limit;
import io.millrace.sql.ast.Interval;
import io.millrace.sql.ast.Relation;
import io.millrace.sql.ast.Window;
import io.millrace.sql.error.SqlException;
import java.util.concurrent.TimeUnit;

/** Checks WINDOW and WITHIN clauses and fills in their defaults. */
final class Windows {
    /** Without a GRACE PERIOD, a window stays open until this long after its start. */
    private static final long DEFAULT_SPAN_MILLIS = TimeUnit.DAYS.toMillis(1);
    /** Leaves room to add several lengths to a timestamp. */
    private static final long MAX_MILLIS = Long.MAX_VALUE / 16;

    private Windows() {}

    static WindowSpec resolve(Window window, boolean emitFinal) {
        long size = positive(window.size(), window.kind() == Window.Kind.SESSION ? "gap" : "SIZE");
        long advance = window.advance() == null ? size : advance(window.advance(), size);
        long defaultGrace = emitFinal ? 0 : Math.max(DEFAULT_SPAN_MILLIS - size, 0);
        long grace = window.grace() == null ? defaultGrace : millis(window.grace());
        long retention = size + grace;
        if (window.retention() != null) {
            retention = millis(window.retention());
            if (window.grace() == null) {
                grace = Math.min(grace, Math.max(retention - size, 0));
            }
            if (retention < size + grace) {
                throw SqlException.at(window.retention().span(), INVALID_WINDOW)
                        .because("RETENTION would discard windows that are still open")
                        .hint("It must be at least the window's length plus its grace period: %d ms.", size + grace);
            }
        }
        WindowSpec.Kind kind = switch (window.kind()) {
            case TUMBLING -> WindowSpec.Kind.TUMBLING;
            case HOPPING -> WindowSpec.Kind.HOPPING;
            case SESSION -> WindowSpec.Kind.SESSION;
        };
        return new WindowSpec(kind, size, advance, grace, retention, emitFinal, window.processingTime());
    }

    /** The rows of a table can be put in windows only by the windows that they come of. */
    static void checkInput(Window window, PlanNode input) {
        if (!input.traits().table()) {
            return;
        }
        if (Lineage.windowStart(input).isEmpty()) {
            throw SqlException.at(window.span(), INVALID_WINDOW)
                    .because(
                            "WINDOW needs a stream or the result of another WINDOW, and this is a table without windows")
                    .hint("GROUP BY DATE_BIN(INTERVAL ..., time), or read CHANGES(table).");
        }
        if (window.kind() == Window.Kind.SESSION || window.processingTime()) {
            throw SqlException.at(window.span(), INVALID_WINDOW)
                    .because("windows can be rolled up only into TUMBLING or HOPPING windows of event time");
        }
    }

    /** Without a GRACE PERIOD, rows can be matched for about a day, but are not held back that long for padding. */
    static Within resolve(Relation.Within within, Join.Kind kind, Dialect dialect) {
        long before = millis(within.before());
        long after = millis(within.after());
        long grace = within.grace() == null ? 0 : millis(within.grace());
        long lateness = within.grace() == null ? Math.max(DEFAULT_SPAN_MILLIS - 2 * before, 0) : grace;
        // A row must outlast its own span even if the other bound is zero.
        long retention = Math.max(before + after, Math.max(before, after) + 1) + lateness;
        Within.Padding padding = dialect.padding(within.grace() != null);
        return kind == Join.Kind.RIGHT && dialect.measuresRightJoinFromRight()
                ? new Within(after, before, grace, retention, padding)
                : new Within(before, after, grace, retention, padding);
    }

    /** For a range in a join's condition, which is as a WITHIN with no GRACE PERIOD under standard semantics. */
    static Within between(long beforeMillis, long afterMillis) {
        return new Within(
                beforeMillis,
                afterMillis,
                0,
                beforeMillis + afterMillis + DEFAULT_SPAN_MILLIS,
                Within.Padding.AFTER_GRACE);
    }

    static KeyWindow ofKey(WindowSpec window) {
        return new KeyWindow(window.kind(), window.kind() == WindowSpec.Kind.SESSION ? 0 : window.sizeMillis());
    }

    private static long advance(Interval interval, long size) {
        long advance = positive(interval, "ADVANCE BY");
        if (advance > size) {
            throw SqlException.at(interval.span(), INVALID_WINDOW)
                    .because("ADVANCE BY cannot be longer than SIZE, or some rows would be in no window");
        }
        if ((size - 1) / advance >= Limit.WINDOW_HOPS.get()) {
            throw Limit.WINDOW_HOPS
                    .exceeded(interval.span(), "each row would be in more than %d windows")
                    .hint("Advance by more.");
        }
        return advance;
    }

    private static long positive(Interval interval, String what) {
        long millis = millis(interval);
        if (millis == 0) {
            throw SqlException.at(interval.span(), INVALID_WINDOW).because("a window's %s cannot be zero", what);
        }
        return millis;
    }

    private static long millis(Interval interval) {
        long millis = interval.toMillis();
        if (millis < 0 || millis > MAX_MILLIS) {
            throw SqlException.at(interval.span(), INVALID_WINDOW)
                    .because("a length of time must be between 0 and %d ms", MAX_MILLIS);
        }
        return millis;
    }
}
