package io.millrace.cli;

import io.millrace.cli.display.Display;
import io.millrace.cli.display.OutputFormat;
import io.millrace.cli.shell.Prompt;
import io.millrace.cli.shell.Screen;
import io.millrace.cli.shell.Shell;
import io.millrace.cli.shell.Shell.Outcome;
import io.millrace.cli.shell.SqlSession;
import io.millrace.client.Client;
import io.millrace.client.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "shell",
        description = "Runs SQL on a server: at a prompt, or from -e, -f or standard input.",
        footer = {
            "  millrace shell",
            "  millrace shell http://127.0.0.1:8088 -f queries.sql",
            "  millrace shell --define topic=orders -f sources.sql",
            "  millrace shell -e 'SELECT * FROM by_state;' > states.csv"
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
            converter = FormatName.class,
            description = "table, json (one object per line) or csv. By default table on a terminal, or else csv.")
    private @Nullable OutputFormat format;

    @Option(
            names = {"-d", "--define"},
            paramLabel = "NAME=VALUE",
            description = "Gives a variable its value, as DEFINE does.")
    private Map<String, String> variables = new HashMap<>();

    @Option(names = "--query-row-limit", paramLabel = "N", description = "Ends each query after so many rows.")
    private @Nullable Long rowLimit;

    @Option(names = "--query-timeout", paramLabel = "MS", description = "Ends each query after so many milliseconds.")
    private @Nullable Long timeoutMillis;

    static final class FormatName implements ITypeConverter<OutputFormat> {
        @Override
        public OutputFormat convert(String name) {
            return OutputFormat.named(name)
                    .orElseThrow(() -> new TypeConversionException("expected table, json or csv"));
        }
    }

    @Override
    public Integer call() throws InterruptedException {
        if (Stream.of(rowLimit, timeoutMillis).anyMatch(limit -> limit != null && limit < 1)) {
            throw new ParameterException(spec.commandLine(), "--query-row-limit and --query-timeout must be positive.");
        }
        Client client = connection.open(url);
        Map<String, String> settings = new HashMap<>(connection.settings());
        settings.keySet().removeIf(name -> name.startsWith("ssl.") || name.startsWith("sasl."));
        SqlSession session = new SqlSession(client, new Session(settings, variables));
        int width = Screen.width();
        OutputFormat chosen = Objects.requireNonNullElse(format, width > 0 ? OutputFormat.TABLE : OutputFormat.CSV);
        if (steps.isEmpty()) {
            client.info(); // Fail now if there is no server, not after the user has typed.
            if (Screen.isInteractive()) {
                Prompt.run(session, chosen, display -> {
                    display.limitQueries(rowLimit, timeoutMillis);
                    display.remark("Connected to " + client.url() + ". Type help for help.");
                });
                return ExitCode.OK;
            }
            steps.add(file("-"));
        }
        Display display = new Display(
                chosen, spec.commandLine().getOut(), spec.commandLine().getErr(), () -> width);
        display.limitQueries(rowLimit, timeoutMillis);
        if (width > 0 && !System.getenv().getOrDefault("TERM", "dumb").equals("dumb")) {
            int height = Screen.height();
            display.allowRedrawing(() -> height);
        }
        Shell shell = new Shell(session, display);
        Outcome outcome = Outcome.DONE;
        for (int i = 0; i < steps.size() && outcome == Outcome.DONE; i++) {
            outcome = steps.get(i).runIn(shell);
        }
        display.spool(null);
        return outcome == Outcome.FAILED ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private static Step file(String path) {
        return shell -> path.equals("-") ? shell.runStream("standard input", System.in) : shell.runFile(path);
    }
}
