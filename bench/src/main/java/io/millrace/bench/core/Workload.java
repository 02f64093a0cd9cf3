package io.millrace.bench.core;

import static io.millrace.bench.race.Digest.field;
import static io.millrace.bench.race.Digest.key;

import io.millrace.bench.nexmark.Nexmark;
import io.millrace.bench.race.Check;
import io.millrace.bench.race.Digest;
import io.millrace.bench.race.Job;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The core benchmarks: each one's SQL, and its right answer worked out from the generator. */
enum Workload {
    FILTER(false, "SELECT auction, bidder, price FROM bids WHERE price > " + Nexmark.TOP_DECILE_PRICE),
    WINDOW(
            true,
            "SELECT auction, COUNT(*) AS n, SUM(price) AS total, MAX(price) AS highest"
                    + " FROM bids WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY auction"),
    REGROUP(true, "SELECT bidder, COUNT(*) AS n, SUM(price) AS total FROM bids GROUP BY bidder"),
    ENRICH(
            false,
            "SELECT b.auction AS auction, b.bidder AS bidder, b.price AS price, a.itemName AS item,"
                    + " a.seller AS seller, a.category AS category FROM bids b JOIN auctions a ON b.auction = a.id"),
    /** The processor of {@code examples/extension}. Each auction's bids make one burst. */
    PROCESSOR(
            false,
            "SELECT * FROM bursts(TABLE (SELECT auction, price AS amount FROM bids) PARTITION BY auction, "
                    + Workload.QUIET_MILLIS + ")");

    static final long QUIET_MILLIS = 1_000;

    static final long WINDOW_MILLIS = 10_000;

    private static final int AUCTIONS_IN_THREE_SECONDS = 1_800;

    private final boolean table;
    private final String select;

    Workload(boolean table, String select) {
        this.table = table;
        this.select = select;
    }

    Job job(Input input) {
        return new Job(
                label(),
                table,
                select,
                this == ENRICH
                        ? Map.of("bid", input.bidsTopic(), "auction", input.auctionsTopic())
                        : Map.of("bid", input.bidsTopic()));
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether a row is checked. Engines differ in when time passes for the last seconds' bursts, which may be open. */
    private boolean checks(long auction, Input input) {
        return this != PROCESSOR
                || auction < Nexmark.FIRST_ID + Nexmark.auctionsFor(input.bids()) - AUCTIONS_IN_THREE_SECONDS;
    }

    Check check(Input input, UnaryOperator<byte[]> toJson) {
        Digest digest = new Digest(table);
        return new Check() {
            @Override
            public void accept(ConsumerRecord<byte[], byte[]> record) {
                if (checks(ByteBuffer.wrap(record.key()).getLong(), input)) {
                    digest.add(record.key(), record.value() == null ? null : toJson.apply(record.value()));
                }
            }

            @Override
            public Digest.Answer answer() {
                return digest.answer();
            }
        };
    }

    Digest.Answer answer(Input input) {
        Digest digest = new Digest(false);
        Map<Long, LongSummaryStatistics> groups = new HashMap<>();
        for (int number = 0; number < input.bids(); number++) {
            Nexmark.Bid bid = input.events().bid(number);
            long key = switch (this) {
                case FILTER, ENRICH, PROCESSOR -> key(bid.auction());
                case WINDOW -> key(bid.auction(), bid.dateTime() - bid.dateTime() % WINDOW_MILLIS);
                case REGROUP -> key(bid.bidder());
            };
            long fields = field("BIDDER", bid.bidder()) + field("PRICE", bid.price());
            if (!checks(bid.auction(), input)) {
                continue;
            }
            if (table || this == PROCESSOR) {
                groups.computeIfAbsent(key, unused -> new LongSummaryStatistics())
                        .accept(bid.price());
            } else if (this == ENRICH) {
                Nexmark.Auction auction = input.events().auction(bid.auction());
                digest.add(
                        key,
                        fields
                                + field("ITEM", auction.itemName())
                                + field("SELLER", auction.seller())
                                + field("CATEGORY", auction.category()));
            } else if (bid.price() > Nexmark.TOP_DECILE_PRICE) {
                digest.add(key, fields);
            }
        }
        groups.forEach((key, prices) -> digest.add(
                key,
                field(this == PROCESSOR ? "PAYMENTS" : "N", prices.getCount())
                        + field("TOTAL", prices.getSum())
                        + (this == WINDOW ? field("HIGHEST", prices.getMax()) : 0)));
        return digest.answer();
    }
}
