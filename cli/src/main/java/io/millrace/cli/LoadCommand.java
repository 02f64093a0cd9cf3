package io.millrace.cli;

import io.millrace.cli.client.Client;
import io.millrace.cli.console.Failure;
import io.millrace.cli.console.Printable;
import io.millrace.cli.load.InputFormat;
import io.millrace.cli.load.Loader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "load",
        description = "Loads CSV, TSV, JSON or JSON Lines into a stream or table, in file order.",
        footer = {
            "  millrace load airports airports.csv",
            "  millrace load flights flights.jsonl.gz --server http://127.0.0.1:8088",
            "  tail -f clicks.log | millrace load clicks -"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LoadCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "NAME", description = "The stream or table, which must exist.")
    private String target;

    @Parameters(index = "1", paramLabel = "FILE", description = "The file, perhaps gzipped, or - for standard input.")
    private String file;

    @Option(
            names = "--server",
            paramLabel = "URL",
            converter = ServerUrl.class,
            defaultValue = ServerUrl.DEFAULT,
            description = ServerUrl.HELP)
    private Client client;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv or json. By default, what the file's name or first line suggests.")
    private @Nullable InputFormat format;

    @Override
    public Integer call() throws InterruptedException {
        boolean piped = file.equals("-");
        // Unlike Files.newInputStream, a FileInputStream copes with a named pipe.
        try (InputStream input = piped ? System.in : new FileInputStream(file)) {
            report(Loader.load(client, target, piped ? "standard input" : file, input, format));
        } catch (IOException e) {
            throw new Failure("Cannot read " + e.getMessage(), e);
        }
        return ExitCode.OK;
    }

    private void report(Loader.Summary summary) {
        if (!summary.ignoredFields().isEmpty()) {
            String note = "Ignored fields that match no column: " + String.join(", ", summary.ignoredFields());
            spec.commandLine().getErr().println(Printable.line(note));
        }
        String rows = summary.rows() + (summary.rows() == 1 ? " row" : " rows");
        spec.commandLine().getOut().println("Loaded " + rows + " into " + summary.target() + ".");
    }
}
