package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.server.MillraceServer;
import io.millrace.server.ServerOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartupTest {
    @TempDir
    Path directory;

    static void assertRefuses(Node node, String cause) {
        try (node) {
            assertThat(node.awaitExit()).as(node.output()).isEqualTo(1);
            assertThat(node.output().lines()).singleElement().asString().contains(cause);
        }
    }

    @Test
    void refusesToListenWidelyWithoutAuthentication(@TempDir Path scratch) throws IOException {
        // Were the refusal gone, this data directory would end the start before anything listened.
        String file = Files.createFile(scratch.resolve("file")).toString();
        ServerOptions options = ServerOptions.of(Map.of(ServerOptions.BIND, "0.0.0.0", ServerOptions.DATA_DIR, file));

        assertThatThrownBy(() -> MillraceServer.start(options)).hasMessageContaining("--allow-anonymous");
    }

    @Test
    void aPortInUseIsRefusedBeforeTheBrokerStarts() {
        String port = Integer.toString(URI.create(Node.shared().api().url()).getPort());

        assertRefuses(Node.launch(directory, "--port", port), "Cannot listen on 127.0.0.1:" + port);

        assertThat(directory.resolve("kafka")).doesNotExist();
    }

    @Test
    void aLockedDataDirectoryIsRefused() {
        assertRefuses(Node.launch(Node.shared().dataDir()), "in use by another Millrace process");
    }

    @Test
    void aBrokerThatNeverAnswersIsGivenUp() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + silent.getLocalPort();

            assertRefuses(
                    Node.launch(directory, "--bootstrap-servers", address, "-D", "millrace.kafka.wait.seconds=1"),
                    "Cannot reach Kafka at " + address);
        }
    }

    @Test
    void runsFromAKsqlDbFileAndStopsQuietlyOnSigterm() throws IOException {
        Path file = Files.writeString(directory.resolve("ksql-server.properties"), """
                listeners=http://127.0.0.1:1
                bootstrap.servers=%s
                security.protocol=PLAINTEXT
                ksql.service.id=from_file_
                ksql.streams.auto.offset.reset=earliest
                ksql.logging.processing.topic.auto.create=true
                millrace.slots=2
                """.formatted(
                        Node.shared().kafka().address()));

        try (Node node = Node.start(
                directory.resolve("data"),
                "--config",
                file.toString(),
                "-Dksql.service.id=from_d_",
                "--service-id=flag_")) {
            assertThat(node.api().get("/info").json().findValue("ksqlServiceId").asText())
                    .isEqualTo("flag_");
            node.api().ksql("""
                    CREATE STREAM s (v INT) WITH (kafka_topic='from_file', partitions=1, value_format='JSON');
                    INSERT INTO s VALUES (1);
                    CREATE STREAM from_file_copy AS SELECT * FROM s;""");
            node.api().awaitRows("SELECT * FROM from_file_copy;", "[1]");

            node.stop();

            assertThat(node.output()).doesNotContain("WARN", "ERROR", "Exception");
        }
    }
}
