package io.millrace.runtime.extension;

import io.millrace.planner.function.Functions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches a task's turns for a function that holds up its worker. It costs a call nothing: one thread looks at the
 * turns that are under way. A long turn is asked to end after its row. If it does not, and the worker is inside a
 * function, that is reported and interrupted, and the query fails on this node for as long as the call lasts.
 */
public final class Watch {
    public static final String TIMEOUT_SECONDS = "millrace.function.timeout.seconds";

    public static final long USUAL_TIMEOUT_SECONDS = 10;

    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
    private static final long LOOK_MILLIS = 250;
    private static final List<String> CALLERS =
            List.of(".CallNode", ".GuardedAggregator", ".ProcessorRunner", ".FunctionHandles");
    private static final Set<Watch> UNDER_WAY = ConcurrentHashMap.newKeySet();

    private static volatile long timeoutSeconds = USUAL_TIMEOUT_SECONDS;

    private final String query;
    private @Nullable Thread worker;
    private int looks;
    private volatile boolean hurried;
    private volatile @Nullable String stuck;

    private static final class Looker {
        static final Thread THREAD = new Thread(Looker::run, "millrace-function-watch");

        static {
            THREAD.setDaemon(true);
            THREAD.start();
        }

        private static void run() {
            while (true) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS));
                UNDER_WAY.forEach(Watch::look);
            }
        }
    }

    public Watch(String query) {
        this.query = query;
    }

    static void timeOutAfter(long seconds) {
        timeoutSeconds = seconds;
    }

    /** Says which call has not returned, if one has not. */
    public static Optional<String> problem() {
        return UNDER_WAY.stream()
                .flatMap(watch -> Stream.ofNullable(watch.stuck).map(reason -> "query " + watch.query + ": " + reason))
                .findFirst();
    }

    /** Starts a turn on this thread. Returns why there must be none, if so. */
    public synchronized @Nullable String begin() {
        if (!Functions.areExtended() || !Looker.THREAD.isAlive()) {
            return null;
        }
        for (Watch other : UNDER_WAY) {
            String reason = other.stuck;
            if (reason != null && other.query.equals(query)) {
                return reason;
            }
        }
        worker = Thread.currentThread();
        looks = 0;
        UNDER_WAY.add(this);
        return null;
    }

    public boolean isHurried() {
        return hurried;
    }

    /** Returns what was interrupted during the turn, if anything. */
    public synchronized @Nullable String end() {
        if (worker == null) {
            return null;
        }
        UNDER_WAY.remove(this);
        String reason = stuck;
        worker = null;
        hurried = false;
        stuck = null;
        if (reason != null) {
            Thread.interrupted();
        }
        return reason;
    }

    private synchronized void look() {
        if (worker == null) {
            return;
        }
        hurried = ++looks > 1;
        if (looks * LOOK_MILLIS > TimeUnit.SECONDS.toMillis(timeoutSeconds) && stuck == null) {
            StackTraceElement frame = calledFrame(worker.getStackTrace());
            if (frame != null) {
                stuck =
                        "%s.%s (%s:%d) has not returned for %d s. A function that waits should return a future; see also %s"
                                .formatted(
                                        frame.getClassName(),
                                        frame.getMethodName(),
                                        frame.getFileName(),
                                        frame.getLineNumber(),
                                        timeoutSeconds,
                                        TIMEOUT_SECONDS);
                LOG.error("Query {} holds up {}: {}", query, worker.getName(), stuck);
                worker.interrupt();
            }
        }
    }

    /** The user's method that the engine called last. */
    private static @Nullable StackTraceElement calledFrame(StackTraceElement[] stack) {
        StackTraceElement called = null;
        for (StackTraceElement frame : stack) {
            String name = frame.getClassName();
            boolean ours = name.startsWith("io.millrace.runtime.");
            if (ours && called != null && CALLERS.stream().anyMatch(name::endsWith)) {
                return called;
            } else if (frame.getModuleName() == null && !name.contains("$$Lambda")) {
                called = ours ? null : frame;
            }
        }
        return null;
    }
}
