package io.millrace.cli.shell;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/** What this process's standard streams are attached to. The JDK cannot tell for each one alone. */
public final class Screen {
    private static final int USUAL_WIDTH = 80;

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
