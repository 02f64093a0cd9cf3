package io.millrace.bench.nexmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.SplittableRandom;

/**
 * The bids and auctions of the Nexmark benchmark (Tucker et al.), except that bidders are uniform over a million ids.
 * Each event depends only on its number, so any one can be made again without the others.
 *
 * @param startMillis the time of the first event; 10,000 follow each second
 */
public record Nexmark(long startMillis) {
    /** Prices are {@code 100 * 10^(6u)} for uniform u, so a tenth exceed this. */
    public static final long TOP_DECILE_PRICE = price(0.9);

    public static final long FIRST_ID = 1000;

    private static final int EVENTS_PER_ROUND = 50;
    private static final int BIDS_PER_ROUND = 46;
    private static final int AUCTIONS_PER_ROUND = 3;
    private static final int EVENTS_PER_MILLISECOND = 10;
    private static final int OPEN_AUCTIONS = 100;
    private static final int ID_LEAD = 10;
    private static final int BIDDERS = 1_000_000;
    private static final int BID_BYTES = 230;
    private static final int AUCTION_BYTES = 500;
    private static final List<String> CHANNELS = List.of("Google", "Facebook", "Baidu", "Apple");

    public record Bid(long auction, long bidder, long price, long dateTime) {}

    public record Auction(long id, String itemName, long seller, long category) {}

    public Bid bid(long number) {
        SplittableRandom random = random(number, 0);
        long round = number / BIDS_PER_ROUND;
        long newest = (round + 1) * AUCTIONS_PER_ROUND - 1;
        long auction = random.nextBoolean()
                ? newest - newest % OPEN_AUCTIONS
                : random.nextLong(Math.max(0, newest - OPEN_AUCTIONS + 1), newest + ID_LEAD + 1);
        long event = (round + 1) * EVENTS_PER_ROUND - BIDS_PER_ROUND + number % BIDS_PER_ROUND;
        return new Bid(
                FIRST_ID + auction,
                FIRST_ID + random.nextInt(BIDDERS),
                price(random.nextDouble()),
                startMillis + event / EVENTS_PER_MILLISECOND);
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
        return new Auction(id, letters(random, 16), FIRST_ID + random.nextInt(BIDDERS), 10 + random.nextLong(5));
    }

    public byte[] auctionJson(long id) {
        Auction auction = auction(id);
        SplittableRandom random = random(id, 3);
        long opens = startMillis + (id - FIRST_ID) / AUCTIONS_PER_ROUND * EVENTS_PER_ROUND / EVENTS_PER_MILLISECOND;
        long meanMillis = OPEN_AUCTIONS * EVENTS_PER_ROUND / AUCTIONS_PER_ROUND / EVENTS_PER_MILLISECOND;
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
