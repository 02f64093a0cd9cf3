package io.millrace.server.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.Struct;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.expr.Scalars;
import io.millrace.planner.expr.ValueText;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import io.millrace.sql.Limit;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the JSON objects of an insert stream into rows of one stream or table. One thread at a time. */
public final class RowParser {
    private static final int LONGEST_QUOTE = 60;
    private static final int LONG_DIGITS = 19;
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    private final Source target;
    private final Matching matching;
    private final List<Column> columns;
    private final int requiredKeys;
    private final FieldMatcher matcher;
    private final IdentityHashMap<StructType, FieldMatcher> structMatchers = new IdentityHashMap<>();

    public RowParser(Source target, Matching matching) {
        this.target = target;
        this.matching = matching;
        List<Column> keys = target.columns(Role.KEY);
        columns = Stream.concat(keys.stream(), target.columns(Role.VALUE).stream())
                .toList();
        requiredKeys = target.isTable() || matching == Matching.SQL ? keys.size() : 0;
        matcher = new FieldMatcher(columns.stream().map(Column::name).toList(), matching);
    }

    /**
     * The key columns, then the value columns, boxed.
     *
     * @throws JsonProcessingException if the text is not one JSON value
     * @throws SqlException if a key is missing or a value does not fit its column
     */
    public @Nullable Object[] parse(byte[] json, int offset, int length) throws JsonProcessingException {
        @Nullable Object[] values = fields(read(json, offset, length), columns, "");
        for (int key = 0; key < requiredKeys; key++) {
            if (values[key] == null) {
                throw SqlException.of(ErrorCode.INVALID_KEY)
                        .because(
                                "the key column %s of %s needs a value",
                                columns.get(key).name(), target.describe());
            }
        }
        return values;
    }

