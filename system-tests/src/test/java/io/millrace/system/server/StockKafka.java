package io.millrace.system.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Apache Kafka as it is released, started from a properties file. */
enum StockKafka {
    CURRENT("system-tests"),
    OLDEST("system-tests/kafka-3.9");

    private static final String LOGGING = """
            <configuration>
              <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
                <encoder><pattern>%d %level %logger{0} %message%n</pattern></encoder>
              </appender>
              <root level="WARN"><appender-ref ref="out"/></root>
            </configuration>""";

    private final String module;

    StockKafka(String module) {
        this.module = module;
    }

    /** Formats the storage, and does not wait for the broker. */
    Daemon start(Path directory, String clusterId, Map<String, ?> settings) {
        try {
            Path file = Files.write(
                    Files.createDirectories(directory).resolve("server.properties"),
                    settings.entrySet().stream().map(Object::toString).toList());
            List<String> java = List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-Xmx512m",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-Dlogback.configurationFile=" + Files.writeString(directory.resolve("logback.xml"), LOGGING),
                    "-cp",
                    classPath());
            Daemon.run(with(java, "kafka.tools.StorageTool", "format", "-t", clusterId, "-c", file.toString()));
            return new Daemon(with(java, "kafka.Kafka", file.toString()), Map.of(), directory.resolve("kafka.log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Millrace leaves out the parsers of Kafka's command lines, so the other version lends them. */
    private String classPath() throws IOException {
        return Stream.concat(jars(), OLDEST.jars().filter(jar -> jar.matches(".*/(argparse4j|jopt-simple)-.*")))
                .collect(Collectors.joining(":"));
    }

    private Stream<String> jars() throws IOException {
        return Stream.of(Files.readString(Node.CHECKOUT.resolve(module + "/target/classpath"))
                .split(":"));
    }

    private static List<String> with(List<String> command, String... more) {
        return Stream.concat(command.stream(), Stream.of(more)).toList();
    }
}
