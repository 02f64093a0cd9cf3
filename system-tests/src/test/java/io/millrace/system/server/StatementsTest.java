package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.server.Api.Reply;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class StatementsTest {
    private final Api api = Node.shared().api();
    private final Kafka kafka = Node.shared().kafka();

    private static String stream(String name, int partitions) {
        return "CREATE STREAM %s (k STRING KEY, v INT) WITH (kafka_topic='%s', partitions=%d, value_format='JSON');"
                .formatted(name, name, partitions);
    }

    @Test
    void answersEachStatementWithItsEntity() {
        JsonNode reply = api.ksql("""
                DEFINE place = 'shapes';
                CREATE STREAM shapes (id BIGINT KEY, price DECIMAL(6, 2), tags ARRAY<STRING>)
                  WITH (kafka_topic='${place}', partitions=3, value_format='JSON');
                INSERT INTO shapes (id) VALUES (1);
                CREATE STREAM IF NOT EXISTS shapes (a INT) WITH (kafka_topic='shapes', value_format='JSON');
                DESCRIBE shapes; SHOW STREAMS; SHOW TOPICS; SHOW VARIABLES; UNDEFINE nothing;
                """);

        assertThat(reply.findValuesAsText("@type"))
                .containsExactly(
                        "currentStatus",
                        "warning_entity",
                        "sourceDescription",
                        "streams",
                        "kafka_topics",
                        "variables",
                        "warning_entity");
        assertThat(reply.at("/0/commandId").asText()).isEqualTo("stream/`SHAPES`/create");
        assertThat(reply.at("/0/commandStatus"))
                .isEqualTo(Api.parse("{\"status\":\"SUCCESS\",\"message\":\"Stream created\",\"queryId\":null}"));
        assertThat(reply.at("/2/sourceDescription/partitions").asInt()).isEqualTo(3);
        assertThat(reply.at("/2/sourceDescription/fields")).isEqualTo(Api.parse("""
                [{"name":"ID","type":"KEY","schema":{"type":"BIGINT","fields":null,"memberSchema":null}},
                 {"name":"PRICE","schema":{"type":"DECIMAL","fields":null,"memberSchema":null,
                   "parameters":{"precision":6,"scale":2}}},
                 {"name":"TAGS","schema":{"type":"ARRAY","fields":null,
                   "memberSchema":{"type":"STRING","fields":null,"memberSchema":null}}}]"""));
        assertThat(reply.at("/3/streams")).contains(Api.parse("""
                {"type":"STREAM","name":"SHAPES","topic":"shapes","keyFormat":"KAFKA","valueFormat":"JSON",
                 "isWindowed":false}"""));
        assertThat(reply.at("/4/topics").findValuesAsText("name"))
                .contains("shapes")
                .noneMatch(name -> name.startsWith("_"));
        assertThat(reply.at("/5/variables/0/value").asText()).isEqualTo("shapes");
    }

    @Test
    void answersEveryKindOfListing() {
        api.startQuery(stream("listed", 1) + "CREATE STREAM listed_copy AS SELECT * FROM listed;");

        JsonNode reply = api.ksql("""
                SET 'auto.offset.reset'='earliest'; SHOW PROPERTIES; SHOW ALL TOPICS EXTENDED;
                SHOW QUERIES EXTENDED; SHOW STREAMS EXTENDED; SHOW TYPES; EXPLAIN SELECT v FROM listed EMIT CHANGES;""");

        assertThat(reply.at("/0/overwrittenProperties").toString()).isEqualTo("[\"auto.offset.reset\"]");
        assertThat(reply.at("/1/topics")).anySatisfy(topic -> {
            assertThat(topic.path("name").asText()).endsWith("millrace_slots");
            assertThat(topic.path("consumerCount").asInt()).isEqualTo(2);
        });
        assertThat(reply.at("/2/queryDescriptions").findValuesAsText("id")).anyMatch(id -> id.contains("LISTED_COPY"));
        assertThat(reply.at("/3/sourceDescriptions").findValuesAsText("topic")).contains("listed", "LISTED_COPY");
        assertThat(reply.at("/4/types").isObject()).isTrue();
        assertThat(reply.at("/5/queryDescription/fields/0/name").asText()).isEqualTo("V");
    }

    @Test
    void wrongSqlAnywhereInAScriptChangesNothing() {
        String script = stream("untouched", 1) + "\nCREATE STREAM other AS SELECT k, vv FROM untouched;";

        Reply reply = api.tryKsql(script);

        assertThat(reply.errorCode()).isEqualTo(40001);
        JsonNode error = reply.json();
        assertThat(error.path("@type").asText()).isEqualTo("statement_error");
        assertThat(error.path("code").asText()).isEqualTo("COLUMN_NOT_FOUND");
        assertThat(error.path("statementText").asText()).startsWith("CREATE STREAM other");
        assertThat(error.path("message").asText())
                .startsWith("line 2:34: " + error.path("reason").asText());
        assertThat(script.substring(
                        error.at("/position/start").asInt(),
                        error.at("/position/end").asInt()))
                .isEqualTo("vv");
        assertThat(api.tryKsql("DESCRIBE untouched;").json().path("code").asText())
                .isEqualTo("SOURCE_NOT_FOUND");
        assertThat(kafka.topics()).doesNotContain("untouched");
    }

    @Test
    void aTopicThatKafkaRefusesLeavesNoOtherBehind() {
        api.ksql(stream("modest", 1));
        String greedy = "CREATE TABLE greedy WITH (replicas=3) AS SELECT v, COUNT(*) FROM modest GROUP BY v;";

        for (String script : List.of(greedy, stream("before_greedy", 1) + greedy)) {
            Reply reply = api.tryKsql(script);
            assertThat(reply.errorCode()).isEqualTo(40001);
            assertThat(reply.json().path("reason").asText()).contains("GREEDY");
        }

        assertThat(kafka.topics()).noneMatch(name -> name.contains("GREEDY") || name.equals("before_greedy"));
    }

    @Test
    void aQueryStartsAfterWhatItsSourceHeldWhenItWasCreated() {
        api.ksql(stream("recent", 2) + "INSERT INTO recent VALUES ('a', 1);"
                + "CREATE STREAM recent_copy AS SELECT * FROM recent; INSERT INTO recent VALUES ('a', 2);");

        api.awaitRows("SELECT * FROM recent_copy;", "[\"a\",2]");
    }

    @Test
    void dropStopsTheQueryAndFreesItsTopicsAtOnce() {
        String create = "SET 'auto.offset.reset'='earliest';"
                + "CREATE TABLE fleeting WITH (partitions=%d) AS SELECT v, COUNT(*) AS n FROM lasting GROUP BY v;";
        api.ksql(stream("lasting", 2) + "INSERT INTO lasting VALUES ('a', 7);");
        String first = api.startQuery(create.formatted(2));
        api.awaitRows("SELECT * FROM fleeting;", "[7,1]");
        assertThat(kafka.topics())
                .filteredOn(name -> name.contains(first + "-"))
                .hasSize(2);

        String second = api.startQuery("DROP TABLE fleeting DELETE TOPIC;" + create.formatted(3));

        assertThat(second).isNotEqualTo(first);
        assertThat(kafka.topics()).noneMatch(name -> name.contains(first + "-"));
        api.awaitRows("SELECT * FROM fleeting;", "[7,1]");
        assertThat(kafka.read("FLEETING")).hasSize(1);
    }

    @Test
    void aTerminatedQueryWritesNoMoreAndItsTableStaysReadable() {
        String stopped =
                api.startQuery(stream("ticks", 1) + "CREATE TABLE frozen AS SELECT k, SUM(v) FROM ticks GROUP BY k;");
        api.ksql("CREATE TABLE moving AS SELECT k, SUM(v) FROM ticks GROUP BY k; INSERT INTO ticks VALUES ('a', 1);");
        api.awaitRows("SELECT * FROM frozen;", "[\"a\",1]");

        api.ksql("TERMINATE " + stopped + "; INSERT INTO ticks VALUES ('a', 1);");

        api.awaitRows("SELECT * FROM moving;", "[\"a\",2]");
        api.awaitRows("SELECT * FROM frozen;", "[\"a\",1]");
        assertThat(api.ksql("SHOW QUERIES;").findValuesAsText("id")).noneMatch(id -> id.contains("FROZEN"));
    }

    @Test
    void rowsReachATopicThatWasMadeAnewWithOtherPartitions() {
        api.ksql(stream("reborn", 4) + "INSERT INTO reborn VALUES ('d', 1); INSERT INTO reborn VALUES ('a', 1);");

        api.ksql("DROP STREAM reborn DELETE TOPIC;" + stream("reborn", 1) + "INSERT INTO reborn VALUES ('d', 2);"
                + "INSERT INTO reborn VALUES ('a', 2);");

        assertThat(api.rows("SELECT * FROM reborn;")).containsExactly("[\"d\",2]", "[\"a\",2]");
    }

    @Test
    void countsWhatAQueryReadsWritesAndSkips() {
        String id = api.startQuery(stream("mixed", 1) + "CREATE STREAM sifted AS SELECT * FROM mixed WHERE v > 1;");
        kafka.write(List.of(
                new ProducerRecord<>("mixed", "a", "{\"v\":1}"),
                new ProducerRecord<>("mixed", "a", "not JSON"),
                new ProducerRecord<>("mixed", "a", "{\"v\":2}")));

        api.awaitCaughtUp(id);

        JsonNode description = api.ksql("DESCRIBE sifted EXTENDED;").at("/0/sourceDescription");
        assertThat(description.path("statistics").asText()).isEqualTo("records-in: 3  records-out: 1  filtered: 1");
        assertThat(description.path("errorStats").asText()).isEqualTo("skipped-unreadable: 1");
        assertThat(description.findValue("consumerOffset").asInt()).isEqualTo(3);
    }

    @Test
    void aQueryWhoseTopicIsDeletedFailsAloneAndCanBeDropped() {
        String id = api.startQuery(stream("vanishing", 1) + "CREATE STREAM orphan AS SELECT * FROM vanishing;");
        api.ksql("INSERT INTO vanishing VALUES ('a', 1);");
        api.awaitCaughtUp(id);

        Kafka.await(kafka.admin().deleteTopics(List.of("vanishing")).all());

        Eventually.holds(() -> assertThat(api.ksql("SHOW QUERIES;").at("/0/queries"))
                .filteredOn(query -> query.path("state").asText().equals("ERROR"))
                .extracting(query -> query.path("id").asText())
                .containsExactly(id));
        assertThat(api.ksql("EXPLAIN " + id + ";").findValuesAsText("errorMessage"))
                .anyMatch(message -> message.contains("vanishing"));
        assertThat(api.tryKsql("INSERT INTO vanishing VALUES ('a', 1);")
                        .json()
                        .path("code")
                        .asText())
                .isEqualTo("TOPIC_NOT_FOUND");
        assertThat(api.ksql("DROP STREAM orphan DELETE TOPIC;")
                        .at("/0/commandStatus/message")
                        .asText())
                .endsWith("was dropped.");
    }

    @Test
    void takesSettingsAndVariablesFromTheRequest() {
        Reply reply = api.post(
                "/ksql",
                Api.json(Map.of(
                        "ksql",
                        "CREATE STREAM ${name} (v INT) WITH (kafka_topic='configured', partitions=1);",
                        "sessionVariables",
                        Map.of("NAME", "configured"),
                        "streamsProperties",
                        Map.of("ksql.persistence.default.format.value", "JSON"),
                        "commandSequenceNumber",
                        -1)));

        assertThat(reply.json().at("/0/commandId").asText()).isEqualTo("stream/`CONFIGURED`/create");
    }
}
