package io.millrace.system.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.registry.HttpTransport;
import io.millrace.runtime.registry.Registry;
import io.millrace.server.MillraceServer;
import io.millrace.server.ServerOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;

/** A server with an embedded broker, on free ports, that runs cases of the HTTP API one after another. */
final class LiveServer implements AutoCloseable {
    private final Path directory;
    private final MillraceServer server;
    private final RestClient client;
    private final Broker broker;
    private final Registry registry;
    private final List<String> originalSources;

    LiveServer() {
        try {
            directory = Files.createTempDirectory("millrace-conformance");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server = MillraceServer.start(ServerOptions.of(Map.of(
                ServerOptions.DATA_DIR, directory.toString(),
                ServerOptions.PORT, "0",
                ServerOptions.PG_PORT, "0",
                ServerOptions.KAFKA_PORT, "0",
                ServerOptions.WORKERS, "2",
                ServerOptions.MEMORY, "1g")));
        client = new RestClient(server.url());
        registry = Registry.over(new HttpTransport(Map.of(HttpTransport.URL, server.url() + "/schema-registry")));
        registry.latest("none"); // Its topic is made at first use, and must not count as a case's.
        broker = new Broker(server.bootstrapServers());
        originalSources = sources();
    }

    /** Empty if the case passes. */
    Optional<String> run(JsonNode test, String format) {
        try {
            clean();
            new RestCase(test, format, client, broker, registry).run();
            return Optional.empty();
        } catch (CaseFailure failure) {
            return Optional.of(String.valueOf(failure.getMessage()));
        }
    }

    private void clean() {
        client.ksql("TERMINATE ALL;");
        if (!Waiting.until(RestClient.PATIENCE, this::dropSources)) {
            throw new CaseFailure("cannot drop what an earlier case left: " + sources());
        }
        broker.deleteNewTopics();
        // A subject that others refer to can go only after them.
        for (int round = 0; round < 2; round++) {
            for (JsonNode subject : registry.transport()
                    .call("GET", "/subjects?deleted=true", null)
                    .body()) {
                String path = "/subjects/" + URLEncoder.encode(subject.asText(), UTF_8);
                registry.transport().call("DELETE", path, null);
                registry.transport().call("DELETE", path + "?permanent=true", null);
            }
        }
    }

    /** False if one was refused, as it is until those made from it have gone. */
    private boolean dropSources() {
        boolean all = true;
        for (String source : sources()) {
            if (!originalSources.contains(source)) {
                try (RestClient.Reply reply =
                        client.post("/ksql", "DROP " + source + ";", RestClient.JSON.createObjectNode())) {
                    all &= reply.status() == 200;
                }
            }
        }
        return all;
    }

    /** Each as DROP names it. */
    private List<String> sources() {
        JsonNode lists = client.ksql("SHOW STREAMS; SHOW TABLES;");
        List<String> sources = new ArrayList<>();
        lists.at("/1/tables").forEach(table -> sources.add("TABLE " + quotedName(table)));
        lists.at("/0/streams").forEach(stream -> sources.add("STREAM " + quotedName(stream)));
        return sources;
    }

    private static String quotedName(JsonNode source) {
        return "`" + source.path("name").asText().replace("`", "``") + "`";
    }

    @Override
    public void close() {
        client.close();
        broker.close();
        server.close();
        try {
            Utils.delete(directory.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
