package io.millrace.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.ValueText;
import io.millrace.planner.type.SqlType;
import io.millrace.server.pg.dialect.ArrayText;
import io.millrace.server.pg.dialect.PgType;
import io.millrace.sql.Limit;
import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the values of parameters, boxed as the engine takes them. An array becomes a list. */
final class BoundValues {
    /** How bytes, and dates and times with a zone, begin. Millrace reads all else as Postgres spells it. */
    private static final Pattern ONLY_POSTGRES =
            Pattern.compile("\\\\x|\\d{4}-\\d\\d-\\d\\d [+-]\\d\\d|\\d\\d:\\d\\d:[\\d.]{2,9}[+-]");

    private BoundValues() {}

    /** Whether the text can be left for the planner to give a type. */
    static boolean speaksForItself(String text) {
        return !ONLY_POSTGRES.matcher(text).lookingAt();
    }

    /** A value of the type, to show the planner what is to come. Null where it is to choose. */
    static @Nullable Object example(int oid) {
        PgType type = PgType.withOid(oid);
        return type == null || type.oid() != oid
                ? null
                : switch (type.kind()) {
                    case BOOLEAN, INTEGER, BIGINT, DOUBLE, DECIMAL -> text("0", type);
                    case DATE, TIMESTAMP -> text("2000-01-01", type);
                    case TIME -> LocalTime.MIDNIGHT;
                    case BYTES -> ByteBuffer.allocate(0);
                    default -> null;
                };
    }

    /** @param number of the parameter, from 1 */
    static Object read(ByteBuffer bytes, int oid, boolean binary, int number) {
        PgType type = PgType.withOid(oid);
        if (type == null && !binary) {
            return Message.utf8(bytes);
        }
        if (type == null) {
            throw new Problem(
                    Problem.NOT_SUPPORTED,
                    "parameter $" + number + " has the type " + oid + ", which can be sent only as text");
        }
        try {
            if (binary) {
                return type.oid() == oid ? binary(bytes, type) : array(bytes, type);
            }
            String text = Message.utf8(bytes);
            if (type.oid() == oid) {
                return text(text, type);
            }
            return ArrayText.parse(text).stream()
                    .map(element -> element == null ? null : text(element, type))
                    .toList();
        } catch (EvaluationException | IllegalArgumentException | DateTimeException | BufferUnderflowException e) {
            String shown = binary ? "" : ": " + EvaluationException.quote(Message.utf8(bytes));
            throw new Problem(
                    binary ? Problem.BAD_BINARY : Problem.BAD_TEXT,
                    "parameter $" + number + " is not a valid " + type.label() + shown);
        }
    }

    private static Object text(String text, PgType type) {
        String trimmed = text.strip();
        return switch (type.kind()) {
            case BOOLEAN ->
                switch (trimmed.toLowerCase(Locale.ROOT)) {
                    case "t", "true", "y", "yes", "on", "1" -> true;
                    case "f", "false", "n", "no", "off", "0" -> false;
                    default -> throw new IllegalArgumentException();
                };
            case INTEGER -> Integer.valueOf(trimmed);
            case BIGINT -> Long.valueOf(trimmed);
            case DOUBLE ->
                trimmed.equals("NaN") || trimmed.endsWith("Infinity")
                        ? Double.valueOf(trimmed)
                        : ValueText.parse(trimmed, SqlType.DOUBLE);
            case DECIMAL -> decimal(trimmed);
            case BYTES ->
                ByteBuffer.wrap(text.startsWith("\\x") ? HexFormat.of().parseHex(text.substring(2)) : unescaped(text));
            case DATE -> ValueText.parse(trimmed.replaceFirst("[ T].*", ""), SqlType.DATE);
            case TIME -> ValueText.parse(trimmed.replaceFirst("[Z+-].*", ""), SqlType.TIME);
            case TIMESTAMP -> ValueText.parse(trimmed.replaceFirst("^(.{10}) ([+-])", "$1 00:00$2"), SqlType.TIMESTAMP);
            default -> text;
        };
    }

    /** Postgres's older text for bytes is refused where it has escapes, rather than misread. */
    private static byte[] unescaped(String text) {
        if (text.contains("\\")) {
            throw new IllegalArgumentException();
        }
        return text.getBytes(UTF_8);
    }

    private static BigDecimal decimal(String text) {
        BigDecimal value = (BigDecimal) ValueText.parse(text, new SqlType.DecimalType(1, 0));
        if (value.scale() < -Limit.MAX_NUMBER_LENGTH) {
            throw new IllegalArgumentException();
        }
        return value.scale() < 0 ? value.setScale(0) : value;
    }

    private static Object binary(ByteBuffer in, PgType type) {
        if (type.size() > 0 && type != PgType.NAME && in.remaining() != type.size()) {
            throw new IllegalArgumentException();
        }
        return switch (type) {
            case BOOL -> in.get() != 0;
            case INT2 -> (int) in.getShort();
            case INT4 -> in.getInt();
            case OID -> Integer.toUnsignedLong(in.getInt());
            case INT8 -> in.getLong();
            case FLOAT4 -> (double) in.getFloat();
            case FLOAT8 -> in.getDouble();
            case NUMERIC -> Numerics.decode(in);
            case BYTEA -> in;
            case DATE -> LocalDate.ofEpochDay(in.getInt() + DataRows.EPOCH_DAY);
            case TIME -> LocalTime.ofNanoOfDay(Math.floorMod(in.getLong() / 1_000, 86_400_000) * 1_000_000L);
            case TIMESTAMP, TIMESTAMPTZ ->
                Instant.ofEpochMilli(Math.floorDiv(in.getLong(), 1_000) + DataRows.EPOCH_MILLIS);
            case UUID -> new UUID(in.getLong(), in.getLong()).toString();
            case TEXT, VARCHAR, BPCHAR, NAME, JSON -> Message.utf8(in);
        };
    }

    private static List<@Nullable Object> array(ByteBuffer bytes, PgType type) {
        Message in = new Message('B', bytes);
        int dimensions = in.int32();
        in.int32(); // Whether any element is NULL.
        if (in.int32() != type.oid() || dimensions < 0 || dimensions > 1) {
            throw new IllegalArgumentException();
        }
        List<@Nullable Object> elements = new ArrayList<>();
        if (dimensions == 1) {
            int count = in.int32();
            ArrayText.requireRoom(count);
            in.int32(); // The first index.
            while (elements.size() < count) {
                ByteBuffer element = in.value();
                elements.add(element == null ? null : binary(element, type));
            }
        }
        return elements;
    }
}
