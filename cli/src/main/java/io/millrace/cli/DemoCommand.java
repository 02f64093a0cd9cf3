package io.millrace.cli;

import io.millrace.cli.demo.Demo;
import io.millrace.cli.display.Display;
import io.millrace.cli.display.OutputFormat;
import io.millrace.cli.shell.Prompt;
import io.millrace.cli.shell.Screen;
import io.millrace.cli.shell.SqlSession;
import io.millrace.client.Client;
import io.millrace.client.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description = "Starts a temporary server with a live example, and opens the shell on it.",
        footer = {"  millrace demo", "  millrace demo < /dev/null     prints a few results and exits"})
final class DemoCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Option(names = "--port", paramLabel = "PORT", description = "For HTTP (8088 if it is free, or else any).")
    private @Nullable Integer port;

    @Option(names = "--kafka-port", paramLabel = "PORT", description = "For Kafka (9092 if it is free, or else any).")
    private @Nullable Integer kafkaPort;

    @Override
    public Integer call() throws InterruptedException {
        Display display = new Display(
                OutputFormat.TABLE,
                spec.commandLine().getOut(),
                spec.commandLine().getErr(),
                Screen::width);
        display.remark("Starting Millrace with an embedded Kafka...");
        try (Demo demo = new Demo()) {
            Runtime.getRuntime().addShutdownHook(new Thread(demo::close, "millrace-shutdown"));
            Client client =
                    demo.start(port == null ? ifFree(8088) : port, kafkaPort == null ? ifFree(9092) : kafkaPort);
            if (!Screen.isInteractive()) {
                return Demo.showSamples(client, display) ? ExitCode.OK : ExitCode.SOFTWARE;
            }
            Prompt.run(
                    new SqlSession(client, Session.EMPTY),
                    OutputFormat.TABLE,
                    screen -> screen.remark(demo.greeting()));
            return ExitCode.OK;
        }
    }

    private static int ifFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        } catch (IOException inUse) {
            return 0;
        }
    }
}
