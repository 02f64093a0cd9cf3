package io.millrace.runtime.format;

import com.google.protobuf.WireFormat;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;

/**
 * The well-known messages that stand for a scalar.
 *
 * <pre>
 * google.protobuf.Timestamp  1 seconds, 2 nanos
 * google.type.Date           1 year, 2 month, 3 day
 * google.type.TimeOfDay      1 hours, 2 minutes, 3 seconds, 4 nanos
 * confluent.type.Decimal     1 unscaled bytes, 2 precision, 3 scale
 * </pre>
 */
final class ProtoLogical {
    private static final int NANOS_PER_MILLI = 1_000_000;
    private static final int FIRST_AS_BYTES = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

    private ProtoLogical() {}

    static PayloadReader reader(SqlType logical, Conversion conversion) {
        BinaryInput in = new BinaryInput();
        long[] fields = new long[5];
        return (bytes, offset, length, row) -> {
            Arrays.fill(fields, 0);
            int start = 0;
            int end = 0;
            for (in.reset(bytes, offset, length); in.remaining() > 0; ) {
                int tag = ProtoReader.readTag(in);
                if ((tag & 7) == WireFormat.WIRETYPE_VARINT && tag >>> 3 < fields.length) {
                    fields[tag >>> 3] = in.readUnsigned();
                } else if (tag == FIRST_AS_BYTES) {
                    start = in.skip(in.readUnsigned());
                    end = in.position();
                } else {
                    ProtoReader.skip(tag, in, 0);
                }
            }
            if (logical instanceof DecimalType) {
                conversion.setDecimal(Conversion.decimal(bytes, start, end, (int) fields[3]), row);
            } else if (length == 0 && logical.equals(SqlType.DATE)) { // The year 0, month 0 and day 0.
                conversion.setNull(row);
            } else {
                conversion.setInteger(time(logical, fields), row);
            }
        };
    }

    private static long time(SqlType logical, long[] fields) {
        try {
            return switch (logical.kind()) {
                case DATE ->
                    LocalDate.of((int) fields[1], (int) fields[2], (int) fields[3])
                            .toEpochDay();
                case TIME ->
                    LocalTime.of((int) fields[1], (int) fields[2], (int) fields[3], (int) fields[4])
                                    .toNanoOfDay()
                            / NANOS_PER_MILLI;
                default -> Instant.ofEpochSecond(fields[1], fields[2]).toEpochMilli();
            };
        } catch (DateTimeException | ArithmeticException e) {
            throw new FormatException("it is not a valid " + logical);
        }
    }

    static PayloadWriter writer(SqlType logical, int source) {
        return (row, out) -> {
            if (logical instanceof DecimalType decimal) {
                BigDecimal value = ScalarParser.fit((BigDecimal) row.getObject(source), decimal);
                out.writeByte(FIRST_AS_BYTES).writeSized(value.unscaledValue().toByteArray());
                writeFields(out, 0, value.precision(), value.scale());
            } else {
                writeTime(logical, row.getLong(source), out);
            }
            return true;
        };
    }

    private static void writeTime(SqlType logical, long value, ByteWriter out) {
        if (logical.equals(SqlType.TIMESTAMP)) {
            writeFields(out, Math.floorDiv(value, 1_000), Math.floorMod(value, 1_000) * (long) NANOS_PER_MILLI);
            return;
        }
        try {
            if (Row.box(value, logical) instanceof LocalDate date) {
                writeFields(out, date.getYear(), date.getMonthValue(), date.getDayOfMonth());
            } else if (Row.box(value, logical) instanceof LocalTime time) {
                writeFields(out, time.getHour(), time.getMinute(), time.getSecond(), time.getNano());
            }
        } catch (DateTimeException e) {
            throw FormatException.outOfRange(value);
        }
    }

    private static void writeFields(ByteWriter out, long... values) {
        for (int index = 0; index < values.length; index++) {
            if (values[index] != 0) {
                out.writeByte((index + 1) << 3).writeUnsigned(values[index]);
            }
        }
    }
}
