package io.millrace.runtime.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.WriterSchemas;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpTransportTest {
    private static final String FOUND = "{\"schema\":\"\\\"int\\\"\"}";

    private final List<HttpServer> servers = new ArrayList<>();
    private final List<Headers> requests = Collections.synchronizedList(new ArrayList<>());

    private String serve(int status, String body) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.add(exchange.getRequestHeaders());
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(body.getBytes(UTF_8));
            }
        });
        server.start();
        servers.add(server);
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @AfterEach
    void stop() {
        servers.forEach(server -> server.stop(0));
    }

    private static Registry registry(String url, String... settings) {
        Map<String, String> all = new HashMap<>(Map.of(HttpTransport.URL, url));
        for (int at = 0; at < settings.length; at += 2) {
            all.put(HttpTransport.PREFIX + settings[at], settings[at + 1]);
        }
        return new Registry(new HttpTransport(all), Runnable::run);
    }

    @Test
    void sendsEachKindOfCredentials() throws IOException {
        String url = serve(200, FOUND);

        registry(url, "basic.auth.credentials.source", "USER_INFO", "basic.auth.user.info", "ann:p@ss")
                .byId(1);
        registry(url.replace("//", "//ann:p%40ss@"), "basic.auth.credentials.source", "URL")
                .byId(1);
        registry(url + "/", "bearer.auth.token", "t", "bearer.auth.logical.cluster", "lsrc-1")
                .byId(1);

        assertThat(requests)
                .extracting(headers -> headers.getFirst("Authorization"))
                .containsExactly("Basic YW5uOnBAc3M=", "Basic YW5uOnBAc3M=", "Bearer t");
        assertThat(requests.get(2).getFirst("target-sr-cluster")).isEqualTo("lsrc-1");
    }

    @Test
    void movesToTheNextUrlAndStaysThere() throws IOException {
        Registry registry = registry(serve(503, "") + " , " + serve(200, FOUND));

        assertThat(registry.byId(1)).isPresent();
        assertThat(registry.byId(2)).isPresent();
        assertThat(requests).hasSize(3);
    }

    @Test
    void onlyTheRegistrysOwnWordMakesARecordUnreadable() throws IOException {
        WriterSchemas lacking = registry(serve(404, "{\"error_code\":40403}")).writerSchemas();
        assertThatThrownBy(() -> lacking.get("1")).isInstanceOf(FormatException.class);

        for (String url : List.of(
                serve(404, "<html>"),
                serve(401, ""),
                serve(429, "{}"),
                serve(200, "<html>"),
                serve(200, "{}"),
                serve(302, ""),
                serve(500, ""))) {
            assertThatThrownBy(() -> registry(url.replace("//", "//ann:secret@"))
                            .writerSchemas()
                            .get("1"))
                    .isInstanceOf(WriterSchemas.Pending.class)
                    .hasMessageContaining("schema registry")
                    .hasMessageNotContaining("secret");
        }
    }

    @Test
    void wrongSettingsAreNamedButNotShown() throws IOException {
        String url = serve(200, FOUND);

        assertThatThrownBy(() -> registry("ann:secret@registry"))
                .hasMessageContaining("registry.url")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() -> registry(url, "basic.auth.credentials.source", "USER_INFO"))
                .hasMessageContaining("basic.auth.user.info");
        assertThatThrownBy(() -> registry(url, "ssl.protocol", "TLSv9")).hasMessageContaining("TLSv9");
    }
}
