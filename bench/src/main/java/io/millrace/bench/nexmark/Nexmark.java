package io.millrace.bench.nexmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The people, auctions and bids of the Nexmark benchmark (Tucker et al.).
 * Each event depends only on its number, so any one can be made again without the others.
 *
 * @param startMillis the time of the first event
 * @param skewed whether most bidders and sellers are one hot person, as Nexmark has it, or uniform over a million ids
 */
public record Nexmark(long startMillis, int eventsPerSecond, boolean skewed) {
    /** Prices are {@code 100 * 10^(6u)} for uniform u, so a tenth exceed this. */
    public static final long TOP_DECILE_PRICE = price(0.9);

    public static final long FIRST_ID = 1000;

    static final List<String> TOPICS = List.of("person", "auction", "bid", "side_input");
    static final int SIDE_ROWS = 10_000;

    private static final int EVENTS_PER_ROUND = 50;
    private static final int BIDS_PER_ROUND = 46;
    private static final int AUCTIONS_PER_ROUND = 3;
    public static final int EVENTS_PER_SECOND = 10_000;
    private static final int ACTIVE_PEOPLE = 1_000;
    private static final int HOT_EVERY = 100;
    private static final int PERSON_BYTES = 200;
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final int OPEN_AUCTIONS = 100;
    private static final int ID_LEAD = 10;
    private static final int BIDDERS = 1_000_000;
    private static final int BID_BYTES = 230;
    private static final int AUCTION_BYTES = 500;
    private static final List<String> CHANNELS = List.of("Google", "Facebook", "Baidu", "Apple");

    public record Bid(long auction, long bidder, long price, long dateTime) {}

    public record Auction(long id, String itemName, long seller, long category) {}

    /** One record for a topic of {@code sources.sql}. */
    public record Event(String topic, long key, long timeMillis, byte[] json) {}

    /** The input of the core benchmarks. */
    public Nexmark(long startMillis) {
        this(startMillis, EVENTS_PER_SECOND, false);
    }

    /** The rows of the lookup table, then so many events in order of time. */
    public Stream<Event> all(long events) {
        Stream<Event> side = LongStream.range(0, SIDE_ROWS)
                .mapToObj(id -> new Event(
                        "side_input",
                        id,
                        startMillis - 1,
                        ("{\"id\":" + id + ",\"label\":\"" + letters(random(-id, 1), 8) + "\"}").getBytes(UTF_8)));
        return Stream.concat(side, LongStream.range(0, events).mapToObj(this::event));
    }

    /** Each round has a person, then its auctions, then its bids. */
    private Event event(long number) {
        long round = number / EVENTS_PER_ROUND;
        long place = number % EVENTS_PER_ROUND;
        if (place == 0) {
            return new Event("person", FIRST_ID + round, timeOf(number), personJson(round));
        }
        if (place <= AUCTIONS_PER_ROUND) {
            long id = FIRST_ID + round * AUCTIONS_PER_ROUND + place - 1;
            return new Event("auction", id, timeOf(number - place), auctionJson(id));
        }
        long bid = round * BIDS_PER_ROUND + place - AUCTIONS_PER_ROUND - 1;
        return new Event("bid", bid(bid).auction(), timeOf(number), bidJson(bid));
    }

    private long timeOf(long event) {
        return startMillis + event * 1_000 / eventsPerSecond;
    }

    private byte[] personJson(long round) {
        SplittableRandom random = random(-round, 2);
        String json = "{\"id\":" + (FIRST_ID + round) + ",\"name\":\"" + letters(random, 12) + "\",\"emailAddress\":\""
                + letters(random, 7) + "@example.com\",\"creditCard\":\""
                + random.nextLong(1_000_000_000_000_000L, 10_000_000_000_000_000L) + "\",\"city\":\""
                + letters(random, 8) + "\",\"state\":\"" + STATES.get(random.nextInt(STATES.size()))
                + "\",\"dateTime\":" + timeOf(round * EVENTS_PER_ROUND);
        return withFiller(json, PERSON_BYTES, random);
    }

