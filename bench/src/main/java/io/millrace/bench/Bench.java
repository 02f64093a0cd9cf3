package io.millrace.bench;

import io.millrace.bench.cliffs.CliffSuite;
import io.millrace.bench.core.CoreOptions;
import io.millrace.bench.core.CoreSuite;
import io.millrace.bench.failover.FailoverSuite;
import io.millrace.bench.harness.Chart;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.bench.nexmark.NexmarkOptions;
import io.millrace.bench.nexmark.NexmarkSuite;
import io.millrace.bench.operations.OperationsOptions;
import io.millrace.bench.operations.OperationsSuite;
import io.millrace.bench.race.Layout;
import io.millrace.bench.race.RaceOptions;
import io.millrace.bench.response.ResponseSuite;
import io.millrace.bench.serving.ServingOptions;
import io.millrace.bench.serving.ServingSuite;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code bench/run} starts. */
@Command(
        name = "bench/run",
        description = "Measures Millrace beside its peers. For JMH, use: bench/run micro [REGEX] [JMH OPTION...]",
        sortOptions = false,
        usageHelpWidth = 100)
public final class Bench implements Callable<Integer> {
    enum Suite {
        CORE,
        NEXMARK,
        CLIFFS,
        FAILOVER,
        RESPONSE,
        SERVING,
        OPERATIONS
    }

    @Parameters(arity = "0..*", paramLabel = "SUITE", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<Suite> suites = List.of();

    @Option(names = "--json", paramLabel = "FILE", description = "Writes the metrics as one flat JSON object.")
    private @Nullable Path json;

    @Option(names = "--chart", paramLabel = "FILE", description = "Draws the rates of core and nexmark as SVG.")
    private @Nullable Path chart;

    @Option(
            names = "--from",
            split = ",",
            paramLabel = "FILE",
            description = "Runs no suite, but takes the metrics of earlier runs, for --chart or --json.")
    private List<Path> earlier = List.of();

    @Mixin
    private RaceOptions race = new RaceOptions();

    @Mixin
    private CoreOptions core = new CoreOptions();

    @Mixin
    private NexmarkOptions nexmark = new NexmarkOptions();

    @Mixin
    private CliffSuite.Options cliffs = new CliffSuite.Options();

    @Mixin
    private ServingOptions serving = new ServingOptions();

    @Mixin
    private OperationsOptions operations = new OperationsOptions();

    @Mixin
    private FailoverSuite.Options failover = new FailoverSuite.Options();

    @Option(names = "--help", usageHelp = true, description = "Shows this.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .registerConverter(Layout.class, Layout::parse)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Checkout checkout = new Checkout(Path.of(System.getProperty("millrace.root", ".")));
        Report report = new Report();
        try {
            if (suites.isEmpty() == earlier.isEmpty()) {
                throw new Failure("Give either suites or --from. See bench/run --help.");
            }
            race.check();
            nexmark.check();
            earlier.forEach(report::read);
            if (suites.contains(Suite.CORE)) {
                new CoreSuite(checkout, race, core, report).run();
            }
            if (suites.contains(Suite.NEXMARK)) {
                new NexmarkSuite(checkout, race, nexmark, report).run();
            }
            if (suites.contains(Suite.CLIFFS)) {
                new CliffSuite(checkout, cliffs, report).run();
            }
            if (suites.contains(Suite.FAILOVER)) {
                new FailoverSuite(checkout, failover, report).run();
            }
            if (suites.contains(Suite.RESPONSE)) {
                new ResponseSuite(checkout, report).run();
            }
            if (suites.contains(Suite.SERVING)) {
                new ServingSuite(checkout, serving, report).run();
            }
            if (suites.contains(Suite.OPERATIONS)) {
                new OperationsSuite(checkout, operations, report).run();
            }
            if (chart != null) {
                Files.writeString(chart, Chart.draw(report.metrics()));
            }
            return report.hasFailed() ? ExitCode.SOFTWARE : ExitCode.OK;
        } catch (Failure e) {
            System.err.println(e.getMessage());
            return ExitCode.SOFTWARE;
        } finally { // What was measured before a failure still stands.
            if (json != null && !report.metrics().isEmpty()) {
                report.write(json);
            }
        }
    }
}
