package io.millrace.bench.nexmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class NexmarkTest {
    private static final int COUNT = 46_000;

    private final Nexmark events = new Nexmark(0);
    private final List<Nexmark.Bid> bids =
            LongStream.range(0, COUNT).mapToObj(events::bid).toList();

    @Test
    void bidsHaveTheStatedShape() {
        assertThat(bids.stream().filter(bid -> bid.price() > Nexmark.TOP_DECILE_PRICE))
                .hasSizeBetween(4400, 4800);
        assertThat(bids.stream().filter(bid -> bid.auction() % 100 == 0)).hasSizeBetween(22_700, 23_800);
        assertThat(bids.stream().map(Nexmark.Bid::bidder).distinct()).hasSizeGreaterThan(44_500);
        assertThat(bids.stream().map(Nexmark.Bid::dateTime)).isSorted().endsWith(4999L);
        assertThat(events.bidJson(7)).hasSize(230);
    }

    @Test
    void everyBidHasItsAuction() {
        assertThat(bids).allMatch(bid -> bid.auction() - Nexmark.FIRST_ID < Nexmark.auctionsFor(COUNT));
        assertThat(Nexmark.auctionsFor(4_000_000)).isBetween(260_000L, 261_000L);
    }
}
