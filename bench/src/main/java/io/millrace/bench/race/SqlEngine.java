package io.millrace.bench.race;

import java.util.List;

/** An engine that decides for itself which columns of a result go to a record's key. */
public interface SqlEngine extends Engine {
    /**
     * How a result is written. Its other columns are a JSON object in the value.
     *
     * @param upserts whether a record replaces the last with its key
     * @param jsonKey whether the key is JSON, or one column as Kafka's own serializers write it
     * @param windowBytes how many follow the key's columns
     */
    record Sink(boolean upserts, List<String> keyColumns, boolean jsonKey, int windowBytes) {}

    /** That of the query that was stopped last. */
    Sink sink();
}
