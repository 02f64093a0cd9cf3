package io.millrace.bench.core;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.millrace.bench.nexmark.Nexmark;
import io.millrace.client.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/**
 * The workloads as an expert would write them for Kafka Streams. Jackson's streaming parser takes only the wanted
 * fields and stops at the last of them, and whatever is stored or repartitioned is packed binary.
 */
final class StreamsTopology {
    static final String BY_BIDDER = "by-bidder";

    private static final Serde<Long> LONG = Serdes.Long();
    private static final Serde<byte[]> BYTES = Serdes.ByteArray();
    private static final Duration WINDOW = Duration.ofMillis(Workload.WINDOW_MILLIS);

    /** What SQL means by a window with no GRACE clause. */
    private static final Duration GRACE = Duration.ofDays(1).minus(WINDOW);

    private static final int COUNT = 0;
    private static final int TOTAL = 8;
    private static final int HIGHEST = 16;
    private static final int SELLER = 0;
    private static final int CATEGORY = 8;
    private static final int ITEM = 16;

    private record Bid(long bidder, long price) {}

    private interface Fields {
        void write(JsonGenerator json) throws IOException;
    }

    private StreamsTopology() {}

    static Topology of(Workload workload, String bidsTopic, String auctionsTopic, String sink) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<Long, Bid> bids =
                builder.stream(bidsTopic, Consumed.with(LONG, BYTES)).mapValues(StreamsTopology::readBid);
        switch (workload) {
            case FILTER ->
                bids.filter((auction, bid) -> bid.price() > Nexmark.TOP_DECILE_PRICE)
                        .mapValues(bid -> json(out -> writeBid(out, bid)))
                        .to(sink, Produced.with(LONG, BYTES));
            case WINDOW ->
                bids.groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, GRACE))
                        .aggregate(
                                () -> new byte[HIGHEST + Long.BYTES],
                                (auction, bid, totals) -> add(totals, bid.price()),
                                Materialized.with(LONG, BYTES))
                        .toStream()
                        .mapValues(StreamsTopology::totalsJson)
                        .to(
                                sink,
                                Produced.with(
                                        WindowedSerdes.timeWindowedSerdeFrom(Long.class, WINDOW.toMillis()), BYTES));
            case REGROUP ->
                bids.selectKey((auction, bid) -> bid.bidder())
                        .mapValues(Bid::price)
                        .groupByKey(Grouped.with(BY_BIDDER, LONG, LONG))
                        .aggregate(
                                () -> new byte[TOTAL + Long.BYTES],
                                (bidder, price, totals) -> add(totals, price),
                                Materialized.with(LONG, BYTES))
                        .toStream()
                        .mapValues(StreamsTopology::totalsJson)
                        .to(sink, Produced.with(LONG, BYTES));
            case PROCESSOR -> {
                StreamsBursts.STORES.forEach(builder::addStateStore);
                bids.mapValues(Bid::price)
                        .process(StreamsBursts::new, StreamsBursts.OPEN, StreamsBursts.DUE)
                        .mapValues(burst -> json(out -> {
                            out.writeNumberField("PAYMENTS", burst.payments());
                            out.writeNumberField("TOTAL", burst.total());
                        }))
                        .to(sink, Produced.with(LONG, BYTES));
            }
            case ENRICH -> {
                KTable<Long, byte[]> auctions = builder.stream(auctionsTopic, Consumed.with(LONG, BYTES))
                        .mapValues(StreamsTopology::packAuction)
                        .toTable(Materialized.with(LONG, BYTES));
                bids.join(auctions, StreamsTopology::enrichedJson).to(sink, Produced.with(LONG, BYTES));
            }
        }
        return builder.build();
    }

    private static Bid readBid(byte[] json) {
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            long bidder = -1;
            long price = -1;
            parser.nextToken();
            while (bidder < 0 || price < 0) {
                switch (parser.nextFieldName()) {
                    case "bidder" -> bidder = parser.nextLongValue(0);
                    case "price" -> price = parser.nextLongValue(0);
                    default -> parser.nextToken();
                }
            }
            return new Bid(bidder, price);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] packAuction(byte[] json) {
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            byte[] item = null;
            long seller = -1;
            long category = -1;
            parser.nextToken();
            while (item == null || seller < 0 || category < 0) {
                switch (parser.nextFieldName()) {
                    case "itemName" -> item = parser.nextTextValue().getBytes(StandardCharsets.UTF_8);
                    case "seller" -> seller = parser.nextLongValue(0);
                    case "category" -> category = parser.nextLongValue(0);
                    default -> parser.nextToken();
                }
            }
            return ByteBuffer.allocate(ITEM + item.length)
                    .putLong(SELLER, seller)
                    .putLong(CATEGORY, category)
                    .put(ITEM, item)
                    .array();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Works on a copy, because the store's cache still holds the old array. */
    private static byte[] add(byte[] packed, long price) {
        ByteBuffer totals = ByteBuffer.wrap(packed.clone());
        totals.putLong(COUNT, totals.getLong(COUNT) + 1).putLong(TOTAL, totals.getLong(TOTAL) + price);
        if (packed.length > HIGHEST) {
            totals.putLong(HIGHEST, Math.max(totals.getLong(HIGHEST), price));
        }
        return totals.array();
    }

    private static byte[] totalsJson(byte[] packed) {
        ByteBuffer totals = ByteBuffer.wrap(packed);
        return json(out -> {
            out.writeNumberField("N", totals.getLong(COUNT));
            out.writeNumberField("TOTAL", totals.getLong(TOTAL));
            if (packed.length > HIGHEST) {
                out.writeNumberField("HIGHEST", totals.getLong(HIGHEST));
            }
        });
    }

    private static byte[] enrichedJson(Bid bid, byte[] packed) {
        ByteBuffer auction = ByteBuffer.wrap(packed);
        return json(out -> {
            writeBid(out, bid);
            out.writeFieldName("ITEM");
            out.writeUTF8String(packed, ITEM, packed.length - ITEM);
            out.writeNumberField("SELLER", auction.getLong(SELLER));
            out.writeNumberField("CATEGORY", auction.getLong(CATEGORY));
        });
    }

    private static void writeBid(JsonGenerator out, Bid bid) throws IOException {
        out.writeNumberField("BIDDER", bid.bidder());
        out.writeNumberField("PRICE", bid.price());
    }

    private static byte[] json(Fields fields) {
        ByteArrayBuilder bytes = new ByteArrayBuilder(128);
        try (JsonGenerator out = Json.FACTORY.createGenerator(bytes)) {
            out.writeStartObject();
            fields.write(out);
            out.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
