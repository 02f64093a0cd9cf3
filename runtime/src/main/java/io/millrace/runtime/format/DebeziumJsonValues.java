package io.millrace.runtime.format;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.DebeziumShapes;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.runtime.row.Row;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the readers of a row in Debezium's JSON, which has decimals in base64 and times in several units. A field's shape
 * says which; without one, the source's properties do, or else the value must leave no doubt.
 */
final class DebeziumJsonValues {
    private static final long MILLIS_PER_DAY = 86_400_000;
    private static final long FIRST_MILLIS =
            Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
    private static final long END_MILLIS =
            Instant.parse("+10000-01-01T00:00:00Z").toEpochMilli();

    /** Any time up to the year 2100 comes this close to the epoch when it is read in too fine a unit. */
    private static final long NEAR_EPOCH_MILLIS = 50 * MILLIS_PER_DAY;

    private static final long[] TICKS_PER_MILLI = {1, 1_000, 1_000_000};
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]++={0,2}");
    private static final Pattern NUMBER = Pattern.compile("[0-9]++");

    private final @Nullable String decimals;
    private final long statedTicks;

    DebeziumJsonValues(Map<String, String> options) {
        decimals = options.get(FormatSpec.DECIMALS);
        statedTicks = switch (options.getOrDefault(FormatSpec.TIME_UNIT, "")) {
            case "milliseconds" -> 1;
            case "microseconds" -> 1_000;
            case "nanoseconds" -> 1_000_000;
            default -> 0;
        };
    }

    /** {@code record} is null if the payload has no schema. */
    JsonObjectReader object(@Nullable Shape record, List<Column> columns, int[] targets, int depth) {
        @Nullable Shape[] fields = new Shape[columns.size()];
        if (record != null) {
            int[] matched = record.match(columns);
            for (int part = 0; part < matched.length; part++) {
                if (matched[part] != Shape.NO_COLUMN) {
                    fields[matched[part]] = record.part(part);
                }
            }
        }
        return new JsonObjectReader(
                columns,
                targets,
                depth,
                column -> value(fields[column], columns.get(column).type(), targets[column], depth + 1));
    }

    private JsonValueReader value(@Nullable Shape shape, SqlType type, int target, int depth) {
        JsonValueReader plain = new JsonValueReader(type, target, depth);
        Conversion into = new Conversion(Objects.requireNonNullElse(shape, Shape.of(Shape.Kind.NULL)), type, target);
        boolean decimal = shape != null
                && (shape.logical() instanceof DecimalType || shape.name().equals(DebeziumShapes.VARIABLE_DECIMAL));
        BiConsumer<JsonScanner, Row> special = switch (type.kind()) {
            case DECIMAL -> decimal || shape == null ? decimal(shape, ((DecimalType) type).scale(), into, plain) : null;
            case DOUBLE, STRING -> decimal ? decimal(shape, 0, into, plain) : null;
            case DATE, TIME, TIMESTAMP -> time(shape, type, target, into);
            case ARRAY, STRUCT -> container(shape, type, target >= 0, depth, into);
            default -> null;
        };
        return special == null ? plain : new JsonValueReader(target, special);
    }

    private BiConsumer<JsonScanner, Row> container(
            @Nullable Shape shape, SqlType type, boolean wanted, int depth, Conversion into) {
        JsonContainerReader reader;
        if (type instanceof SqlType.ArrayType array) {
            Shape element = shape != null && shape.kind() == Shape.Kind.ARRAY ? shape.part(0) : null;
            reader = JsonContainerReader.array(
                    array, wanted, value(element, array.element(), wanted ? 0 : Formats.UNWANTED, depth + 1));
        } else {
            SqlType.StructType struct = (SqlType.StructType) type;
            reader = JsonContainerReader.struct(
                    struct, wanted, object(shape, struct.fields(), Conversion.targets(struct, wanted), depth));
        }
        return (in, row) -> into.setObject(reader.read(in), row);
    }

    private BiConsumer<JsonScanner, Row> decimal(
            @Nullable Shape shape, int declaredScale, Conversion into, JsonValueReader plain) {
        int scale = shape != null && shape.logical() instanceof DecimalType written ? written.scale() : declaredScale;
        JsonObjectReader variable = new JsonObjectReader(DebeziumShapes.DECIMAL_PARTS, new int[] {0, 1}, 0);
        Row parts = new Row(2);
        return (in, row) -> {
            int first = in.peek();
            int from = in.position();
            String text = first == '"' ? in.readText().toString() : null;
            if (first == '{') {
                variable.read(in, parts);
                into.setVariableDecimal(parts, row);
            } else if (text != null && (shape != null || isBase64(text))) {
                into.setDecimal(fromBase64(text, scale), row);
            } else {
                in.moveTo(from);
                plain.read(in, row);
            }
        };
    }

    private boolean isBase64(String text) {
        if (decimals != null) {
            return decimals.equals("precise");
        }
        boolean base64 = text.length() % 4 == 0 && BASE64.matcher(text).matches();
        if (base64 && NUMBER.matcher(text).matches()) {
            throw new FormatException(
                    "its text is both a number and base64. Declare DECIMAL_HANDLING_MODE='precise' or 'string', as the connector has it");
        }
        return base64;
    }

    private static BigDecimal fromBase64(String text, int scale) {
        try {
            byte[] unscaled = Base64.getDecoder().decode(text);
            return Conversion.decimal(unscaled, 0, unscaled.length, scale);
        } catch (IllegalArgumentException e) {
            throw new FormatException("expected a decimal in base64");
        }
    }

    private BiConsumer<JsonScanner, Row> time(@Nullable Shape shape, SqlType type, int target, Conversion into) {
        ScalarParser limits = new ScalarParser(type, target);
        JsonValueReader integer = new JsonValueReader(SqlType.BIGINT, 0, 0);
        Row ticks = new Row(1);
        return (in, row) -> {
            if (in.peek() == '"') {
                byte[] text = in.readText().toString().getBytes(StandardCharsets.UTF_8);
                into.setTime(text, 0, text.length, row);
                return;
            }
            integer.read(in, ticks);
            long value = ticks.getLong(0);
            if (shape != null && shape.logical() != null) {
                into.setInteger(value, row);
            } else {
                limits.setInteger(
                        type.equals(SqlType.DATE)
                                ? value
                                : Math.floorDiv(value, statedTicks > 0 ? statedTicks : ticksPerMilli(value, type)),
                        row);
            }
        };
    }

    /** The one unit in which the number is a likely time. */
    private static long ticksPerMilli(long value, SqlType type) {
        long found = 0;
        int likely = 0;
        for (long ticks : TICKS_PER_MILLI) {
            long millis = value / ticks;
            // Milliseconds of a day are also microseconds of its first minute or so, and those are what most databases
            // give.
            boolean fits = type.equals(SqlType.TIME)
                    ? ticks > 1 && millis > MILLIS_PER_DAY / 1_000 && millis <= MILLIS_PER_DAY
                    : millis >= FIRST_MILLIS && millis < END_MILLIS && Math.abs(millis) > NEAR_EPOCH_MILLIS;
            if (fits) {
                found = ticks;
                likely++;
            }
        }
        if (likely != 1 && value != 0) {
            throw new FormatException(
                    "the unit of its time is not clear. Declare TIME_UNIT='milliseconds', 'microseconds' or 'nanoseconds', or have the converter write schemas");
        }
        return Math.max(found, 1);
    }
}
