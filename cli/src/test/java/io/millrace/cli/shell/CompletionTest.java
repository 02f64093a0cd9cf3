package io.millrace.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.FakeServer;
import io.millrace.client.Client;
import io.millrace.client.Session;
import java.io.IOException;
import java.util.List;
import org.jline.reader.Candidate;
import org.junit.jupiter.api.Test;

class CompletionTest {
    /** One reply that serves for every SHOW. */
    private static final String LISTS = """
            [{"streams":[{"name":"ORDERS"}],"tables":[{"name":"SHOPS"},{"name":"odd-one"}],
              "functions":[{"name":"ABS"},{"name":"UCASE"}],"queries":[{"id":"CTAS_SHOPS_1"}],
              "topics":[{"name":"orders.v1"}],"properties":[{"name":"auto.offset.reset","editable":true}]}]""";

    private static final String ORDERS = """
            [{"sourceDescription":{"fields":[{"name":"AMOUNT"},{"name":"PLACE","schema":{"fields":[{"name":"ZIP"}]}}]}}]""";
    private static final String SHOPS = """
            [{"sourceDescription":{"fields":[{"name":"CITY"}]}}]""";

    @Test
    void offersWhatFitsThePlace() throws IOException {
        try (FakeServer server = new FakeServer()) {
            server.on(
                    "/ksql",
                    request -> new FakeServer.Reply(
                            200, request.contains("SHOW") ? LISTS : request.contains("ORDERS") ? ORDERS : SHOPS));
            Names names = namesAt(server.url());
            assertThat(offers(names, "sel|")).containsExactly("select");
            assertThat(offers(names, "SELECT 1; DROP |"))
                    .contains("STREAM", "VIEW")
                    .doesNotContain("SELECT", "ORDERS");
            assertThat(offers(names, "SELECT * FROM |")).containsExactly("ORDERS", "SHOPS", "`odd-one`");
            assertThat(offers(names, "select * from orders o emit |")).containsExactly("changes", "final");
            assertThat(offers(names, "select a| from orders")).containsExactly("amount", "abs(", "all");
            assertThat(offers(names, "select s.| from orders o, shops as s")).containsExactly("city");
            assertThat(offers(names, "select place->| from orders")).containsExactly("zip");
            assertThat(offers(names, "SELECT * FROM shops; INSERT INTO orders (|"))
                    .contains("AMOUNT")
                    .doesNotContain("CITY");
            assertThat(offers(names, "drop table if exists s|")).containsExactly("shops");
            assertThat(offers(names, "watch select * from `o|")).containsExactly("orders", "`odd-one`");
            assertThat(offers(names, "create stream s (a big|")).containsExactly("bigint");
            assertThat(offers(names, "create stream s with (kaf|")).containsExactly("kafka_topic=");
            assertThat(offers(names, "TERMINATE C|")).containsExactly("CTAS_SHOPS_1");
            assertThat(offers(names, "PRINT o|")).containsExactly("'orders.v1'");
            assertThat(offers(names, "SET 'auto.o|")).containsExactly("auto.offset.reset'");
            assertThat(offers(names, "SELECT 'o|")).isEmpty();
            assertThat(offers(names, "help create v|")).containsExactly("view");
        }
    }

    @Test
    void keywordsNeedNoServer() throws IOException {
        FakeServer gone = new FakeServer();
        gone.close();
        assertThat(offers(namesAt(gone.url()), "select * from t wh|")).containsExactly("where");
        assertThat(offers(namesAt(gone.url()), "select * from o|")).isEmpty();
    }

    private static Names namesAt(String url) {
        return new Names(new SqlSession(new Client(url), Session.EMPTY));
    }

    private static List<String> offers(Names names, String marked) {
        return Completion.at(names, marked.replace("|", ""), marked.indexOf('|')).stream()
                .map(Candidate::value)
                .toList();
    }
}
