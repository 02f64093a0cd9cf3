package io.millrace.cli.load;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Json;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** JSON objects, one after another or inside an array. */
final class JsonRows implements RowReader {
    private final JsonParser parser;
    private boolean inArray;
    private long line = 1;

    JsonRows(Reader text) throws IOException {
        parser = Json.FACTORY.createParser(text);
    }

    @Override
    public @Nullable JsonNode next() throws IOException {
        JsonToken token = nextToken();
        while (token == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
            inArray = !inArray;
            token = nextToken();
        }
        if (token == null) {
            return null;
        }
        if (token != JsonToken.START_OBJECT) {
            throw new BadInput("a row must be a JSON object");
        }
        return Json.read(parser);
    }

    @Override
    public long line() {
        return line;
    }

    private @Nullable JsonToken nextToken() throws IOException {
        try {
            return parser.nextToken();
        } finally {
            line = parser.currentLocation().getLineNr();
        }
    }
}
