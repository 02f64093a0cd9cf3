package io.millrace.cli.shell;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.display.Display;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Feed;
import io.millrace.client.QueryResult;
import io.millrace.client.Refusal;
import io.millrace.client.Session;
import io.millrace.server.boot.FileProblem;
import io.millrace.sql.Limit;
import io.millrace.sql.SqlParser;
import io.millrace.sql.SqlSplitter;
import io.millrace.sql.SqlSplitter.Piece;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One user's session: runs statements in order, shows their results, and stops at the first error. */
public final class Shell {
    private static final Pattern SHELL_COMMAND = Pattern.compile("(?i)(exit|quit|help)\\s*;?");
    private static final Pattern FIRST_WORD = Pattern.compile("\\w+|\\(");
    private static final String STREAMS_PREFIX = "ksql.streams.";
    private static final int MAX_SCRIPT_DEPTH = 16;
    private static final String HELP = """
            End each statement with a semicolon. It may span lines.

              SHOW STREAMS;  SHOW TABLES;  SHOW QUERIES;  SHOW TOPICS;  SHOW FUNCTIONS;
              DESCRIBE name;  DESCRIBE FUNCTION name;  EXPLAIN query_id;
              SELECT * FROM name;                     the rows there are now
              SELECT * FROM name EMIT CHANGES;        rows as they arrive, until Ctrl-C
              SET 'auto.offset.reset' = 'earliest';   later queries read streams from the start
              DEFINE name = 'text';                   then write ${name}
              RUN SCRIPT 'file.sql';

            Ctrl-C stops a query or drops what you typed. Ctrl-R searches the history.
            exit, quit or Ctrl-D leaves.""";

    private static final String PULL_WAIT_MILLIS = "30000";

    private final Client client;
    private final Display display;
    private final Map<String, String> properties = new TreeMap<>();
    private final Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private int scriptDepth;

    /** How a run ended. An error has been shown by then. */
    public enum Outcome {
        DONE,
        FAILED,
        /** The user asked to leave. */
        EXIT
    }

    public Shell(Client client, Display display) {
        this.client = client;
        this.display = display;
    }

    /** Whether the text can run as it is, or a statement still waits for more lines. */
    static boolean isComplete(String text) {
        SqlSplitter.Split split = SqlSplitter.split(text);
        List<Piece> pieces = split.statements();
        return split.isComplete()
                || SHELL_COMMAND.matcher(pieces.get(pieces.size() - 1).text()).matches();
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
            String reason = e instanceof CharacterCodingException ? "the text is not UTF-8" : FileProblem.describe(e);
            throw new Failure("Cannot read " + name + " from line " + (linesBefore + 1) + " on: " + reason, e);
        }
    }

    /** Reads whole lines until they end between statements, or the input ends. */
    private static String readStatements(Reader input) throws IOException {
        StringBuilder text = new StringBuilder();
        boolean mayEnd = false;
        for (int c = input.read(); c >= 0; c = input.read()) {
            text.append((char) c);
            mayEnd |= c == ';';
            if (text.length() > Limit.SCRIPT_CHARACTERS.most()) {
                throw new IOException(
                        "a line or statement is longer than " + Limit.SCRIPT_CHARACTERS.most() + " characters");
            }
            if (c == '\n' && mayEnd) {
                if (isComplete(text.toString())) {
                    break;
                }
                mayEnd = false;
            }
        }
        return text.toString();
    }

    private Outcome run(Script script) throws InterruptedException {
        SqlSplitter.Split split = SqlSplitter.split(script.text());
        for (int i = 0; i < split.statements().size(); i++) {
            Piece piece = split.statements().get(i);
            boolean lacksSemicolon =
                    i == split.statements().size() - 1 && split.ending() == SqlSplitter.Ending.IN_STATEMENT;
            try {
                Outcome outcome = runStatement(lacksSemicolon ? piece.text() + ";" : piece.text());
                if (outcome != Outcome.DONE) {
                    return outcome;
                }
            } catch (Refusal e) {
                return failed(script.explain(piece, e));
            } catch (SqlException e) {
                return failed(script.explain(piece, e));
            } catch (Failure e) {
                return failed(script.explain(piece, String.valueOf(e.getMessage())));
            }
        }
        return Outcome.DONE;
    }

    private Outcome failed(String explanation) {
        display.error(explanation);
        return Outcome.FAILED;
    }

    /** Goes by the first word, and leaves parsing to the server wherever it can: that may know newer syntax. */
    private Outcome runStatement(String sql) throws InterruptedException {
        Matcher command = SHELL_COMMAND.matcher(sql);
        if (command.matches()) {
            if (!command.group(1).equalsIgnoreCase("help")) {
                return Outcome.EXIT;
            }
            display.remark(HELP);
            return Outcome.DONE;
        }
        Session session = new Session(properties, variables);
        Matcher word = FIRST_WORD.matcher(sql);
        switch (word.lookingAt() ? word.group().toUpperCase(Locale.ROOT) : "") {
            case "SELECT", "WITH", "(" -> {
                try (QueryResult result = client.query(sql, seeingEarlierWrites())) {
                    display.query(result);
                }
            }
            case "PRINT" -> {
                try (Feed<String> lines = client.print(sql, session)) {
                    display.lines(lines);
                }
            }
            case "SET", "UNSET", "DEFINE", "UNDEFINE" -> {
                execute(sql, session); // First, so that the session never keeps what the server refuses.
                remember(parse(sql));
            }
            case "RUN" -> {
                return runNested(((Statement.RunScript) parse(sql)).path());
            }
            default -> execute(sql, session);
        }
        return Outcome.DONE;
    }

    /** So that a SELECT shows what the INSERT before it did, unless the user has set it otherwise. */
    private Session seeingEarlierWrites() {
        Map<String, String> waiting = new TreeMap<>(properties);
        waiting.putIfAbsent(Session.PULL_WAIT_MILLIS, PULL_WAIT_MILLIS);
        return new Session(waiting, variables);
    }

    private void execute(String sql, Session session) throws InterruptedException {
        for (JsonNode entity : client.execute(sql, session)) {
            if (entity.at("/commandStatus/status").asText().equals("ERROR")) {
                throw new Failure(entity.at("/commandStatus/message").asText());
            }
            display.entity(entity);
        }
    }

    private Statement parse(String sql) {
        return SqlParser.parse(sql, variables).get(0).statement();
    }

    private void remember(Statement statement) {
        if (statement instanceof Statement.SetProperty set) {
            forgetProperty(set.name());
            properties.put(set.name(), set.value());
        } else if (statement instanceof Statement.UnsetProperty unset) {
            forgetProperty(unset.name());
        } else if (statement instanceof Statement.Define define) {
            variables.put(define.name(), define.value());
        } else if (statement instanceof Statement.Undefine undefine) {
            variables.remove(undefine.name());
        }
    }

    /** With and without the prefix, a name is one setting. */
    private void forgetProperty(String name) {
        String bare = name.startsWith(STREAMS_PREFIX) ? name.substring(STREAMS_PREFIX.length()) : name;
        properties.remove(bare);
        properties.remove(STREAMS_PREFIX + bare);
    }

    private Outcome runNested(String path) throws InterruptedException {
        if (scriptDepth == MAX_SCRIPT_DEPTH) {
            throw new Failure("Scripts are nested more than " + MAX_SCRIPT_DEPTH + " deep. Does one run itself?");
        }
        scriptDepth++;
        try {
            return runFile(path);
        } finally {
            scriptDepth--;
        }
    }
}
