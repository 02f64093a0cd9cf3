package io.millrace.cli;

import io.millrace.cli.console.Printable;
import io.millrace.client.Failure;
import io.millrace.server.EnvironmentSettings;
import io.millrace.server.MillraceServer;
import io.millrace.server.ServerOptions;
import io.millrace.server.access.Access;
import io.millrace.server.boot.StartupException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "server",
        description =
                "Runs a node. Flags win over -D, -D over KSQL_* and MILLRACE_* variables, and those over the file.",
        footer = {
            "  millrace server",
            "  millrace server --bootstrap-servers kafka:9092 --memory 8g",
            "  millrace server --queries-file pipeline.sql",
            "  millrace server --config ksql-server.properties"
        })
final class ServerCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Option(names = "--data-dir", paramLabel = "DIR", description = "For state and embedded topics (millrace-data).")
    private @Nullable String dataDir;

    @Option(names = "--port", paramLabel = "PORT", description = "For HTTP, or 0 for any (8088).")
    private @Nullable String port;

    @Option(names = "--pg-port", paramLabel = "PORT", description = "The port for Postgres clients (5488).")
    private @Nullable String pgPort;

    @Option(names = "--bind", paramLabel = "HOST", description = "The address to listen on (127.0.0.1).")
    private @Nullable String bind;

    @Option(names = "--users", paramLabel = "FILE", description = "Who may sign in; see 'millrace user' (anyone).")
    private @Nullable String users;

    @Option(names = "--allow-anonymous", description = "Listens beyond loopback even without authentication.")
    private boolean allowAnonymous;

    @Option(
            names = "--bootstrap-servers",
            paramLabel = "HOST:PORT",
            description = "The Kafka to use. Without it the server runs a broker of its own.")
    private @Nullable String bootstrapServers;

    @Option(names = "--kafka-port", paramLabel = "PORT", description = "For the embedded broker, or 0 for any (9092).")
    private @Nullable String kafkaPort;

    @Option(names = "--service-id", paramLabel = "ID", description = "Nodes with one id form a cluster (default_).")
    private @Nullable String serviceId;

    @Option(names = "--workers", paramLabel = "N", description = "Threads that run queries (one per core).")
    private @Nullable String workers;

    @Option(names = "--memory", paramLabel = "SIZE", description = "The budget for heap and state together (2g).")
    private @Nullable String memory;

    @Option(names = "--ext-dir", paramLabel = "DIR", description = "Jars with your own functions (none).")
    private @Nullable String extensionDir;

    @Option(names = "--queries-file", paramLabel = "FILE", description = "SQL for what is to exist, applied at start.")
    private @Nullable String queriesFile;

    @Option(names = "--config", paramLabel = "FILE", description = "A properties file; ksqlDB's works.")
    private @Nullable Path config;

    @Option(names = "-D", paramLabel = "KEY=VALUE", description = "One setting, named as in the file.")
    private Map<String, String> settings = new HashMap<>();

    @Option(names = "--restore-commands", description = "Rebuilds the command topic from this node's backup, and ends.")
    private boolean restoreCommands;

    @Override
    public Integer call() {
        ServerOptions options = options();
        if (restoreCommands) {
            MillraceServer.restoreCommands(options)
                    .forEach(line -> spec.commandLine().getOut().println(Printable.line(line)));
            return ExitCode.OK;
        }
        MillraceServer server = MillraceServer.start(options);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "millrace-shutdown"));
        PrintWriter out = spec.commandLine().getOut();
        out.println("Millrace is listening on " + server.url());
        out.println("  Kafka  " + Printable.line(server.bootstrapServers())
                + (options.bootstrapServers() == null ? " (embedded)" : ""));
        out.println(
                "  Data   " + Printable.line(options.dataDir().toAbsolutePath().toString()));
        out.println("  SQL    psql " + server.pgUrl());
        out.println("  Web    " + server.url() + "/ui");
        out.println("  Shell  millrace shell " + server.url());
        Optional<String> fault = server.awaitEnd();
        if (fault.isPresent()) {
            throw new Failure(fault.get());
        }
        return ExitCode.OK;
    }

    private ServerOptions options() {
        Map<String, @Nullable String> all = new HashMap<>();
        all.put(ServerOptions.DATA_DIR, dataDir);
        all.put(ServerOptions.PORT, port);
        all.put(ServerOptions.PG_PORT, pgPort);
        all.put(ServerOptions.BIND, bind);
        all.put(Access.USERS_FILE, users);
        all.put(Access.ALLOW_ANONYMOUS, allowAnonymous ? "true" : null);
        all.put(ServerOptions.BOOTSTRAP_SERVERS, bootstrapServers);
        all.put(ServerOptions.KAFKA_PORT, kafkaPort);
        all.put(ServerOptions.SERVICE_ID, serviceId);
        all.put(ServerOptions.WORKERS, workers);
        all.put(ServerOptions.MEMORY, memory);
        all.put(ServerOptions.EXTENSION_DIR, extensionDir);
        all.put(ServerOptions.QUERIES_FILE, queriesFile);
        Map<String, String> flags = new HashMap<>();
        all.forEach((name, value) -> Optional.ofNullable(value).ifPresent(given -> flags.put(name, given)));
        Map<String, String> file = config == null ? Map.of() : PropertiesFile.read(config);
        try {
            return ServerOptions.of(List.of(file, EnvironmentSettings.of(System.getenv()), settings, flags));
        } catch (StartupException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }
}
