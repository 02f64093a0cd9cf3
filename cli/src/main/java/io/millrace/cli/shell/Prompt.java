package io.millrace.cli.shell;

import io.millrace.cli.display.Display;
import io.millrace.cli.display.OutputFormat;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Attributes;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** The interactive shell: line editing, history, and a Ctrl-C that stops the statement rather than the process. */
public final class Prompt {
    private final Thread thread = Thread.currentThread();
    private final Display display;
    private final Shell shell;
    private final LineReader reader;
    private boolean statementRunning;

    private Prompt(Client client, OutputFormat format, Terminal terminal) {
        display = new Display(format, terminal.writer(), terminal.writer(), Screen::width);
        shell = new Shell(client, display);
        reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("millrace")
                .parser(new UntilSemicolon())
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "       -> ")
                // In SQL, ! and \ are ordinary characters, and a pasted tab is white space.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, true)
                .option(LineReader.Option.HISTORY_IGNORE_SPACE, false)
                .variable(LineReader.DISABLE_COMPLETION, true)
                .build();
        keepHistory();
    }

    /** Returns when the user leaves. */
    public static void run(Client client, OutputFormat format, String greeting) {
        try (Terminal terminal =
                TerminalBuilder.builder().system(true).graphemeCluster(false).build()) {
            Attributes attributes = terminal.getAttributes();
            attributes.setLocalFlag(Attributes.LocalFlag.ECHOCTL, false); // An echoed ^C would land inside a row.
            terminal.setAttributes(attributes);
            Prompt prompt = new Prompt(client, format, terminal);
            terminal.handle(Terminal.Signal.INT, signal -> prompt.interruptStatement());
            prompt.display.remark(greeting);
            prompt.converse();
        } catch (IOException e) {
            throw new Failure("Cannot use the terminal: " + e.getMessage(), e);
        }
    }

    /** Statements can hold secrets, so only the owner may read the file. */
    private void keepHistory() {
        String home = Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
        Path file = Path.of(home, ".millrace_history");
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

    private void converse() {
        while (true) {
            try {
                if (runInterruptibly(reader.readLine("millrace> ")) == Shell.Outcome.EXIT) {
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

    /** Makes Enter start a new line while a statement is unfinished. */
    private static final class UntilSemicolon extends DefaultParser {
        UntilSemicolon() {
            setEscapeChars(null);
        }

        @Override
        public ParsedLine parse(String line, int cursor, ParseContext context) {
            if (context == ParseContext.ACCEPT_LINE && !Shell.isComplete(line)) {
                throw new EOFError(-1, -1, "The statement is unfinished");
            }
            return super.parse(line, cursor, context);
        }
    }
}
