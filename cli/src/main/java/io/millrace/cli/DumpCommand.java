package io.millrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Printable;
import io.millrace.cli.shell.Screen;
import io.millrace.client.Failure;
import io.millrace.client.Session;
import io.millrace.sql.Lexeme;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "dump",
        description = "Prints a script that recreates a server's types, functions, streams, tables, views and queries.",
        footer = {"  millrace dump > catalog.sql", "  millrace dump http://old:8088 | millrace shell http://new:8088"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DumpCommand implements Callable<Integer> {
    private static final Pattern CLAUSE = Pattern.compile(
            "(?<= )(?:WITH|SELECT|(?<!DISTINCT )FROM|WINDOW|WHERE|GROUP BY|HAVING|EMIT (?:CHANGES|FINAL)|RETURN)\\b");

    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "URL",
            converter = ServerUrl.class,
            defaultValue = ServerUrl.DEFAULT,
            description = ServerUrl.HELP)
    private String url;

    @Mixin
    private ConnectionFlags connection;

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        boolean terminal = Screen.width() > 0;
        for (JsonNode catalog : connection.open(url).execute("SHOW CATALOG;", Session.EMPTY)) {
            for (JsonNode entry : catalog.path("statements")) {
                if (entry.hasNonNull("warning")) {
                    String warning =
                            "Warning: " + Printable.line(entry.path("warning").asText());
                    spec.commandLine().getErr().println(warning);
                    out.append("-- " + warning + "\n");
                }
                String sql = inLines(entry.path("statement").asText());
                out.append(terminal ? Printable.lines(sql) : sql).append("\n\n");
            }
        }
        if (out.checkError()) {
            throw new Failure("Cannot write the output: it is closed or full.");
        }
        return ExitCode.OK;
    }

    /** Starts a line with each outermost clause, so that two dumps are easy to compare. */
    private static String inLines(String sql) {
        StringBuilder text = new StringBuilder();
        Matcher clause = CLAUSE.matcher(sql).useTransparentBounds(true);
        int depth = 0;
        int copied = 0;
        for (Lexeme lexeme : Lexeme.allOf(sql)) {
            depth += lexeme.text().equals("(") ? 1 : lexeme.text().equals(")") ? -1 : 0;
            if (depth == 0 && clause.region(lexeme.start(), sql.length()).lookingAt()) {
                text.append(sql, copied, lexeme.start() - 1).append("\n  ");
                copied = lexeme.start();
            }
        }
        return text.append(sql, copied, sql.length()).toString();
    }
}
