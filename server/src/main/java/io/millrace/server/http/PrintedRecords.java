package io.millrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The reply to a PRINT: a line of text for each record. */
final class PrintedRecords implements Reply {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu/MM/dd HH:mm:ss.SSS X", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final int interval;
    private final boolean namesFormats;
    private final FormatGuess keys = new FormatGuess();
    private final FormatGuess values = new FormatGuess();
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private String keyFormats = "";
    private String valueFormats = "";
    private long records;

    PrintedRecords(int interval, boolean namesFormats) {
        this.interval = interval;
        this.namesFormats = namesFormats;
    }

    @Override
    public void header(String queryId) {}

    @Override
    public void row(Row row) {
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
        if (namesFormats && !formats.equals(known)) {
            line(side + " format: " + formats);
        }
        return formats;
    }

    @Override
    public void complete(boolean limitReached) {}

    @Override
    public void fail(ObjectNode error) {
        line(error.toString());
    }

    @Override
    public int size() {
        return buffer.size();
    }

    @Override
    public byte[] take() {
        byte[] bytes = buffer.toByteArray();
        buffer.reset();
        return bytes;
    }

    private void line(String text) {
        buffer.writeBytes((text + "\n").getBytes(UTF_8));
    }
}
