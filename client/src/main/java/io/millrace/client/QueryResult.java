package io.millrace.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * A running SELECT.
 *
 * @param keyColumns the places of the columns that identify a row. Only the changes of a table have them
 */
public record QueryResult(List<String> columns, List<Integer> keyColumns, Feed<Row> rows) implements AutoCloseable {
    /** A deleted row keeps its key columns; the others are null. */
    public record Row(List<JsonNode> values, boolean deleted) {}

    /** @param first what a decoder gives before the rows, whose only value is the server's header */
    static QueryResult of(Row first, Feed<Row> rows) {
        JsonNode header = first.values().get(0);
        List<String> columns = header.has("schema")
                ? columnNames(header.path("schema").asText())
                : header.path("columnNames").valueStream().map(JsonNode::asText).toList();
        List<Integer> key = header.path("keyColumns")
                .valueStream()
                .map(name -> columns.indexOf(name.asText()))
                .toList();
        return new QueryResult(columns, key, rows);
    }

    /**
     * Decodes the enveloped format, the only one that shows deletions. It goes by tokens, since the comma and line
     * break after an element may come only with the next one.
     */
    static void decode(InputStream body, Feed.Sink<Row> rows) throws IOException, InterruptedException {
        try (JsonParser parser = Json.FACTORY.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_ARRAY) {
                throw new IOException("the reply is not a query result");
            }
            decodeMessages(parser, rows);
        }
    }

    /** The same messages, with no array around them. */
    static void decodeChanges(InputStream body, Feed.Sink<Row> rows) throws IOException, InterruptedException {
        try (JsonParser parser = Json.FACTORY.createParser(body)) {
            decodeMessages(parser, rows);
        }
    }

    private static void decodeMessages(JsonParser parser, Feed.Sink<Row> rows)
            throws IOException, InterruptedException {
        while (parser.nextToken() == JsonToken.START_OBJECT) {
            JsonNode element = Json.read(parser);
            if (element.hasNonNull("header")) {
                rows.accept(new Row(List.of(element.path("header")), false));
            } else if (element.hasNonNull("row")) {
                JsonNode row = element.path("row");
                rows.accept(new Row(
                        row.path("columns").valueStream().toList(),
                        row.path("tombstone").asBoolean()));
            } else if (element.hasNonNull("errorMessage")) {
                throw new Refusal(element.path("errorMessage"));
            }
        }
    }

    /** Takes the names from text such as {@code `ID` STRING KEY, `AT` STRUCT<`X` DOUBLE>}. */
    private static List<String> columnNames(String schema) {
        List<String> names = new ArrayList<>();
        int depth = 0;
        for (int i = 0; i < schema.length(); i++) {
            char c = schema.charAt(i);
            if (c == '<' || c == '>') {
                depth += c == '<' ? 1 : -1;
            } else if (c == '`') {
                int end = closingBacktick(schema, i);
                if (depth == 0) {
                    names.add(schema.substring(i + 1, end).replace("``", "`"));
                }
                i = end;
            }
        }
        return names;
    }

    private static int closingBacktick(String schema, int opening) {
        int at = schema.indexOf('`', opening + 1);
        while (at >= 0 && schema.startsWith("``", at)) {
            at = schema.indexOf('`', at + 2);
        }
        return at < 0 ? schema.length() : at;
    }

    @Override
    public void close() {
        rows.close();
    }
}
