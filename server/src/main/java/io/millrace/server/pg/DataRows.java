package io.millrace.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import io.millrace.server.http.Reply;
import io.millrace.server.pg.dialect.ArrayText;
import io.millrace.server.pg.dialect.PgType;
import io.millrace.server.row.JsonText;
import io.millrace.server.row.RowPrinter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Encodes a query's rows as DataRow messages. */
final class DataRows extends Reply {
    /** Binary dates and times count from 2000. */
    static final long EPOCH_DAY = 10_957;

    static final long EPOCH_MILLIS = EPOCH_DAY * 86_400_000;

    private static final DateTimeFormatter DATE = new DateTimeFormatterBuilder()
            .appendValue(ChronoField.YEAR_OF_ERA, 4, 10, SignStyle.NEVER)
            .appendPattern("-MM-dd")
            .toFormatter(Locale.ROOT);

    private final List<SqlType> types;
    private final Formats formats;
    private final ByteWriter message = new ByteWriter();

    DataRows(List<SqlType> types, Formats formats) {
        this.types = types;
        this.formats = formats;
    }

    @Override
    protected void header(String queryId) {}

    /** A deleted row of a push query comes as its key and NULLs. */
    @Override
    protected void row(Row row) throws IOException {
        message.clear().writeByte('D').writeInt(0).writeByte(types.size() >> 8).writeByte(types.size());
        for (int column = 0; column < types.size(); column++) {
            SqlType type = types.get(column);
            if (type.kind() == SqlType.Kind.STRING && !row.isNull(column)) {
                Text text = row.getText(column);
                message.writeInt(text.length()).write(text.bytes(), text.offset(), text.length());
            } else {
                value(row.get(column, type), type, formats.isBinary(column));
            }
        }
        Bytes.setInt(message.array(), 1, message.length() - 1);
        write(message);
    }

    private void value(@Nullable Object value, SqlType type, boolean binary) throws IOException {
        int lengthAt = message.length();
        message.writeInt(-1);
        if (value != null) {
            if (binary) {
                binary(value, type);
            } else {
                message.write(text(value, type).getBytes(UTF_8));
            }
            Bytes.setInt(message.array(), lengthAt, message.length() - lengthAt - Integer.BYTES);
        }
    }

    private void binary(Object value, SqlType type) throws IOException {
        switch (type.kind()) {
            case BOOLEAN -> message.writeByte((Boolean) value ? 1 : 0);
            case INTEGER -> message.writeInt((Integer) value);
            case BIGINT, DOUBLE -> message.writeLong(Row.unbox(value, type));
            case DECIMAL -> message.write(Numerics.encode((BigDecimal) value));
            case BYTES -> message.write((ByteBuffer) value);
            case DATE -> message.writeInt((int) (Row.unbox(value, type) - EPOCH_DAY));
            case TIME -> message.writeLong(Row.unbox(value, type) * 1_000);
            case TIMESTAMP -> message.writeLong(micros(Row.unbox(value, type)));
            case NULL, STRING, ARRAY, MAP, STRUCT -> {
                if (PgType.isArray(type)) {
                    array((List<?>) value, ((SqlType.ArrayType) type).element());
                } else {
                    message.write(text(value, type).getBytes(UTF_8));
                }
            }
        }
    }

    /** Beyond Postgres's range of some 290,000 years lie its infinities. */
    private static long micros(long millis) {
        long most = Long.MAX_VALUE / 1_000 - EPOCH_MILLIS;
        return millis > most ? Long.MAX_VALUE : millis < -most ? Long.MIN_VALUE : (millis - EPOCH_MILLIS) * 1_000;
    }

    /** Dimensions, whether any element is NULL, the elements' type, then the length and the first index. */
    private void array(List<?> elements, SqlType type) throws IOException {
        message.writeInt(elements.isEmpty() ? 0 : 1)
                .writeInt(elements.stream().anyMatch(Objects::isNull) ? 1 : 0)
                .writeInt(PgType.oidOf(type));
        if (!elements.isEmpty()) {
            message.writeInt(elements.size()).writeInt(1);
        }
        for (Object element : elements) {
            value(element, type, true);
        }
    }

    static String text(Object value, SqlType type) throws IOException {
        return switch (type.kind()) {
            case NULL, INTEGER, BIGINT, STRING -> value.toString();
            case BOOLEAN -> (Boolean) value ? "t" : "f";
            case DOUBLE -> text((Double) value);
            case DECIMAL -> ((BigDecimal) value).toPlainString();
            case BYTES ->
                "\\x"
                        + HexFormat.of()
                                .formatHex(new ByteWriter()
                                        .write((ByteBuffer) value)
                                        .toArray());
            case DATE -> dated((LocalDate) value, "");
            case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
            case TIMESTAMP ->
                dated(
                        LocalDate.ofInstant((Instant) value, ZoneOffset.UTC),
                        " " + DateTimeFormatter.ISO_LOCAL_TIME.format(((Instant) value).atOffset(ZoneOffset.UTC))
                                + "+00");
            case ARRAY, MAP, STRUCT ->
                PgType.isArray(type) ? text((List<?>) value, ((SqlType.ArrayType) type).element()) : json(value, type);
        };
    }

    private static String dated(LocalDate date, String time) {
        return DATE.format(date) + time + (date.getYear() < 1 ? " BC" : "");
    }

    private static String text(double value) {
        if (!Double.isFinite(value) || value == 0) {
            return Double.toString(value).replace(".0", "");
        }
        BigDecimal digits = BigDecimal.valueOf(value).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent >= -4 && exponent < 15
                ? digits.toPlainString()
                : digits.scaleByPowerOfTen(-exponent).toPlainString() + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    private static String text(List<?> elements, SqlType type) throws IOException {
        List<@Nullable String> texts = new ArrayList<>(elements.size());
        for (Object element : elements) {
            texts.add(element == null ? null : text(element, type));
        }
        return ArrayText.format(texts);
    }

    private static String json(Object value, SqlType type) throws IOException {
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        try (JsonGenerator generator = JsonText.generator(json)) {
            new RowPrinter(List.of(), generator).print(value, type);
        }
        return json.toString(UTF_8);
    }
}
