package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** What an operator can learn of a query, from Millrace and from Kafka. */
class StatusTest {
    private final Api api = Node.shared().api();
    private final Kafka kafka = Node.shared().kafka();

    private JsonNode explain(String id) {
        return api.ksql("EXPLAIN " + id + ";").at("/0/queryDescription");
    }

    private JsonNode listed(String id) {
        return api.ksql("SHOW QUERIES;")
                .at("/0/queries")
                .valueStream()
                .filter(query -> query.path("id").asText().equals(id))
                .findAny()
                .orElseThrow();
    }

    private void write(String topic, int count) {
        kafka.write(IntStream.range(0, count)
                .mapToObj(n -> new ProducerRecord<>(topic, "k" + n % 3, "{\"n\":" + n + "}"))
                .toList());
    }

    private long committedIn(String group) {
        Map<TopicPartition, OffsetAndMetadata> offsets =
                Kafka.await(kafka.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        return offsets.values().stream().mapToLong(OffsetAndMetadata::offset).sum();
    }

    @Test
    void aPausedQueryShowsItsLagHereAndToKafkasTools() {
        String id = api.startQuery("""
                CREATE STREAM gauged (k STRING KEY, n INT) WITH (kafka_topic='gauged', partitions=2, value_format='JSON');
                CREATE STREAM gauged_copy AS SELECT * FROM gauged;""");
        write("gauged", 5);
        api.awaitCaughtUp(id);
        api.ksql("PAUSE " + id + ";");
        write("gauged", 7);

        JsonNode query = listed(id);
        assertThat(query.path("state").asText()).isEqualTo("PAUSED");
        assertThat(query.path("lag").asLong()).isEqualTo(7);
        assertThat(query.path("nodes").toString()).isEqualTo("{\"" + api.url().substring("http://".length()) + "\":2}");
        assertThat(query.path("lastError").isNull()).isTrue();
        Eventually.holds(() -> assertThat(listed(id).path("lagMillis").asLong()).isPositive());
        assertThat(api.get("/clusterStatus")
                        .json()
                        .at("/queries/" + id + "/lag")
                        .asLong())
                .isEqualTo(7);
        String group = explain(id).path("consumerGroupId").asText();
        Eventually.holds(() -> assertThat(committedIn(group)).isEqualTo(5));

        api.ksql("RESUME " + id + ";");
        Eventually.holds(() -> assertThat(committedIn(group)).isEqualTo(12));
        assertThat(listed(id).path("lag").toString()).isEqualTo("0");
        assertThat(listed(id).path("lagMillis").toString()).isEqualTo("0");

        api.ksql("DROP STREAM gauged_copy;");
        Eventually.holds(() -> assertThat(Kafka.await(kafka.admin().listGroups().all()))
                .extracting(GroupListing::groupId)
                .doesNotContain(group));
    }

    @Test
    void countsTheRowsOfEachOperatorAcrossRestartsOfItsTasks() {
        String id = api.startQuery("""
                CREATE STREAM sieved (k STRING KEY, n INT) WITH (kafka_topic='sieved', partitions=2, value_format='JSON');
                CREATE TABLE sieved_sums AS SELECT k, SUM(n) AS total FROM sieved WHERE n >= 6 GROUP BY k;""");
        write("sieved", 10);
        api.awaitCaughtUp(id);
        api.ksql("PAUSE " + id + "; RESUME " + id + ";");
        write("sieved", 10);
        api.awaitCaughtUp(id);

        Map<String, String> rows = new HashMap<>();
        explain(id)
                .path("operators")
                .forEach(operator -> rows.put(
                        operator.path("description").asText().split(" ", 2)[0],
                        operator.path("rowsIn") + ">" + operator.path("rowsOut")));
        assertThat(rows).containsEntry("Scan", "20>20").containsEntry("Filter", "20>8");
        assertThat(rows.get("Aggregate")).matches("8>[678]"); // Updates to a key may be merged.
        assertThat(rows.get("Write")).matches("([678])>\\1");
        assertThat(explain(id).findValues("stateBytes")).anyMatch(bytes -> bytes.asLong() > 0);
        api.ksql("DROP TABLE sieved_sums;");
    }
}
