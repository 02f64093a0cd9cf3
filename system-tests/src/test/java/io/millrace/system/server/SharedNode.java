package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One node with an embedded broker, for all the tests that leave it running. What a test class made there is removed
 * after it, so its names cannot clash with another's. JUnit finds this class as a service.
 */
public final class SharedNode implements AfterAllCallback {
    private static boolean used;

    /** A class of its own, so that it starts on first use, and only once even if that fails. */
    private static final class Started {
        static final Node NODE = start();
        static final Set<String> OWN_TOPICS = NODE.kafka().topics();

        private static Node start() {
            Path directory = Node.CHECKOUT.resolve("system-tests/target/shared-node");
            Node.delete(directory);
            Node node = Node.start(directory, "-D", "ksql.max.push.queries=8");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                node.close();
                Node.delete(directory);
            }));
            return node;
        }
    }

    static Node get() {
        Node node = Started.NODE;
        used = true;
        return node;
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (used && context.getRequiredTestClass().getEnclosingClass() == null) {
            clear();
        }
    }

    static void clear() {
        dropAll(Started.NODE.api());
        deleteTopics(Started.NODE.kafka());
    }

    /** Each round drops what nothing else reads. */
    private static void dropAll(Api api) {
        api.ksql("TERMINATE ALL;");
        Eventually.holds(() -> {
            List<String> drops = new ArrayList<>();
            for (String kind : List.of("view", "table", "stream")) {
                for (JsonNode source : api.ksql("SHOW " + kind + "s;").path(0).path(kind + "s")) {
                    drops.add(
                            "DROP " + kind + " `" + source.path("name").asText().replace("`", "``") + "`;");
                }
            }
            assertThat(drops.stream()
                            .map(api::tryKsql)
                            .filter(reply -> reply.status() != 200)
                            .toList())
                    .isEmpty();
        });
    }

    /** The internal ones are left to the node. */
    private static void deleteTopics(Kafka kafka) {
        Eventually.holds(() -> {
            Set<String> topics = new HashSet<>(kafka.topics());
            topics.removeIf(topic -> topic.startsWith("_") || Started.OWN_TOPICS.contains(topic));
            kafka.admin().deleteTopics(topics);
            assertThat(topics).isEmpty();
        });
    }
}
