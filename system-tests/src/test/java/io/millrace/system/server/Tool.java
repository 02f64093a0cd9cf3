package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What came of running an outside program in the directory of the npm clients. The output includes standard error. */
record Tool(int exitCode, String output) {
    private static final Path CLIENTS = Node.CHECKOUT.resolve("system-tests/clients");

    static Tool run(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(Programs.require(program).toString()));
        command.addAll(List.of(arguments));
        try {
            Path log = Files.createTempFile(Node.CHECKOUT.resolve("system-tests/target"), "tool-", ".log");
            Process process = new ProcessBuilder(command)
                    .directory(CLIENTS.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            process.getOutputStream().close();
            process.onExit()
                    .completeOnTimeout(process, Eventually.LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .join();
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            int exitCode = process.destroyForcibly().onExit().join().exitValue();
            Tool result = new Tool(exitCode, new String(Files.readAllBytes(log), UTF_8));
            Files.delete(log);
            return result;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The output of a run that must have succeeded. */
    String succeeded() {
        assertThat(exitCode).as(output).isZero();
        return output;
    }

    /** Runs a script that makes its own assertions, and ends by saying so. */
    static void node(String script, String url) {
        if (!Files.isDirectory(CLIENTS.resolve("node_modules"))) {
            throw Programs.missing("node_modules (run npm ci in system-tests/clients)");
        }
        assertThat(run("node", script, url).succeeded()).endsWith("done\n");
    }
}
