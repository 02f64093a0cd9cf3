package io.millrace.cli;

import io.millrace.server.boot.DataDirectory;
import io.millrace.server.kafka.EmbeddedKafka;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "kafka",
        description = "Runs only the embedded Kafka broker, for a local cluster.",
        footer = {"  millrace kafka --port 9092", "  millrace server --bootstrap-servers 127.0.0.1:9092"})
final class KafkaCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Option(names = "--data-dir", paramLabel = "DIR", description = "Where topics are kept (${DEFAULT-VALUE}).")
    private Path dataDir = Path.of("millrace-data", "broker");

    @Option(names = "--port", paramLabel = "PORT", description = "Port on 127.0.0.1, or 0 for any (${DEFAULT-VALUE}).")
    private int port = 9092;

    @Override
    public Integer call() throws InterruptedException {
        try (DataDirectory directory = DataDirectory.open(dataDir)) {
            EmbeddedKafka kafka = EmbeddedKafka.start(directory.kafka(), port);
            Runtime.getRuntime().addShutdownHook(new Thread(kafka::close, "millrace-shutdown"));
            spec.commandLine().getOut().println("Kafka is listening on " + kafka.bootstrapServers());
            Thread.currentThread().join(); // Until a signal ends the JVM.
        }
        return ExitCode.OK;
    }
}
