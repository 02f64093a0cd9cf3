package io.millrace.cli;

import io.millrace.cli.console.Printable;
import io.millrace.cli.load.Loader;
import io.millrace.cli.shell.Screen;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shows how far a long load has come, and on Ctrl-C which rows went in. */
final class LoadProgress implements AutoCloseable {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final boolean terminal = Screen.showsErrors();
    private final long startedNanos = System.nanoTime();
    private final PrintWriter err;
    private @Nullable Thread onInterrupt;
    private int shownChars;

    LoadProgress(PrintWriter err) {
        this.err = err;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Showing cannot fail.
    void watch(Loader loader) {
        long periodMillis = terminal ? 500 : 10_000;
        timer.scheduleWithFixedDelay(() -> show(loader), 2 * periodMillis, periodMillis, TimeUnit.MILLISECONDS);
        onInterrupt = new Thread(() -> say(loader.halt()));
        Runtime.getRuntime().addShutdownHook(onInterrupt);
    }

    private synchronized void show(Loader loader) {
        if (timer.isShutdown()) {
            return;
        }
        long loaded = loader.rowsLoaded();
        String text = String.format(
                Locale.ROOT,
                "%,d rows read, %,d loaded, %,.0f a second",
                loader.rowsRead(),
                loaded,
                loaded * 1e9 / (System.nanoTime() - startedNanos));
        erase();
        err.print(terminal ? text : text + System.lineSeparator());
        err.flush();
        shownChars = terminal ? text.length() : 0;
    }

    synchronized void say(String remark) {
        erase();
        err.println(Printable.line(remark));
        err.flush();
    }

    private void erase() {
        if (shownChars > 0) {
            err.print("\r" + " ".repeat(shownChars) + "\r");
            err.flush();
            shownChars = 0;
        }
    }

    @Override
    public synchronized void close() {
        timer.shutdownNow();
        erase();
        try {
            if (onInterrupt != null) {
                Runtime.getRuntime().removeShutdownHook(onInterrupt);
            }
        } catch (IllegalStateException ending) {
            return; // The hook is running, and has the last word.
        }
    }
}
