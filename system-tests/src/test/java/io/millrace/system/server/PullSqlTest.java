package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Pull queries that join, group and sort: what the random queries leave out, and the limits. */
@Tag("slow")
class PullSqlTest {
    private static final int VISITS = 5_000;
    private static final String MEMORY = "millrace.query.pull.memory.bytes";
    private static final String TIMEOUT = "millrace.query.pull.timeout.ms";
    private static final String ENDLESS =
            "SELECT COUNT(*) FROM guests a, guests b, guests c WHERE a.town + b.town + c.town < 0;";

    private static Api api;

    @BeforeAll
    static void fill() {
        api = Node.shared().api();
        api.ksql("""
                CREATE TABLE towns (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='towns', partitions=2, format='JSON');
                CREATE STREAM stays (guest BIGINT KEY, town INT) WITH (kafka_topic='stays', partitions=3, format='JSON');
                CREATE TABLE guests AS SELECT guest, MAX(town) AS town FROM stays GROUP BY guest;
                INSERT INTO towns VALUES (0, 'Ayr'); INSERT INTO towns VALUES (1, 'Bath'); INSERT INTO towns VALUES (7, NULL);
                """);
        api.insert(
                "stays",
                IntStream.range(0, VISITS)
                        .mapToObj(n -> "{\"guest\":" + n + ",\"town\":" + n % 3 + "}")
                        .toList());
        assertThat(ask("SELECT COUNT(*) FROM guests, towns;", Map.of("millrace.query.pull.wait.ms", "100000"))
                        .body())
                .endsWith("[" + 3 * VISITS + "]\n");
    }

    private static Api.Reply ask(String sql, Map<String, String> properties) {
        return api.post("/query-stream", Api.json(Map.of("sql", sql, "properties", properties)));
    }

    @Test
    void selectsWithoutFrom() {
        assertThat(api.rows("SELECT 1 + 1, UCASE('a');")).containsExactly("[2,\"A\"]");
        assertThat(api.rows("SELECT EXPLODE(ARRAY[1, 2]);")).containsExactly("[1]", "[2]");
        assertThat(ask("SELECT *;", Map.of()).body()).contains("stands for no column");
        assertThat(ask("SELECT 1 EMIT CHANGES;", Map.of()).body()).contains("only a pull query");
    }

    @Test
    void sortsAndPages() {
        assertThat(api.rows("SELECT guest FROM guests ORDER BY town DESC, 1 LIMIT 3 OFFSET 1;"))
                .containsExactly("[5]", "[8]", "[11]");
        assertThat(api.rows("SELECT guest FROM stays ORDER BY guest OFFSET 4998;"))
                .containsExactly("[4998]", "[4999]");
        assertThat(api.rows("SELECT guest FROM guests ORDER BY guest LIMIT 0;")).isEmpty();
        assertThat(IntStream.range(0, 5)
                        .mapToObj(page -> api.rows(
                                "SELECT guest FROM guests ORDER BY town LIMIT 1000 OFFSET " + 1000 * page + ";"))
                        .flatMap(List::stream))
                .as("pages of an order with ties")
                .hasSize(VISITS)
                .doesNotHaveDuplicates();
    }

    @Test
    void groupsTablesAndHistories() {
        for (String source : List.of("guests", "stays")) {
            assertThat(api.rows("SELECT town, COUNT(*) FROM " + source + " GROUP BY town ORDER BY 2, town;"))
                    .containsExactly("[2,1666]", "[0,1667]", "[1,1667]");
            assertThat(api.rows("SELECT COUNT(*), MAX(town) FROM " + source + " WHERE guest < 0;"))
                    .containsExactly("[0,null]");
            assertThat(api.rows("SELECT COUNT(DISTINCT town) FROM " + source + ";"))
                    .containsExactly("[3]");
        }
    }

