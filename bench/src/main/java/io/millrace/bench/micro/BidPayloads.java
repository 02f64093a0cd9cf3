package io.millrace.bench.micro;

import io.millrace.bench.nexmark.Nexmark;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Nexmark bids as JSON, in such number that the branch predictor cannot learn them. */
final class BidPayloads {
    static final int COUNT = 8192;
    static final FormatSpec JSON = new FormatSpec("JSON", true, Map.of());
    static final List<Column> COLUMNS = List.of(
            new Column("AUCTION", SqlType.BIGINT),
            new Column("BIDDER", SqlType.BIGINT),
            new Column("PRICE", SqlType.BIGINT),
            new Column("CHANNEL", SqlType.STRING),
            new Column("URL", SqlType.STRING),
            new Column("DATETIME", SqlType.BIGINT),
            new Column("EXTRA", SqlType.STRING));

    private BidPayloads() {}

    static byte[][] generate() {
        Nexmark nexmark = new Nexmark(1_700_000_000_000L);
        return LongStream.range(1_000_000, 1_000_000 + COUNT)
                .mapToObj(nexmark::bidJson)
                .toArray(byte[][]::new);
    }
}
