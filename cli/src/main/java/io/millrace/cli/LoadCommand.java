package io.millrace.cli;

import io.millrace.cli.load.LoadOptions;
import io.millrace.cli.load.Loader;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "load",
        description = "Loads CSV, TSV, JSON or JSON Lines into a stream or table, in file order.",
        footer = {
            "  millrace load airports airports.csv",
            "  millrace load flights flights.jsonl.gz --server http://127.0.0.1:8088",
            "  millrace load sales \"Sales 2024.csv\" --create --date-order dmy",
            "  tail -f clicks.log | millrace load clicks -"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LoadCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "NAME", description = "The stream or table.")
    private String target;

    @Parameters(index = "1", paramLabel = "FILE", description = "The file, perhaps gzipped, or - for standard input.")
    private String file;

    @Option(
            names = "--server",
            paramLabel = "URL",
            converter = ServerUrl.class,
            defaultValue = ServerUrl.DEFAULT,
            description = ServerUrl.HELP)
    private String url;

    @Mixin
    private ConnectionFlags connection;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv or json. By default, what the file's name or first line suggests.")
    private LoadOptions.@Nullable Format format;

    @Option(names = "--create", description = "Creates the stream, with columns that fit every row.")
    private boolean create;

    @Option(names = "--key", paramLabel = "FIELD", split = ",", description = "With --create, the key columns.")
    private List<String> keys = List.of();

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description = "With --create, how many the topic gets. Default: 1.")
    private @Nullable Integer partitions;

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            description = "Between fields. By default a comma, semicolon, tab or bar, as the file shows.")
    private @Nullable Character separator;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Such as Shift_JIS. By default UTF-8, UTF-16 or Windows-1252, as the file shows.")
    private @Nullable Charset encoding;

    @Option(names = "--decimal", paramLabel = "MARK", description = "point or comma: how to read 1,234.")
    private LoadOptions.@Nullable DecimalMark decimalMark;

    @Option(names = "--date-order", paramLabel = "ORDER", description = "dmy or mdy: how to read 03/04/2024.")
    private LoadOptions.@Nullable DateOrder dateOrder;

    @Option(
            names = "--epoch",
            paramLabel = "UNIT",
            description =
                    "days, seconds, millis, micros or spreadsheet: what a number counts in a date or time column.")
    private LoadOptions.@Nullable Epoch epoch;

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "Of times that name none, such as Europe/Paris. Default: UTC.")
    private ZoneId zone = ZoneOffset.UTC;

    @Option(
            names = "--skip",
            paramLabel = "ROWS",
            description = "Leaves out the first rows, to go on after a failed load.")
    private long skipRows;

    @Override
    public Integer call() throws InterruptedException {
        boolean piped = file.equals("-");
        LoadOptions options = options();
        Client client = connection.open(url);
        Loader loader;
        // Unlike Files.newInputStream, a FileInputStream copes with a named pipe.
        try (InputStream input = piped ? System.in : new FileInputStream(file);
                LoadProgress progress = new LoadProgress(spec.commandLine().getErr())) {
            loader = new Loader(client, target, piped ? "standard input" : file, options, progress::say);
            progress.watch(loader);
            loader.load(input, piped || !new File(file).isFile());
        } catch (IOException e) {
            throw new Failure("Cannot read " + e.getMessage(), e);
        }
        long rows = loader.rowsLoaded();
        spec.commandLine()
                .getOut()
                .println("Loaded " + rows + (rows == 1 ? " row" : " rows") + " into " + loader.target() + ".");
        return ExitCode.OK;
    }

    private LoadOptions options() {
        if (!create && (!keys.isEmpty() || partitions != null)) {
            throw new ParameterException(spec.commandLine(), "--key and --partitions go with --create");
        }
        if (skipRows < 0) {
            throw new ParameterException(spec.commandLine(), "--skip cannot be negative");
        }
        LoadOptions.NewStream stream =
                create ? new LoadOptions.NewStream(keys, partitions == null ? 1 : partitions) : null;
        return new LoadOptions(format, separator, encoding, decimalMark, dateOrder, epoch, zone, skipRows, stream);
    }
}