    /** A bidder or seller, when the newest person is that of a round. */
    private long someone(long round, SplittableRandom random) {
        if (!skewed) {
            return FIRST_ID + random.nextInt(BIDDERS);
        }
        return FIRST_ID
                + (random.nextInt(4) > 0
                        ? round - round % HOT_EVERY
                        : random.nextLong(Math.max(0, round - ACTIVE_PEOPLE + 1), round + ID_LEAD + 1));
    }

    public Bid bid(long number) {
        SplittableRandom random = random(number, 0);
        long round = number / BIDS_PER_ROUND;
        long newest = (round + 1) * AUCTIONS_PER_ROUND - 1;
        long auction = random.nextBoolean()
                ? newest - newest % OPEN_AUCTIONS
                : random.nextLong(Math.max(0, newest - OPEN_AUCTIONS + 1), newest + ID_LEAD + 1);
        long event = (round + 1) * EVENTS_PER_ROUND - BIDS_PER_ROUND + number % BIDS_PER_ROUND;
        return new Bid(FIRST_ID + auction, someone(round, random), price(random.nextDouble()), timeOf(event));
    }

    public byte[] bidJson(long number) {
        Bid bid = bid(number);
        SplittableRandom random = random(number, 1);
        int channel = random.nextInt(10_000);
        boolean named = random.nextBoolean();
        String json = "{\"auction\":" + bid.auction() + ",\"bidder\":" + bid.bidder() + ",\"price\":" + bid.price()
                + ",\"channel\":\"" + (named ? CHANNELS.get(channel % CHANNELS.size()) : "channel-" + channel)
                + "\",\"url\":\"https://www.example.com/" + letters(random, 4) + "/" + letters(random, 4) + "/"
                + letters(random, 4) + "/item.htm?query=1"
                + (named || random.nextInt(10) == 0 ? "" : "&channel_id=" + channel)
                + "\",\"dateTime\":" + bid.dateTime();
        return withFiller(json, BID_BYTES, random);
    }

    /** How many auctions it takes for each of the first so many bids to find its own. */
    public static long auctionsFor(long bids) {
        return (bids / BIDS_PER_ROUND + 1) * AUCTIONS_PER_ROUND + ID_LEAD;
    }

    public Auction auction(long id) {
        SplittableRandom random = random(id, 2);
        return new Auction(
                id,
                letters(random, 16),
                someone((id - FIRST_ID) / AUCTIONS_PER_ROUND, random),
                10 + random.nextLong(5));
    }

    public byte[] auctionJson(long id) {
        Auction auction = auction(id);
        SplittableRandom random = random(id, 3);
        long opens = timeOf((id - FIRST_ID) / AUCTIONS_PER_ROUND * EVENTS_PER_ROUND);
        long meanMillis = timeOf(OPEN_AUCTIONS * EVENTS_PER_ROUND / AUCTIONS_PER_ROUND) - startMillis;
        long initialBid = price(random.nextDouble());
        String json = "{\"id\":" + id + ",\"itemName\":\"" + auction.itemName() + "\",\"description\":\""
                + letters(random, 80) + "\",\"initialBid\":" + initialBid + ",\"reserve\":"
                + (initialBid + price(random.nextDouble())) + ",\"dateTime\":" + opens + ",\"expires\":"
                + (opens + 1 + random.nextLong(2 * meanMillis)) + ",\"seller\":" + auction.seller() + ",\"category\":"
                + auction.category();
        return withFiller(json, AUCTION_BYTES, random);
    }

    private static byte[] withFiller(String fields, int size, SplittableRandom random) {
        String open = fields + ",\"extra\":\"";
        return (open + letters(random, Math.max(0, size - open.length() - 2)) + "\"}").getBytes(UTF_8);
    }

    private static long price(double uniform) {
        return Math.round(100 * StrictMath.pow(10, 6 * uniform));
    }

    private static String letters(SplittableRandom random, int length) {
        char[] text = new char[length];
        for (int i = 0; i < length; i++) {
            text[i] = (char) ('a' + random.nextInt(26));
        }
        return new String(text);
    }

    private static SplittableRandom random(long number, int purpose) {
        return new SplittableRandom(number * 4 + purpose);
    }
}
