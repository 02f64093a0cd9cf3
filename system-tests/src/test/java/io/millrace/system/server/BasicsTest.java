package io.millrace.system.server;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The steps of examples/basics. */
@Tag("slow")
class BasicsTest {
    private static final Path EXAMPLE = Node.CHECKOUT.resolve("examples/basics");

    @Test
    void givesItsFiveResults(@TempDir Path directory) {
        try (Node node = Node.start(directory)) {
            node.run(EXAMPLE.resolve("sources.sql"));
            for (String name : List.of("customers", "clicks", "orders", "payments")) {
                node.load(name, EXAMPLE.resolve(name + ".csv"));
            }
            node.run(EXAMPLE.resolve("queries.sql"));

            Api api = node.api();
            api.awaitRows("SELECT user_id, clicks FROM busy_users;", "[\"u1\",12]");
            api.awaitRows("SELECT user_id, clicks FROM sessions;", "[\"u1\",12]", "[\"u1\",1]", "[\"u2\",2]");
            api.awaitRows("SELECT name FROM enriched WHERE order_id IN (102, 104);", "[\"Sluice Ltd\"]", "[null]");
            api.awaitRows("SELECT * FROM regions;", "[\"north\",3,40.00]", "[\"south\",1,35.50]", "[null,1,5.00]");
            api.awaitRows("SELECT id FROM unpaid;", "[102]", "[103]");
        }
    }
}
