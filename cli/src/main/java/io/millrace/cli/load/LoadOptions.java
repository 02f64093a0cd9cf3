package io.millrace.cli.load;

import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about an input. Whatever is null is worked out from the input itself.
 *
 * @param zone of times that name none
 * @param skipRows how many rows an earlier, interrupted load has put in
 * @param create how to create the stream, or null if it exists
 */
public record LoadOptions(
        @Nullable Format format,
        @Nullable Character separator,
        @Nullable Charset encoding,
        @Nullable DecimalMark decimalMark,
        @Nullable DateOrder dateOrder,
        @Nullable Epoch epoch,
        ZoneId zone,
        long skipRows,
        @Nullable NewStream create) {

    /** JSON covers JSON Lines as well as an array. */
    public enum Format {
        CSV,
        TSV,
        JSON
    }

    public enum DecimalMark {
        POINT,
        COMMA
    }

    public enum DateOrder {
        DMY,
        MDY
    }

    /** What a number counts where a date or time is expected. */
    public enum Epoch {
        DAYS,
        SECONDS,
        MILLIS,
        MICROS,
        SPREADSHEET
    }

    public record NewStream(List<String> keyFields, int partitions) {}
}
