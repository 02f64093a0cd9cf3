package io.millrace.system.server;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.server.EnvironmentSettings;
import io.millrace.server.access.Access;
import io.millrace.system.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs what docker-compose.yml and the Dockerfile would, as plain processes: the same package, commands, environment
 * and health check. Only addresses and directories are replaced.
 */
@Tag("slow")
class ComposeTest {
    private static final List<String> NODES = List.of("node1", "node2");

    private final Map<String, String> replacements = new LinkedHashMap<>();

    @TempDir
    Path directory;

    @Test
    void theShellSeesOneClusterOfTwoNodes() throws IOException {
        String compose = Programs.require("docker-compose").toString();
        Programs.require("curl");
        String file = Node.CHECKOUT.resolve("docker-compose.yml").toString();
        JsonNode services = Api.parse(
                        Daemon.run(List.of(compose, "-f", file, "--profile=shell", "config", "--format=json")))
                .path("services");
        for (String address : List.of("kafka:9092", "kafka:9093", "node1:8088", "node2:8088")) {
            replacements.put(address, "127.0.0.1:" + Ports.take());
        }
        replacements.put("/var/lib", directory.toString());
        replacements.put("0.0.0.0", "127.0.0.1");

        try (Daemon kafka = startKafka(services.path("kafka"));
                Daemon first = startNode(services, "node1");
                Daemon second = startNode(services, "node2")) {
            for (String node : NODES) {
                String check = services.at("/" + node + "/healthcheck/test/1")
                        .asText()
                        .replace("127.0.0.1:8088", addressOf(node));
                Eventually.holds(() -> {
                    List.of(kafka, first, second).forEach(Daemon::requireAlive);
                    Daemon.run(List.of("sh", "-c", check));
                });
            }
            Daemon.run(command(services.path("shell"), "-e", """
                    CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', partitions=4, value_format='JSON');
                    CREATE TABLE t AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
                    INSERT INTO s VALUES ('a', 1); INSERT INTO s VALUES ('b', 2); INSERT INTO s VALUES ('c', 3);"""));

            Api other = new Api("http://" + addressOf("node2"));
            other.awaitRows("SELECT * FROM t;", "[\"a\",1]", "[\"b\",1]", "[\"c\",1]");
            assertThat(other.get("/info").json().findValue("ksqlServiceId").asText())
                    .isEqualTo("compose_");
            assertThat(second.output()).contains("This node is one of 2").doesNotContain("Ignoring", "Building");
        }
    }

    private String addressOf(String node) {
        return replacements.get(node + ":8088");
    }

    /** Kafka's image turns each KAFKA_ variable into a property. */
    private Daemon startKafka(JsonNode service) {
        Map<String, String> environment = environment(service);
        String clusterId = environment.remove("CLUSTER_ID");
        Map<String, String> settings = new HashMap<>();
        environment.forEach((name, value) -> settings.put(
                name.substring("KAFKA_".length()).toLowerCase(Locale.ROOT).replace('_', '.'), value));
        return StockKafka.CURRENT.start(directory.resolve("broker"), clusterId, settings);
    }

    private Daemon startNode(JsonNode services, String name) throws IOException {
        Map<String, String> environment = new HashMap<>();
        Pattern.compile("(?m)^ENV (MILLRACE_\\w+)=(.*)$")
                .matcher(Files.readString(Node.CHECKOUT.resolve("Dockerfile")))
                .results()
                .forEach(line -> environment.put(line.group(1), local(line.group(2))));
        environment.putAll(environment(services.path(name)));
        try (Access access = new Access(EnvironmentSettings.of(environment))) {
            access.requireSafeAt(InetAddress.getByAddress(new byte[4])); // Where a container would listen.
        }
        environment.compute("MILLRACE_DATA_DIR", (unused, shared) -> requireNonNull(shared) + "/" + name);
        environment.put("MILLRACE_PORT", addressOf(name).split(":", 2)[1]);
        environment.put("MILLRACE_PG_PORT", "0");
        environment.put("MILLRACE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        return new Daemon(command(services.path(name)), environment, directory.resolve(name + ".log"));
    }

    private List<String> command(JsonNode service, String... more) {
        List<String> command =
                new ArrayList<>(List.of(Archive.home().resolve("bin/millrace").toString()));
        service.path("command").forEach(word -> command.add(local(word.asText())));
        command.addAll(List.of(more));
        return command;
    }

    private Map<String, String> environment(JsonNode service) {
        Map<String, String> environment = new HashMap<>();
        service.path("environment")
                .properties()
                .forEach(variable -> environment.put(
                        variable.getKey(), local(variable.getValue().asText())));
        return environment;
    }

    private String local(String text) {
        for (Map.Entry<String, String> replacement : replacements.entrySet()) {
            text = text.replace(replacement.getKey(), replacement.getValue());
        }
        return text;
    }
}
