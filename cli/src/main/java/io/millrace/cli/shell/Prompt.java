package io.millrace.cli.shell;

import io.millrace.cli.display.Display;
import io.millrace.cli.display.OutputFormat;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Attributes;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** The interactive shell: line editing, history, and a Ctrl-C that stops the statement rather than the process. */
public final class Prompt {
    private static final int HISTORY_ENTRIES = 10_000;
    private static final int LONGEST_HIGHLIGHTED = 20_000;

    private final Thread thread = Thread.currentThread();
    private final Display display;
    private final Shell shell;
    private final LineReader reader;
    private boolean statementRunning;

    private Prompt(SqlSession session, OutputFormat format, Terminal terminal) {
        boolean capable = !terminal.getType().startsWith(Terminal.TYPE_DUMB);
        boolean colours =
                capable && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
        display = new Display(format, terminal.writer(), terminal.writer(), Screen::width);
        if (capable) {
            display.allowRedrawing(() -> Screen.heightOf(terminal));
        }
        if (colours) {
            display.colourErrors();
        }
        shell = new Shell(session, display, this::history);
        Editing editing = new Editing(colours);
        reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("millrace")
                .parser(editing)
                .highlighter(editing)
                .completer((editor, line, offers) ->
                        offers.addAll(Completion.at(shell.names(), line.line(), line.cursor())))
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "       -> ")
                .variable(LineReader.HISTORY_SIZE, HISTORY_ENTRIES)
                .variable(LineReader.FEATURES_MAX_BUFFER_SIZE, LONGEST_HIGHLIGHTED)
                // In SQL, ! and \ are ordinary characters, and a tab that starts a line is white space.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, true)
                .option(LineReader.Option.HISTORY_IGNORE_SPACE, false)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .option(LineReader.Option.CASE_INSENSITIVE_SEARCH, true)
                .build();
        keepHistory();
    }

    /**
     * Returns when the user leaves.
     *
     * @param opening sets the display up, and greets
     */
    public static void run(SqlSession session, OutputFormat format, Consumer<Display> opening) {
        try (Terminal terminal =
                TerminalBuilder.builder().system(true).graphemeCluster(false).build()) {
            Attributes attributes = terminal.getAttributes();
            attributes.setLocalFlag(Attributes.LocalFlag.ECHOCTL, false); // An echoed ^C would land inside a row.
            terminal.setAttributes(attributes);
            Prompt prompt = new Prompt(session, format, terminal);
            terminal.handle(Terminal.Signal.INT, signal -> prompt.interruptStatement());
            opening.accept(prompt.display);
            prompt.converse();
        } catch (IOException e) {
            throw new Failure("Cannot use the terminal: " + e.getMessage(), e);
        }
    }

    static String home() {
        return Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    }

    /** Statements can hold secrets, so only the owner may read the file. */
    private void keepHistory() {
        Path file = Path.of(home(), ".millrace_history");
        try {
            if (Files.notExists(file)
                    && FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            reader.setVariable(LineReader.HISTORY_FILE, file);
        } catch (IOException e) {
            display.error("History will not be saved, since " + file + " cannot be written.");
        }
    }

    private List<String> history() {
        List<String> entries = new ArrayList<>();
        reader.getHistory()
                .forEach(entry -> entries.add(String.format(
                        Locale.ROOT, "%5d  %s", entry.index() + 1, entry.line().replace("\n", "\n       "))));
        return entries;
    }

    private void converse() {
        while (true) {
            try {
                if (runInterruptibly(reader.readLine(Shell.PROMPT)) == Shell.Outcome.EXIT) {
                    return;
                }
            } catch (UserInterruptException e) {
                if (e.getPartialLine().isBlank()) {
                    display.remark("To leave, type exit or press Ctrl-D.");
                }
            } catch (EndOfFileException e) {
                return;
            }
        }
    }

    private Shell.Outcome runInterruptibly(String text) {
        setStatementRunning(true);
        try {
            return shell.runText(text);
        } catch (InterruptedException e) {
            display.remark("Stopped.");
            return Shell.Outcome.FAILED;
        } finally {
            setStatementRunning(false);
        }
    }

    private synchronized void setStatementRunning(boolean running) {
        statementRunning = running;
        Thread.interrupted(); // A Ctrl-C that came too late for its statement must not hit the next.
    }

    private synchronized void interruptStatement() {
        if (statementRunning) {
            thread.interrupt();
        }
    }
}
