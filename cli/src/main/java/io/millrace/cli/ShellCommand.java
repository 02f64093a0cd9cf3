package io.millrace.cli;

import io.millrace.cli.display.Display;
import io.millrace.cli.display.OutputFormat;
import io.millrace.cli.shell.Prompt;
import io.millrace.cli.shell.Screen;
import io.millrace.cli.shell.Shell;
import io.millrace.cli.shell.Shell.Outcome;
import io.millrace.client.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "shell",
        description = "Runs SQL on a server: at a prompt, or from -e, -f or standard input.",
        footer = {
            "  millrace shell",
            "  millrace shell http://127.0.0.1:8088 -f queries.sql",
            "  millrace shell --output csv -e 'SELECT * FROM by_state;' > states.csv"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ShellCommand implements Callable<Integer> {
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

    /** -e and -f, in the order given. */
    private final List<Step> steps = new ArrayList<>();

    private interface Step {
        Outcome runIn(Shell shell) throws InterruptedException;
    }

    @Option(
            names = {"-e", "--execute"},
            paramLabel = "SQL",
            description = "Runs these statements. -e and -f may be repeated, and run in order.")
    void addTexts(List<String> allSoFar) {
        if (!allSoFar.isEmpty()) {
            String sql = allSoFar.get(allSoFar.size() - 1);
            steps.add(shell -> shell.runText(sql));
        }
    }

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Runs the statements in this file, or - for standard input.")
    void addFiles(List<String> allSoFar) {
        if (!allSoFar.isEmpty()) {
            steps.add(file(allSoFar.get(allSoFar.size() - 1)));
        }
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (the default), json (one object per line) or csv.")
    private OutputFormat format = OutputFormat.TABLE;

    @Override
    public Integer call() throws InterruptedException {
        Client client = connection.open(url);
        if (steps.isEmpty()) {
            client.info(); // Fail now if there is no server, not after the user has typed.
            if (Screen.isInteractive()) {
                Prompt.run(client, format, "Connected to " + client.url() + ". Type help for help.");
                return ExitCode.OK;
            }
            steps.add(file("-"));
        }
        int width = Screen.width();
        Shell shell = new Shell(
                client,
                new Display(
                        format, spec.commandLine().getOut(), spec.commandLine().getErr(), () -> width));
        Outcome outcome = Outcome.DONE;
        for (int i = 0; i < steps.size() && outcome == Outcome.DONE; i++) {
            outcome = steps.get(i).runIn(shell);
        }
        return outcome == Outcome.FAILED ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private static Step file(String path) {
        return shell -> path.equals("-") ? shell.runStream("standard input", System.in) : shell.runFile(path);
    }
}
