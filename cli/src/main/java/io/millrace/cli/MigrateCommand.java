package io.millrace.cli;

import io.millrace.cli.display.Display;
import io.millrace.cli.display.OutputFormat;
import io.millrace.cli.migrate.History;
import io.millrace.cli.migrate.Migration;
import io.millrace.cli.migrate.Migrator;
import io.millrace.cli.shell.Screen;
import io.millrace.client.Client;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "migrate",
        description = "Applies numbered SQL files, such as V000001__add_orders.sql, in order and once each.",
        footer = {
            "  millrace migrate --dry-run",
            "  millrace migrate migrations --server http://127.0.0.1:8088 --define env=live",
            "  millrace migrate --status"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class MigrateCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "DIR",
            description = "The directory of the files (migrations), or a project of ksql-migrations.")
    private Path directory = Path.of("migrations");

    @Option(
            names = "--server",
            paramLabel = "URL",
            converter = ServerUrl.class,
            defaultValue = ServerUrl.DEFAULT,
            description = ServerUrl.HELP)
    private String url;

    @Option(names = "--dry-run", description = "Lists and checks the statements that would run, and runs none.")
    private boolean dryRun;

    @Option(names = "--status", description = "Lists each file and its state, and verifies the checksums.")
    private boolean status;

    @Option(names = "--until", paramLabel = "VERSION", description = "Stops after this version.")
    private long until = Long.MAX_VALUE;

    @Option(
            names = {"-d", "--define"},
            paramLabel = "NAME=VALUE",
            description = "Gives a variable its value in every file.")
    private Map<String, String> variables = new HashMap<>();

    @Option(
            names = "--resolve",
            paramLabel = "retry|skip",
            description = "Takes over from a run that died, and says what to do with the statement that it was at.")
    private Migrator.@Nullable Resolution resolution;

    @Option(names = "--history", paramLabel = "STREAM", description = "Where runs are recorded (MILLRACE_MIGRATIONS).")
    private String stream = "MILLRACE_MIGRATIONS";

    @Option(
            names = "--no-import",
            description = "Starts from the first file even if ksql-migrations has left a history.")
    private boolean noImport;

    @Mixin
    private ConnectionFlags connection;

    @Override
    public Integer call() throws InterruptedException {
        Path projectFile = directory.resolve("ksql-migrations.properties");
        boolean project = Files.isRegularFile(projectFile);
        Map<String, String> settings = new HashMap<>(project ? PropertiesFile.read(projectFile) : Map.of());
        settings.putAll(connection.settings());
        List<Migration> files = Migration.allIn(project ? directory.resolve("migrations") : directory);
        Client client = connection.open(url);
        Display display = new Display(
                OutputFormat.TABLE,
                spec.commandLine().getOut(),
                spec.commandLine().getErr(),
                Screen::width);
        History history = History.open(client, stream, noImport ? null : settings);
        Migrator migrator =
                new Migrator(client, history, files, display, new Migrator.Options(until, variables, resolution));
        boolean succeeded = status ? migrator.status() : dryRun ? migrator.dryRun() : migrator.apply();
        return succeeded ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