    @Test
    void pushesWorkToTheRows() {
        assertThat(plan("SELECT town, SUM(guest) FROM guests WHERE town > 0 GROUP BY town;"))
                .containsSubsequence("Merge", "Gather", "Partially aggregate", "Filter", "Read all of GUESTS");
        assertThat(plan("SELECT guest FROM guests ORDER BY town LIMIT 5 OFFSET 2;"))
                .containsSubsequence("Collect 5 rows after 2", "Gather", "Collect 7 rows");
        assertThat(plan("SELECT name FROM guests, towns WHERE town = id AND guest = 4;"))
                .contains("Look up 1 key in GUESTS");
    }

    private static String plan(String select) {
        return api.ksql("EXPLAIN " + select).findValue("executionPlan").asText();
    }

    /** The limit leaves no room for the guests, so only lookups can succeed. */
    @Test
    void aJoinOnAKeyLooksItUp() {
        Map<String, String> little = Map.of(MEMORY, "50000");
        assertThat(ask("SELECT name, town FROM towns LEFT JOIN guests ON guest = id ORDER BY id;", little)
                        .body())
                .endsWith("[\"Ayr\",0]\n[\"Bath\",1]\n[null,1]\n");
        assertThat(ask("SELECT name, town FROM towns LEFT JOIN guests ON guest + 0 = id;", little)
                        .body())
                .contains(MEMORY);
        assertThat(api.rows("SELECT COUNT(*), SUM(g.town) FROM stays s JOIN guests g ON s.guest = g.guest;"))
                .as("too many keys to look up")
                .containsExactly("[5000,4999]");
    }

    @Test
    void refusesWhatTakesTooMuch() {
        for (String sql : List.of(
                "SELECT * FROM guests ORDER BY town;",
                "SELECT guest, COUNT(*) FROM stays GROUP BY guest;",
                "SELECT ARRAY_LENGTH(COLLECT_LIST(guest)) FROM guests;",
                "SELECT SUM(guest) OVER (ORDER BY guest) FROM guests;")) {
            Api.Reply reply = ask(sql, Map.of(MEMORY, "50000"));
            assertThat(reply.json().path("code").asText()).as(sql).isEqualTo("LIMIT_EXCEEDED");
            assertThat(ask(sql, Map.of()).status()).isEqualTo(200);
        }
        assertThat(ask("SELECT * FROM guests ORDER BY town LIMIT 10;", Map.of(MEMORY, "50000"))
                        .status())
                .isEqualTo(200);
        assertThat(ask(ENDLESS, Map.of(TIMEOUT, "200")).body()).contains("LIMIT_EXCEEDED", TIMEOUT);
    }

    @Test
    void anUpdateThatWouldWriteTooMuchWritesNothing() {
        assertThat(api.tryKsql("UPDATE towns SET name = LPAD('a', 12000000, 'abcdefgh');")
                        .body())
                .contains("can change 32 MiB of rows, so this one has changed none");
    }

    @Test
    void longQueriesLetOthersThroughAndEndWithTheirClients() throws IOException {
        URI server = URI.create(api.url());
        String body = Api.json(Map.of("sql", ENDLESS));
        String running =
                "SELECT COUNT(*) FROM millrace_pull_queries WHERE statement LIKE 'SELECT COUNT(*) FROM guests a%';";
        List<Socket> clients = new ArrayList<>();
        for (int client = 0; client < 4; client++) { // More than there are threads.
            clients.add(new Socket(server.getHost(), server.getPort()));
            clients.get(client)
                    .getOutputStream()
                    .write(("POST /query-stream HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + body.length()
                                    + "\r\n\r\n" + body)
                            .getBytes(StandardCharsets.UTF_8));
        }
        api.awaitRows(running, "[4]");
        assertThat(api.rows("SELECT COUNT(*) FROM guests;")).containsExactly("[" + VISITS + "]");
        for (Socket client : clients) {
            client.close();
        }
        api.awaitRows(running, "[0]");
    }
}
