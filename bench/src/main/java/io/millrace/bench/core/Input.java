package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.nexmark.Nexmark;
import io.millrace.bench.race.MillraceEngine;
import io.millrace.client.Failure;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The backlog: bids keyed by auction and stamped with their event time, and an auction table older than them all. */
record Input(Nexmark events, int bids, boolean avro) {
    private static final String SOURCES = """
            CREATE STREAM bids (
              auction BIGINT KEY, bidder BIGINT, price BIGINT, channel STRING, url STRING, dateTime BIGINT, extra STRING
            ) WITH (kafka_topic='%1$s', key_format='KAFKA', value_format='%3$s');
            CREATE TABLE auctions (
              id BIGINT PRIMARY KEY, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT,
              dateTime BIGINT, expires BIGINT, seller BIGINT, category BIGINT, extra STRING
            ) WITH (kafka_topic='%2$s', key_format='KAFKA', value_format='%3$s');""";

    /** Topics of windows expire by event time, so the events must be recent. Within an hour, runs share them. */
    static Input recent(int bids) {
        return new Input(new Nexmark(Instant.now().truncatedTo(ChronoUnit.HOURS).toEpochMilli()), bids, false);
    }

    Input inAvro() {
        return new Input(events, bids, true);
    }

    String bidsTopic() {
        return "bids-" + stem() + (avro ? "-avro" : "");
    }

    String auctionsTopic() {
        return "auctions-" + stem() + (avro ? "-avro" : "");
    }

    /** What Millrace needs to run the benchmarks on it. */
    MillraceEngine.Setup setup(Checkout checkout, String... moreFlags) throws IOException {
        List<String> flags = new ArrayList<>(List.of(moreFlags));
        flags.add("--ext-dir=" + checkout.exampleExtension());
        return new MillraceEngine.Setup(
                flags,
                SOURCES.formatted(bidsTopic(), auctionsTopic(), avro ? "AVRO" : "JSON"),
                Map.of("auto.offset.reset", "earliest"));
    }

    private String stem() {
        return bids + "-" + events.startMillis();
    }

    private byte[] value(byte[] json, int schemaId) {
        return avro ? AvroTopics.fromJson(json, schemaId) : json;
    }

    /** Fills the topics unless an earlier run did. */
    void prepare(Broker broker) {
        deleteOtherTopics(broker);
        fill(broker, bidsTopic(), bids, number -> {
            Nexmark.Bid bid = events.bid(number);
            return new ProducerRecord<>(
                    bidsTopic(), null, bid.dateTime(), bid.auction(), value(events.bidJson(number), 1));
        });
        fill(broker, auctionsTopic(), Nexmark.auctionsFor(bids), number -> {
            long id = Nexmark.FIRST_ID + number;
            return new ProducerRecord<>(
                    auctionsTopic(), null, events.startMillis() - 1, id, value(events.auctionJson(id), 2));
        });
    }

    void deleteOtherTopics(Broker broker) {
        broker.deleteTopics(topic -> !topic.matches("(bids|auctions)-" + stem() + "(-avro)?"));
    }

    private static void fill(Broker broker, String topic, long count, LongFunction<ProducerRecord<Long, byte[]>> make) {
        if (broker.topics().contains(topic) && broker.size(topic) == count) {
            return;
        }
        System.err.println("Generating " + topic);
        broker.deleteTopics(topic::equals);
        broker.createTopic(topic);
        try (KafkaProducer<Long, byte[]> producer = broker.newProducer()) {
            for (long number = 0; number < count; number++) {
                var unused = producer.send(make.apply(number)); // The count below finds any loss.
            }
        }
        if (broker.size(topic) != count) {
            throw new Failure("Kafka did not take all the records of " + topic);
        }
    }
}
