package io.millrace.bench.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.registry.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** The same events in Avro, by way of Avro's own library, and a registry for their schemas. */
final class AvroTopics implements AutoCloseable {
    /** In the order in which they are registered, so that the first has the id 1. */
    static final List<Schema> SCHEMAS = List.of(
            SchemaBuilder.record("Bid")
                    .fields()
                    .requiredLong("auction")
                    .requiredLong("bidder")
                    .requiredLong("price")
                    .requiredString("channel")
                    .requiredString("url")
                    .requiredLong("dateTime")
                    .optionalString("extra")
                    .endRecord(),
            SchemaBuilder.record("Auction")
                    .fields()
                    .requiredLong("id")
                    .requiredString("itemName")
                    .requiredString("description")
                    .requiredLong("initialBid")
                    .requiredLong("reserve")
                    .requiredLong("dateTime")
                    .requiredLong("expires")
                    .requiredLong("seller")
                    .requiredLong("category")
                    .optionalString("extra")
                    .endRecord());

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int PREFIX_BYTES = 5;

    private final Registry registry = Registry.inMemory();
    private final Map<Integer, GenericDatumReader<Object>> readers = new HashMap<>();
    private final HttpServer server;

    AvroTopics(Input input) throws IOException {
        List<String> topics = List.of(input.bidsTopic(), input.auctionsTopic());
        for (int index = 0; index < topics.size(); index++) {
            registry.register(
                    topics.get(index) + "-value",
                    new SchemaText(Language.AVRO, SCHEMAS.get(index).toString(), List.of()));
        }
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Transport.Reply reply = registry.transport()
                    .call(
                            exchange.getRequestMethod(),
                            exchange.getRequestURI().toString(),
                            JSON.readTree(exchange.getRequestBody()));
            exchange.sendResponseHeaders(reply.status(), 0);
            exchange.getResponseBody().write(JSON.writeValueAsBytes(reply.body()));
        }
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    static byte[] fromJson(byte[] json, int schemaId) {
        Schema schema = SCHEMAS.get(schemaId - 1);
        try {
            GenericData.Record record = new GenericData.Record(schema);
            JSON.readTree(json)
                    .forEachEntry((name, value) ->
                            record.put(name, value.isNumber() ? (Object) value.asLong() : value.asText()));
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            out.write(ByteBuffer.allocate(PREFIX_BYTES).putInt(1, schemaId).array());
            new GenericDatumWriter<>(schema).write(record, EncoderFactory.get().directBinaryEncoder(out, null));
            return out.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] toJson(byte[] avro) {
        GenericDatumReader<Object> reader = readers.computeIfAbsent(
                ByteBuffer.wrap(avro).getInt(1),
                id -> new GenericDatumReader<>(new Schema.Parser()
                        .parse(registry.byId(id).orElseThrow().schema().text())));
        try {
            return reader.read(
                            null,
                            DecoderFactory.get().binaryDecoder(avro, PREFIX_BYTES, avro.length - PREFIX_BYTES, null))
                    .toString()
                    .getBytes(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
