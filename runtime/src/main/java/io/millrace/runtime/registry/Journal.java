package io.millrace.runtime.registry;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the embedded registry keeps its entries. It has one writer. Its calls fail with a {@link SqlException}. */
public interface Journal {
    Journal NONE = new Journal() {
        @Override
        public Map<String, JsonNode> read() {
            return Map.of();
        }

        @Override
        public void write(String key, @Nullable JsonNode value) {}
    };

    /** The last value of each key. */
    Map<String, JsonNode> read();

    /** Returns once the change is durable. Null removes the key. */
    void write(String key, @Nullable JsonNode value);
}
