package io.millrace.cli.shell;

import io.millrace.cli.display.Display;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Feed;
import io.millrace.client.QueryResult;
import io.millrace.server.boot.FileProblem;
import io.millrace.sql.Lexeme;
import io.millrace.sql.Limit;
import io.millrace.sql.Secrets;
import io.millrace.sql.SqlSplitter;
import io.millrace.sql.SqlSplitter.Piece;
import io.millrace.sql.error.SqlException;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One user's session: runs statements in order, shows their results, and stops at the first error. */
public final class Shell {
    static final String PROMPT = "millrace> ";

    private static final Pattern FIRST_WORD = Pattern.compile("\\w+|\\(");
    private static final String WATCH = "WATCH";

    private final SqlSession session;
    private final Display display;
    private final Names names;
    private final Commands commands;

    /** How a run ended. An error has been shown by then. */
    public enum Outcome {
        DONE,
        FAILED,
        /** The user asked to leave. */
        EXIT
    }

    public Shell(SqlSession session, Display display) {
        this(session, display, List::of);
    }

    Shell(SqlSession session, Display display, Supplier<List<String>> history) {
        this.session = session;
        this.display = display;
        this.names = new Names(session);
        this.commands = new Commands(this, session, display, names, history);
    }

    Names names() {
        return names;
    }

    public Outcome runText(String sql) throws InterruptedException {
        return run(new Script("", sql, 0));
    }

    public Outcome runFile(String path) throws InterruptedException {
        try (InputStream input = new FileInputStream(path)) {
            return runStream(path, input);
        } catch (IOException e) {
            throw new Failure("Cannot read " + e.getMessage(), e);
        }
    }

    /** Runs each statement as soon as its last line has arrived, so a pipe can hold a conversation. */
    public Outcome runStream(String name, InputStream input) throws InterruptedException {
        Reader text = new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8.newDecoder()));
        int linesBefore = 0;
        try {
            for (String lines = readStatements(text); !lines.isEmpty(); lines = readStatements(text)) {
                Outcome outcome = run(new Script(name, lines, linesBefore));
                if (outcome != Outcome.DONE) {
                    return outcome;
                }
                linesBefore += (int) lines.lines().count();
            }
            return Outcome.DONE;
        } catch (IOException e) {
            throw new Failure(
                    "Cannot read " + name + " from line " + (linesBefore + 1) + " on: " + FileProblem.describe(e), e);
        }
    }

    /** Reads whole lines until they end between statements, or the input ends. */
    private static String readStatements(Reader input) throws IOException {
        StringBuilder text = new StringBuilder();
        boolean mayEnd = true; // The first line may be a command.
        int checkedLength = 0;
        for (int c = input.read(); c >= 0; c = input.read()) {
            text.append((char) c);
            mayEnd |= c == ';';
            if (text.length() > Limit.SCRIPT_CHARACTERS.most()) {
                throw new IOException(
                        "a line or statement is longer than " + Limit.SCRIPT_CHARACTERS.most() + " characters");
            }
            // Each check reads all the text again, which a long comment full of semicolons would make quadratic.
            if (c == '\n' && mayEnd && (text.length() >= 2 * checkedLength || !input.ready())) {
                if (Input.of(text.toString()).isComplete()) {
                    break;
                }
                mayEnd = false;
                checkedLength = text.length();
            }
        }
        return text.toString();
    }

    private Outcome run(Script script) throws InterruptedException {
        Input input = Input.of(script.text());
        for (int i = 0; i < input.pieces().size(); i++) {
            Piece piece = input.pieces().get(i);
            boolean lacksSemicolon =
                    i == input.pieces().size() - 1 && input.ending() == SqlSplitter.Ending.IN_STATEMENT;
            try {
                Optional<Input.Command> command = Input.command(piece.text());
                if (command.isEmpty()) {
                    runTimed(lacksSemicolon ? piece.text() + ";" : piece.text());
                    continue;
                }
                Outcome outcome = commands.run(command.get());
                if (outcome != Outcome.DONE) {
                    return outcome;
                }
            } catch (Failure e) {
                return failed(script.explain(piece.span(), e, ""));
            } catch (SqlException e) {
                return failed(script.explain(piece.span(), e));
            } finally {
                names.forget();
            }
        }
        return Outcome.DONE;
    }

    private Outcome failed(String explanation) {
        display.error(explanation);
        return Outcome.FAILED;
    }

    private void runTimed(String sql) throws InterruptedException {
        display.transcribe(PROMPT + Secrets.maskStatement(sql));
        long startNanos = System.nanoTime();
        runStatement(sql);
        if (commands.isTiming()) {
            display.remark(String.format(Locale.ROOT, "Time: %.1f ms", (System.nanoTime() - startNanos) / 1e6));
        }
    }

    /** Goes by the first word, and leaves parsing to the server wherever it can: that may know newer syntax. */
    private void runStatement(String sql) throws InterruptedException {
        Client client = session.client();
        Matcher word = FIRST_WORD.matcher(sql);
        switch (word.lookingAt() ? word.group().toUpperCase(Locale.ROOT) : "") {
            case "SELECT", "WITH", "(" -> {
                try (QueryResult result = client.query(sql, session.seeingEarlierWrites())) {
                    display.query(result, () -> explainSilence(sql));
                }
            }
            case WATCH -> {
                // Blanked and not cut, so that an error keeps its place.
                String query = " ".repeat(WATCH.length()) + sql.substring(WATCH.length());
                String push = wordsOf(sql).contains("EMIT") ? query : query.replaceFirst(";\\z", " EMIT CHANGES;");
                try (QueryResult result = client.changes(push, session.current())) {
                    display.watch(result);
                }
            }
            case "PRINT" -> {
                try (Feed<String> lines = client.print(sql, session.current())) {
                    display.lines(
                            lines,
                            () -> display.hint("Waiting for records. Ctrl-C stops."
                                    + (wordsOf(sql).contains("BEGINNING")
                                            ? ""
                                            : " FROM BEGINNING shows the older ones too.")));
                }
            }
            default -> session.execute(sql).forEach(display::entity);
        }
    }

    private void explainSilence(String sql) {
        List<String> words = wordsOf(sql);
        if (!words.contains("EMIT")) {
            return;
        }
        // Unless it is set, streams are read from their end and tables from their beginning.
        boolean onlyTables = names.tables().stream().anyMatch(words::contains)
                && Stream.concat(names.streams().stream(), names.views().stream())
                        .noneMatch(words::contains);
        boolean fromLatest = names.setting("millrace.start.from")
                .filter(start -> !onlyTables)
                .or(() -> names.setting("auto.offset.reset"))
                .map("latest"::equalsIgnoreCase)
                .orElse(!onlyTables);
        display.hint(fromLatest ? """
                          No rows yet. The query started at the latest offset, so it sees only new ones.
                          For older rows, press Ctrl-C and first run SET 'auto.offset.reset'='earliest';""" : "Waiting for rows. Ctrl-C stops the query.");
    }

    private static List<String> wordsOf(String sql) {
        return Lexeme.allOf(sql).stream()
                .filter(Lexeme::isWord)
                .map(Lexeme::folded)
                .toList();
    }
}
