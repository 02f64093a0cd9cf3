package io.millrace.runtime.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.cluster.ProcessingLog;
import org.jspecify.annotations.Nullable;

/** An entry of the processing log, as ksqlDB lays it out. */
final class ProcessingLogRecord {
    static final String COLUMNS = """
            logger STRING, level STRING, time BIGINT, message STRUCT<
              type INT,
              deserializationError STRUCT<
                target STRING, errorMessage STRING, recordB64 STRING, cause ARRAY<STRING>, `topic` STRING>,
              recordProcessingError STRUCT<errorMessage STRING, record STRING, cause ARRAY<STRING>>,
              productionError STRUCT<errorMessage STRING>,
              serializationError STRUCT<
                target STRING, errorMessage STRING, record STRING, cause ARRAY<STRING>, `topic` STRING>,
              kafkaStreamsThreadError STRUCT<errorMessage STRING, threadName STRING, cause ARRAY<STRING>>>""";

    private ProcessingLogRecord() {}

    private static ObjectNode start(String logger, long timeMillis) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("logger", "processing." + logger)
                .put("level", "ERROR")
                .put("time", timeMillis);
    }

    static byte[] encodeStop(String query, ProcessingLog.Stop why, String topic, String text, long timeMillis) {
        ObjectNode json = start(query + "." + why, timeMillis);
        ObjectNode message = json.putObject("message").put("type", 2 + why.ordinal());
        ObjectNode error = switch (why) {
            case REFUSED_BY_KAFKA -> message.putObject("productionError");
            case UNWRITABLE_VALUE -> message.putObject("serializationError").put("topic", topic);
            case OTHER ->
                message.putObject("kafkaStreamsThreadError")
                        .put("threadName", Thread.currentThread().getName());
        };
        error.put("errorMessage", text);
        if (why != ProcessingLog.Stop.REFUSED_BY_KAFKA) {
            error.putArray("cause").add(text);
        }
        return json.toString().getBytes(UTF_8);
    }

    static byte[] encode(ProcessingLog.Entry entry, long timeMillis, byte @Nullable [] payload) {
        ObjectNode json = start(entry.query() + "." + entry.reason(), timeMillis);
        ProcessingLog.Payload unreadable = entry.unreadable();
        ObjectNode message = json.putObject("message").put("type", unreadable == null ? 1 : 0);
        ObjectNode error = message.putObject(unreadable == null ? "recordProcessingError" : "deserializationError");
        error.put(
                "errorMessage",
                entry.reason() + " at topic " + entry.topic() + ", partition " + entry.partition() + ", offset "
                        + entry.offset() + ": " + entry.detail());
        error.putArray("cause").add(entry.detail());
        if (unreadable != null) {
            error.put("target", unreadable.key() ? "key" : "value")
                    .put("topic", entry.topic())
                    .put("recordB64", payload);
        }
        return json.toString().getBytes(UTF_8);
    }
}
