package io.millrace.cli.shell;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/** What this process's standard streams are attached to. The JDK cannot tell for each one alone. */
public final class Screen {
    private static final int USUAL_WIDTH = 80;
    private static final int USUAL_HEIGHT = 24;

    private Screen() {}

    public static boolean isInteractive() {
        return isTerminal(SystemStream.Input) && isTerminal(SystemStream.Output);
    }

    public static boolean showsErrors() {
        return isTerminal(SystemStream.Error);
    }

    /** The width of standard output, or 0 if it is not a terminal. */
    public static int width() {
        if (!isTerminal(SystemStream.Output)) {
            return 0;
        }
        int width = provider().systemStreamWidth(SystemStream.Output);
        return width > 0 ? width : USUAL_WIDTH;
    }

    /** The height of the terminal, for a process that has no prompt on it. */
    public static int height() {
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .dumb(true)
                .graphemeCluster(false)
                .build()) {
            return heightOf(terminal);
        } catch (IOException e) {
            return USUAL_HEIGHT;
        }
    }

    static int heightOf(Terminal terminal) {
        return terminal.getRows() > 0 ? terminal.getRows() : USUAL_HEIGHT;
    }

    private static boolean isTerminal(SystemStream stream) {
        try {
            return provider().isSystemStream(stream);
        } catch (UncheckedIOException | LinkageError noNativeLibrary) {
            return false;
        }
    }

    private static TerminalProvider provider() {
        try {
            return TerminalProvider.load("jni");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