    private JsonNode[] read(byte[] json, int offset, int length) throws JsonProcessingException {
        try (JsonParser parser = JsonText.parser(json, offset, length)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw SqlException.of(ErrorCode.INVALID_VALUE).because("a row must be a JSON object");
            }
            JsonNode[] found = matcher.sort(parser);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more follows the first value");
            }
            return found;
        } catch (JsonProcessingException e) {
            throw e;
        } catch (IOException | NumberFormatException e) { // A broken encoding, or an exponent out of range.
            throw new JsonParseException(null, e.getMessage(), e);
        }
    }

    private @Nullable Object[] fields(JsonNode[] found, List<Column> wanted, String parent) {
        @Nullable Object[] values = new Object[wanted.size()];
        for (int field = 0; field < values.length; field++) {
            Column column = wanted.get(field);
            values[field] = value(
                    found[field], column.type(), parent.isEmpty() ? column.name() : parent + "->" + column.name());
        }
        return values;
    }

    private @Nullable Object value(JsonNode json, SqlType type, String path) {
        boolean blank = isLenientText(json) && json.textValue().isEmpty() && type.kind() != SqlType.Kind.STRING;
        if (json.isNull() || blank) {
            return null;
        }
        try {
            return switch (type.kind()) {
                case NULL -> null;
                case BOOLEAN -> bool(json);
                case INTEGER -> Math.toIntExact(whole(json));
                case BIGINT -> whole(json);
                case DOUBLE -> floating(json);
                case DECIMAL -> decimal(number(json, true), (DecimalType) type);
                case STRING -> string(json);
                case BYTES -> ByteBuffer.wrap(Base64.getDecoder().decode(text(json)));
                case DATE, TIME, TIMESTAMP -> time(json, type, path);
                case ARRAY -> array(container(json), (ArrayType) type, path);
                case MAP -> map(container(json), (MapType) type, path);
                case STRUCT -> struct(container(json), (StructType) type, path);
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | JsonProcessingException e) {
            String shown = json.toString();
            throw SqlException.of(ErrorCode.INVALID_VALUE)
                    .because(
                            "%s is of type %s, which cannot hold %s",
                            path,
                            type,
                            shown.length() > LONGEST_QUOTE ? shown.substring(0, LONGEST_QUOTE) + "..." : shown);
        }
    }

    private boolean isLenientText(JsonNode json) {
        return matching == Matching.JSON && json.isTextual();
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw new IllegalArgumentException();
        }
    }

    private static String text(JsonNode json) {
        require(json.isTextual());
        return json.textValue();
    }

    private String string(JsonNode json) {
        return matching == Matching.JSON && !json.isTextual() ? json.toString() : text(json);
    }

    private boolean bool(JsonNode json) {
        require(json.isBoolean() || isLenientText(json));
        String text = json.asText().strip();
        require(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
        return text.equalsIgnoreCase("true");
    }

    private static BigDecimal number(JsonNode json, boolean mayBeText) {
        if (json.isNumber()) {
            return json.decimalValue();
        }
        require(mayBeText && text(json).length() <= Limit.MAX_NUMBER_LENGTH);
        return new BigDecimal(text(json).strip());
    }

    private long whole(JsonNode json) {
        if (json.isInt() || json.isLong()) {
            return json.longValue();
        }
        if (isLenientText(json) && json.textValue().length() < LONG_DIGITS && isWholeNumber(json.textValue())) {
            return Long.parseLong(json.textValue());
        }
        BigDecimal number = number(json, isLenientText(json));
        require(Scalars.wholeDigits(number) <= LONG_DIGITS);
        return number.longValueExact();
    }

    private double floating(JsonNode json) {
        if (json.isTextual() && NOT_FINITE.contains(json.textValue())) { // As query results spell them.
            return Double.parseDouble(json.textValue());
        }
        double value = number(json, isLenientText(json)).doubleValue();
        require(Double.isFinite(value));
        return value;
    }

    /** The magnitude is judged first, because rescaling takes time that grows with the exponent. */
    private static BigDecimal decimal(BigDecimal number, DecimalType type) {
        int room = type.precision() - type.scale();
        require(Scalars.wholeDigits(number) <= room);
        BigDecimal rounded = (Scalars.wholeDigits(number) < -type.scale() ? BigDecimal.ZERO : number)
                .setScale(type.scale(), RoundingMode.HALF_UP);
        require(Scalars.wholeDigits(rounded) <= room);
        return rounded;
    }

    /** In a cell, digits may as well be a year, yyyyMMdd[HHmmss], seconds or a spreadsheet's serial number. */
    private static void refuseAmbiguous(String digits, SqlType type, String path) {
        boolean plainlyMillis = digits.length() > 10 && digits.length() != 14;
        if (type.kind() == SqlType.Kind.DATE || (type.kind() == SqlType.Kind.TIMESTAMP && !plainlyMillis)) {
            throw SqlException.of(ErrorCode.INVALID_VALUE)
                    .because(
                            "%s is of type %s, and the number %.60s could mean several: write it as in 2024-03-05",
                            path, type, digits);
        }
    }

    private static boolean isWholeNumber(String text) {
        int first = text.startsWith("-") ? 1 : 0;
        int at = first;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return at > first && at == text.length();
    }

    private Object time(JsonNode json, SqlType type, String path) {
        if (matching == Matching.JSON && isWholeNumber(json.asText())) {
            if (json.isTextual()) {
                refuseAmbiguous(json.textValue(), type, path);
            }
            long count = whole(json);
            require(type.kind() != SqlType.Kind.TIME
                    || (count >= 0 && count < Duration.ofDays(1).toMillis()));
            return Row.box(type.kind() == SqlType.Kind.DATE ? Math.toIntExact(count) : count, type);
        }
        // Files often put a space between the date and the time.
        String text = matching == Matching.JSON ? text(json).strip().replace(' ', 'T') : text(json);
        try {
            return ValueText.parse(text, type);
        } catch (EvaluationException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private JsonNode container(JsonNode json) throws JsonProcessingException {
        return isLenientText(json) ? JsonText.parse(json.textValue().getBytes(UTF_8)) : json;
    }

    private List<@Nullable Object> array(JsonNode json, ArrayType type, String path) {
        require(json.isArray());
        String elementPath = path + "[...]";
        List<@Nullable Object> elements = new ArrayList<>(json.size());
        json.forEach(element -> elements.add(value(element, type.element(), elementPath)));
        return elements;
    }

    private Map<@Nullable Object, @Nullable Object> map(JsonNode json, MapType type, String path) {
        require(json.isObject());
        String entryPath = path + "[...]";
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        json.forEachEntry((key, value) -> entries.put(
                value(TextNode.valueOf(key), type.key(), entryPath), value(value, type.value(), entryPath)));
        return entries;
    }

    private Struct struct(JsonNode json, StructType type, String path) {
        require(json.isObject());
        FieldMatcher fields =
                structMatchers.computeIfAbsent(type, struct -> new FieldMatcher(struct.names(), matching));
        return new Struct(type.names(), fields(fields.sort(json), type.fields(), path));
    }
}
