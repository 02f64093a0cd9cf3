package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class InsertsTest {
    private final Api api = Node.shared().api();
    private final Kafka kafka = Node.shared().kafka();

    private void declare(String name, String columns, int partitions) {
        api.ksql("CREATE STREAM %s (%s) WITH (kafka_topic='%s', partitions=%d, value_format='JSON');"
                .formatted(name, columns, name, partitions));
    }

    @Test
    void acknowledgesRowsUntilTheFirstBadOne() {
        declare("halting", "k STRING KEY, v INT", 1);

        JsonNode acks = api.post("/inserts-stream", """
                        {"target":"halting"}\r
                        {"k":"a","v":1}\r

                        {"k":"b","v":"two"}
                        {"k":"c","v":3}
                        """, "Accept", Api.ARRAY).json();

        assertThat(acks.findValuesAsText("status")).containsExactly("ok", "error");
        assertThat(acks.at("/1/seq").asInt()).isEqualTo(1);
        assertThat(acks.at("/1/error_code").asInt()).isEqualTo(40000);
        assertThat(acks.at("/1/reason").asText()).isEqualTo("V is of type INTEGER, which cannot hold \"two\"");
        assertThat(api.rows("SELECT * FROM halting;")).containsExactly("[\"a\",1]");
        assertThat(api.post("/inserts-stream", "{\"target\":\"halting\"}", "Accept", Api.ARRAY)
                        .body())
                .isEqualTo("[]");
    }

    @Test
    void acknowledgesOnlyTheLatestRowIfAsked() {
        declare("terse", "v INT", 2);

        String reply = api.post(
                        "/inserts-stream",
                        "{\"target\":\"terse\",\"acks\":\"latest\"}\n" + "{\"v\":1}\n".repeat(50_000) + "{\"v\":1} 2")
                .body();

        assertThat(reply.lines()).hasSizeLessThan(1_000);
        assertThat(reply)
                .contains("{\"status\":\"ok\",\"seq\":49999}\n{\"status\":\"error\",\"seq\":50000,", "more follows");
    }

    @Test
    void stopsAtARowThatIsTooLargeForKafka() {
        declare("bulky", "s STRING", 1);
        String huge = Api.json(Map.of("s", "x".repeat(2 << 20)));

        List<String> acks = api.post(
                        "/inserts-stream", "{\"target\":\"bulky\"}\n{\"s\":\"a\"}\n" + huge + "\n{\"s\":\"b\"}")
                .body()
                .lines()
                .toList();

        assertThat(acks).hasSize(2);
        assertThat(Api.parse(acks.get(1)).path("code").asText()).isEqualTo("LIMIT_EXCEEDED");
        assertThat(api.rows("SELECT * FROM bulky;")).containsExactly("[\"a\"]");
    }

    @Test
    void placesKeysAsKafkasProducerDoes() {
        declare("placed", "k STRING KEY, v INT", 5);

        api.insert(
                "placed",
                IntStream.range(0, 100)
                        .mapToObj(n -> "{\"k\":\"key" + n + "\"}")
                        .toList());

        assertThat(kafka.read("placed"))
                .hasSize(100)
                .allMatch(record -> record.partition() == Utils.toPositive(Utils.murmur2(record.key())) % 5);
    }

    @Test
    void spreadsRowsWithoutAKeyInOrderForAClientThatReadsOnlyWhenItHasSentAll() throws IOException {
        int rows = 400_000; // Their acknowledgements are more than the sockets hold.
        declare("spread", "n INT", 4);
        byte[] body = IntStream.range(0, rows)
                .mapToObj(n -> "{\"n\":" + n + "}\n")
                .collect(Collectors.joining("", "{\"target\":\"spread\"}\n", ""))
                .getBytes(UTF_8);
        URI url = URI.create(api.url());

        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            String head =
                    "POST /inserts-stream HTTP/1.1\r\nHost: %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n";
            socket.getOutputStream()
                    .write(head.formatted(url.getAuthority(), body.length).getBytes(UTF_8));
            socket.getOutputStream().write(body);
            String reply = new String(socket.getInputStream().readAllBytes(), UTF_8);
            assertThat(reply.lines().filter(line -> line.contains("\"ok\"")).count())
                    .isEqualTo(rows);
        }

        Map<Integer, List<Integer>> byPartition = kafka.read("spread").stream()
                .collect(Collectors.groupingBy(
                        ConsumerRecord::partition,
                        Collectors.mapping(
                                record -> Api.parse(Kafka.text(record.value()))
                                        .path("N")
                                        .asInt(),
                                Collectors.toList())));
        assertThat(byPartition.values())
                .hasSize(4)
                .allSatisfy(numbers -> assertThat(numbers).hasSize(rows / 4).isSorted());
    }

    @Test
    void everyTypeComesBackAsItWentIn() {
        declare(
                "typed",
                "b BOOLEAN, l BIGINT, d DOUBLE, m DECIMAL(4, 2), s STRING, y BYTES, day DATE, t TIME, ts TIMESTAMP,"
                        + " a ARRAY<INT>, p MAP<STRING, DOUBLE>, r STRUCT<at_day DATE>",
                1);

        api.insert("typed", List.of("""
                {"b":true,"l":9007199254740993,"d":1.5E10,"m":"1.005","s":"é\\n","y":"AQI=","day":"2025-03-09",\
                "t":"14:05:07","ts":"2025-03-09T14:05:00.25","a":[1,null],"p":{"x":2},"r":{"at_day":"1970-01-03"}}"""));

        assertThat(api.rows("SELECT * FROM typed;")).containsExactly("""
                [true,9007199254740993,1.5E10,1.01,"é\\n","AQI=","2025-03-09","14:05:07","2025-03-09T14:05:00.250",\
                [1,null],{"x":2.0},{"AT_DAY":2}]""");
    }
}
