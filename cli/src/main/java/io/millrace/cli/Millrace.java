package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.cli.console.Printable;
import io.millrace.client.Failure;
import io.millrace.client.Refusal;
import io.millrace.server.boot.StartupException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code millrace} command. Exit codes: 0 done, 1 failed, 2 wrong usage. */
@Command(
        name = "millrace",
        description = "A streaming SQL server for Kafka.",
        mixinStandardHelpOptions = true,
        versionProvider = Millrace.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpWidth = 100,
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  millrace demo",
            "  millrace server --data-dir millrace-data",
            "  millrace shell -f queries.sql",
            "  millrace load orders orders.csv"
        })
public sealed class Millrace {
    /** With all its commands. The build makes the shell's completions from this. */
    @Command(
            subcommands = {
                DemoCommand.class,
                ServerCommand.class,
                KafkaCommand.class,
                ShellCommand.class,
                LoadCommand.class,
                MigrateCommand.class,
                DumpCommand.class,
                TestCommand.class,
                UserCommand.class,
                PrepareCommand.class
            })
    static final class Whole extends Millrace {}

    private Millrace() {}

    public static void main(String[] arguments) {
        // System.out would hide a closed pipe from the writer, and a push query would then never end.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
        System.exit(run(out, new PrintWriter(System.err, true, UTF_8), arguments));
    }

    /** Runs a command in this JVM and returns its exit code. */
    public static int run(PrintWriter out, PrintWriter err, String... arguments) {
        CommandLine commandLine = commandLine(arguments)
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Millrace::reportWrongUsage)
                .setExecutionExceptionHandler(Millrace::reportFailure);
        try {
            if (arguments.length == 0) {
                commandLine.usage(err);
                return ExitCode.USAGE;
            }
            return commandLine.execute(arguments);
        } finally {
            out.flush();
            err.flush();
        }
    }

    /** With only the command that is named, if one is, since reading the others' options takes a tenth of a second. */
    static CommandLine commandLine(String... arguments) {
        for (Class<?> command : Whole.class.getAnnotation(Command.class).subcommands()) {
            if (arguments.length > 0
                    && command.getAnnotation(Command.class).name().equals(arguments[0])) {
                return new CommandLine(new Millrace()).addSubcommand(command);
            }
        }
        return new CommandLine(new Whole());
    }

    private static int reportWrongUsage(ParameterException problem, String[] arguments) {
        PrintWriter err = problem.getCommandLine().getErr();
        err.println(Printable.line(String.valueOf(problem.getMessage())));
        UnmatchedArgumentException.printSuggestions(problem, err);
        err.println("See '" + problem.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static int reportFailure(Exception problem, CommandLine command, ParseResult parsed) throws Exception {
        if (!(problem instanceof StartupException || problem instanceof Failure)) {
            throw problem; // A bug of ours, for which picocli prints the stack trace.
        }
        // A refusal that gets this far is of SQL that the command wrote, so its position would mean nothing.
        String reason = problem instanceof Refusal refusal ? refusal.reason() : String.valueOf(problem.getMessage());
        command.getErr().println(Printable.line(reason));
        return ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() throws IOException {
            try (InputStream text = Objects.requireNonNull(Millrace.class.getResourceAsStream("version.txt"))) {
                return new String[] {"millrace " + new String(text.readAllBytes(), UTF_8).strip()};
            }
        }
    }
}
