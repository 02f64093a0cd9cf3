package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.client.Credentials;
import io.millrace.client.Millrace;
import io.millrace.server.access.Privilege;
import io.millrace.server.access.UsersFile;
import io.millrace.system.Programs;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The web console in a real browser. The script leaves its screenshots in {@code target/console}. */
class ConsoleTest {
    @Test
    @Tag("slow")
    void aUserQueriesFollowsTheLineageAndFindsABadRecord(@TempDir Path data) throws InterruptedException {
        Programs.require("chromium");
        UsersFile users = new UsersFile(data.resolve("users"));
        users.put("ann", "pässword", Privilege.ADMIN);
        try (Node node =
                Node.start(data.resolve("node"), "--users", users.path().toString())) {
            Millrace.connect(node.api().url(), Credentials.password("ann", "pässword"))
                    .execute("""
                    CREATE STREAM orders (shop STRING, item STRING, amount DECIMAL(20, 2))
                      WITH (kafka_topic='orders', partitions=2, value_format='JSON');""");
            node.kafka().write(List.of(new ProducerRecord<>("orders", 1, null, "{\"amount\": \"lots\"}")));
            Tool.node("console.js", node.api().url());
        }
    }

    @Test
    void noOtherSiteMayFrameItOrGiveItScripts() {
        try (RawSocket browser = new RawSocket(Node.shared().api().url())) {
            assertThat(browser.send("GET /ui/ HTTP/1.0\r\n\r\n").awaitEnd())
                    .containsIgnoringCase("Content-Security-Policy: default-src 'self';")
                    .contains("frame-ancestors 'none'");
        }
    }

    @Test
    void servesOnlyItsOwnFiles() {
        Api api = Node.shared().api();
        assertThat(api.get("/ui/").body()).contains("<title>Millrace");
        assertThat(api.get("/ui/codemirror.js").contentType()).startsWith("text/javascript");
        for (String other : List.of("/ui/none.js", "/ui/..%2fhttp%2fopenapi.json", "/ui/main.class")) {
            assertThat(api.get(other).status()).as(other).isEqualTo(404);
        }
    }
}
