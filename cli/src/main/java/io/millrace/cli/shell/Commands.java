package io.millrace.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.display.Display;
import io.millrace.cli.display.Look;
import io.millrace.cli.display.OutputFormat;
import io.millrace.cli.shell.Shell.Outcome;
import io.millrace.client.Failure;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The commands that the shell answers itself: those of ksqlDB's CLI, and the commonest of psql's. */
final class Commands {
    private static final int MAX_SCRIPT_DEPTH = 16;
    private static final Map<String, String> LISTINGS = Map.of(
            "\\d", "SHOW STREAMS; SHOW TABLES;",
            "\\ds", "SHOW STREAMS;",
            "\\dt", "SHOW TABLES;",
            "\\dv", "SHOW VIEWS;",
            "\\df", "SHOW FUNCTIONS;",
            "\\dq", "SHOW QUERIES;",
            "\\dT", "SHOW TYPES;");

    private final Shell shell;
    private final SqlSession session;
    private final Display display;
    private final Names names;
    private final Supplier<List<String>> history;
    private boolean timing;
    private int scriptDepth;

    Commands(Shell shell, SqlSession session, Display display, Names names, Supplier<List<String>> history) {
        this.shell = shell;
        this.session = session;
        this.display = display;
        this.names = names;
        this.history = history;
    }

    boolean isTiming() {
        return timing;
    }

    Outcome run(Input.Command command) throws InterruptedException {
        String argument = command.argument();
        switch (command.name()) {
            case "exit", "quit", "\\q" -> {
                return Outcome.EXIT;
            }
            case "run script", "\\i" -> {
                return runNested(path(argument));
            }
            case "watch", "\\watch" -> {
                return shell.runText("WATCH SELECT * FROM " + required(argument, "watch NAME") + ";");
            }
            case "help", "\\?", "\\h" -> {
                return help(argument);
            }
            case "clear" -> display.clear();
            case "history", "\\s" -> history.get().forEach(display::remark);
            case "version" -> version();
            case "server", "\\c", "\\conninfo" -> server(argument);
            case "output" -> output(argument);
            case "spool", "\\o" ->
                spool(command.name().equals("spool") ? required(argument, "SPOOL 'FILE' | OFF") : argument);
            case "timing", "\\timing" -> {
                timing = argument.isEmpty() ? !timing : isOn(argument);
                display.remark("Timing is " + (timing ? "on." : "off."));
            }
            case "expanded", "\\x" -> expanded(argument);
            case "set cli" -> setCli(argument.toLowerCase(Locale.ROOT).split("\\s+", 2));
            case "request-pipelining" -> display.remark("Each statement always sees those before it.");
            default -> {
                return shell.runText(describing(command));
            }
        }
        return Outcome.DONE;
    }

    private static String describing(Input.Command command) {
        String listing = LISTINGS.get(command.name().replace("+", ""));
        if (listing == null) {
            throw new Failure("There is no command " + command.name() + ". Type help for a list.");
        }
        if (command.argument().isEmpty()) {
            return listing;
        }
        return switch (command.name().replace("+", "")) {
            case "\\df" -> "DESCRIBE FUNCTION " + command.argument();
            case "\\dq" -> "EXPLAIN " + command.argument();
            default -> "DESCRIBE " + command.argument() + (command.name().endsWith("+") ? " EXTENDED" : "");
        };
    }

    private Outcome help(String subject) throws InterruptedException {
        Optional<String> page = Help.on(subject);
        if (page.isPresent()) {
            display.remark(page.get());
            return Outcome.DONE;
        }
        String function = subject.toUpperCase(Locale.ROOT);
        if (!names.functions().contains(function)) {
            throw new Failure("There is no help on " + subject + ". Type help for a list.");
        }
        return shell.runText("DESCRIBE FUNCTION " + SqlPrinter.identifier(function));
    }

    private void version() throws InterruptedException {
        JsonNode info = session.client().info();
        display.remark("The server speaks the protocol of ksqlDB "
                + info.path("version").asText() + ". Its service id is "
                + info.path("ksqlServiceId").asText());
    }

    private void server(String url) throws InterruptedException {
        if (!url.isEmpty()) {
            try {
                session.moveTo(session.client().at(url));
            } catch (IllegalArgumentException e) {
                throw new Failure(String.valueOf(e.getMessage()), e);
            }
        }
        display.remark("Connected to " + session.client().url() + ".");
    }

    private void output(String format) {
        if (!format.isEmpty()) {
            display.use(OutputFormat.named(format).orElseThrow(() -> usage("output table | json | csv")));
        }
        display.remark("The output is " + display.format().name().toLowerCase(Locale.ROOT) + ".");
    }

    private void spool(String file) {
        display.spool(null);
        if (file.isEmpty() || file.equalsIgnoreCase("off")) {
            display.remark("Spooling is off.");
            return;
        }
        try {
            String path = path(file);
            PrintWriter copy = new PrintWriter(path, UTF_8);
            display.remark("Copying the output to " + path + ", until SPOOL OFF.");
            display.spool(copy);
        } catch (IOException e) {
            throw new Failure("Cannot write " + e.getMessage(), e);
        }
    }

    private void expanded(String choice) {
        Look look = display.look();
        Look.Expanded expanded = Look.Expanded.AUTO;
        if (!choice.equalsIgnoreCase("auto")) {
            boolean on = choice.isEmpty() ? look.expanded() != Look.Expanded.ON : isOn(choice);
            expanded = on ? Look.Expanded.ON : Look.Expanded.OFF;
        }
        display.use(new Look(expanded, look.wraps(), look.columnWidth()));
        display.remark("The expanded view is " + expanded.name().toLowerCase(Locale.ROOT) + ".");
    }

    private void setCli(String[] words) {
        Look look = display.look();
        if (words.length == 2 && words[0].equals("wrap")) {
            display.use(new Look(look.expanded(), isOn(words[1]), look.columnWidth()));
        } else if (words.length == 2 && words[0].equals("column-width") && words[1].matches("\\d{1,4}")) {
            display.use(new Look(look.expanded(), look.wraps(), Integer.parseInt(words[1])));
        } else {
            throw usage("SET CLI WRAP ON | OFF, or SET CLI COLUMN-WIDTH N");
        }
    }

    private Outcome runNested(String path) throws InterruptedException {
        if (scriptDepth == MAX_SCRIPT_DEPTH) {
            throw new Failure("Scripts are nested more than " + MAX_SCRIPT_DEPTH + " deep. Does one run itself?");
        }
        scriptDepth++;
        try {
            return shell.runFile(path);
        } finally {
            scriptDepth--;
        }
    }

    /** In quotes it is a string of SQL's, which may hold variables. */
    private String path(String argument) {
        try {
            String path = required(argument, "the name of a file").startsWith("'")
                    ? ((Statement.RunScript) session.parse("RUN SCRIPT " + argument + ";")).path()
                    : argument;
            return path.startsWith("~/") ? Prompt.home() + path.substring(1) : path;
        } catch (SqlException e) {
            throw new Failure("Cannot read the file name " + argument + ": " + e.getMessage() + ".", e);
        }
    }

    private static boolean isOn(String word) {
        if (!word.equalsIgnoreCase("on") && !word.equalsIgnoreCase("off")) {
            throw usage("on or off, not " + word);
        }
        return word.equalsIgnoreCase("on");
    }

    private static String required(String argument, String form) {
        if (argument.isEmpty()) {
            throw usage(form);
        }
        return argument;
    }

    private static Failure usage(String form) {
        return new Failure("Expected " + form + ".");
    }
}
