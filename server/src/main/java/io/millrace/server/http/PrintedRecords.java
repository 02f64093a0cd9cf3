package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.row.Row;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The reply to a PRINT: a line of text for each record. */
final class PrintedRecords extends Reply {
    /** What each endpoint makes of the lines. */
    enum Style {
        /** Only records. */
        PLAIN,
        /** Also the formats that have been guessed, and a blank line now and then while nothing comes. */
        CHATTY,
        /** Records and formats, each line as a JSON string. */
        QUOTED
    }

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu/MM/dd HH:mm:ss.SSS X", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final int interval;
    private final Style style;
    private final FormatGuess keys;
    private final FormatGuess values;
    private String keyFormats = "";
    private String valueFormats = "";
    private long records;

    PrintedRecords(int interval, Style style, WriterSchemas schemas) {
        this.keys = new FormatGuess(schemas);
        this.values = new FormatGuess(schemas);
        this.interval = interval;
        this.style = style;
    }

    @Override
    protected void header(String queryId) {}

    @Override
    protected void row(Row row) {
        if (records++ % interval != 0) {
            return;
        }
        String key = keys.show((ByteBuffer) row.get(0, SqlType.BYTES));
        String value = values.show((ByteBuffer) row.get(1, SqlType.BYTES));
        keyFormats = announce("Key", keyFormats, keys);
        valueFormats = announce("Value", valueFormats, values);
        line("rowtime: " + TIME.format(Instant.ofEpochMilli(row.getLong(2))) + ", key: " + key + ", value: " + value
                + ", partition: " + row.getLong(3));
    }

    private String announce(String side, String known, FormatGuess guess) {
        String formats = guess.toString();
        if (style != Style.PLAIN && !formats.equals(known)) {
            line(side + " format: " + formats);
        }
        return formats;
    }

    @Override
    void fail(ObjectNode error) {
        if (style != Style.QUOTED) {
            write("", error, "\n");
        }
    }

    @Override
    void idle() {
        if (style == Style.CHATTY) {
            write("\n");
        }
    }

    private void line(String text) {
        if (style == Style.QUOTED) {
            write("", TextNode.valueOf(text), "\n");
        } else {
            write(text + "\n");
        }
    }
}
