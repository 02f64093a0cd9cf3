package io.millrace.server;

import io.millrace.client.Credentials;
import io.millrace.client.Millrace;
import io.millrace.runtime.extension.Extensions;
import io.millrace.server.boot.StartupException;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A whole server in this process, on free ports of the loopback interface. */
public final class EmbeddedMillrace extends Millrace {
    private final MillraceServer server;
    private final Extensions extensions;
    private final @Nullable TemporaryDirectory data;

    private EmbeddedMillrace(MillraceServer server, Extensions extensions, @Nullable TemporaryDirectory data) {
        super(server.url(), Credentials.NONE);
        this.server = server;
        this.extensions = extensions;
        this.data = data;
    }

    /**
     * With a broker of its own, and data that is deleted when it is closed.
     *
     * @param functions classes with methods that are marked {@code SqlFunction}
     */
    public static EmbeddedMillrace start(Class<?>... functions) {
        return start(Map.of(), functions);
    }

    /**
     * With any settings of a server, such as {@code bootstrap.servers} and {@code millrace.data.dir}.
     *
     * @throws StartupException if a setting or a function is wrong; nothing is then left running
     */
    public static EmbeddedMillrace start(Map<String, String> settings, Class<?>... functions) {
        Extensions extensions = Extensions.install(null, List.of(functions), Map.of());
        TemporaryDirectory data = null;
        try {
            List<String> refused = extensions.refusals();
            if (!refused.isEmpty()) {
                throw new StartupException(String.join("\n", refused));
            }
            Map<String, String> usual = new HashMap<>(Map.of(
                    ServerOptions.PORT,
                    "0",
                    ServerOptions.PG_PORT,
                    "0",
                    ServerOptions.KAFKA_PORT,
                    "0",
                    ServerOptions.MEMORY,
                    "512m"));
            if (!settings.containsKey(ServerOptions.DATA_DIR)) {
                data = new TemporaryDirectory(Path.of(System.getProperty("java.io.tmpdir")));
                usual.put(ServerOptions.DATA_DIR, data.path().toString());
            }
            return new EmbeddedMillrace(
                    MillraceServer.start(ServerOptions.of(List.of(usual, settings))), extensions, data);
        } catch (IOException | RuntimeException e) {
            release(extensions, data);
            throw e instanceof RuntimeException unchecked
                    ? unchecked
                    : new StartupException("Cannot make a data directory: " + e, e);
        }
    }

    /** Where other Kafka clients find the broker. */
    public String bootstrapServers() {
        return server.bootstrapServers();
    }

    @Override
    public void close() {
        server.close();
        release(extensions, data);
    }

    private static void release(Extensions extensions, @Nullable TemporaryDirectory data) {
        try (extensions) {
            if (data != null) {
                data.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
