package io.millrace.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.client.Failure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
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
        try (Terminal terminal = open()) {
            return heightOf(terminal);
        } catch (IOException e) {
            return USUAL_HEIGHT;
        }
    }

    /** Reads a line that is not echoed, even while the output goes to a file. Empty if there is no terminal. */
    public static Optional<String> askSecret(String prompt) {
        if (!isTerminal(SystemStream.Input) || !(isTerminal(SystemStream.Output) || showsErrors())) {
            return Optional.empty();
        }
        try (Terminal terminal = open()) {
            terminal.echo(false); // Until the terminal is closed, as it also is on Ctrl-C.
            terminal.writer().append(prompt).append(": ").flush();
            String line = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
            terminal.writer().append('\n').flush();
            return Optional.of(Objects.requireNonNullElse(line, ""));
        } catch (IOException e) {
            throw new Failure("Cannot use the terminal: " + e.getMessage(), e);
        }
    }

    private static Terminal open() throws IOException {
        return TerminalBuilder.builder()
                .system(true)
                .dumb(true)
                .graphemeCluster(false)
                .build();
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
