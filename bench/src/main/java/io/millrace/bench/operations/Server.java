package io.millrace.bench.operations;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.client.Client;
import io.millrace.client.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** The real server with default settings. */
final class Server implements AutoCloseable {
    private static final Session FROM_THE_START = new Session(Map.of("auto.offset.reset", "earliest"), Map.of());

    private final Child process;
    private final Client client;

    Server(Checkout checkout, ProcessBuilder command) throws IOException {
        process = new Child("Millrace", command, checkout.scratch("millrace.log"));
        client = new Client(process.await("Millrace is listening on "));
    }

    /** For a new cluster. */
    static ProcessBuilder command(Checkout checkout, Broker broker, Path data, String memory) {
        return checkout.millrace(
                "server",
                "--bootstrap-servers=" + broker.address(),
                "--data-dir=" + data,
                "--port=0",
                "--pg-port=0",
                "--service-id=" + UUID.randomUUID(),
                "--memory=" + memory);
    }

    Child process() {
        return process;
    }

    void execute(String sql) throws InterruptedException {
        client.execute(sql, FROM_THE_START);
    }

    @Override
    public void close() {
        process.close();
    }
}
