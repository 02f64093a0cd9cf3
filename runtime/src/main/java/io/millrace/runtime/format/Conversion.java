package io.millrace.runtime.format;

import io.millrace.extension.Struct;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the scalars of one schema type into one column, or only checks them if the column is unwanted. Nothing is
 * rounded or wrapped to make it fit, except that times lose what is finer than a millisecond.
 */
final class Conversion {
    /** Converting digits takes quadratic time. This has room for the widest DECIMAL. */
    private static final int MAX_DECIMAL_BYTES = 512;

    private static final int MAX_SCALE = 1_000;

    private final Shape from;
    private final SqlType type;
    private final SqlType.Kind kind;
    private final int target;
    private final boolean integral;
    private final long divisor;
    private final ScalarParser limits;

    Conversion(Shape from, SqlType type, int target) {
        this.from = from;
        this.type = type;
        this.target = target;
        kind = type.kind();
        boolean time = kind == SqlType.Kind.DATE || kind == SqlType.Kind.TIME || kind == SqlType.Kind.TIMESTAMP;
        integral = time
                ? from.logical() == null || from.logical().kind() == kind
                : kind == SqlType.Kind.INTEGER || kind == SqlType.Kind.BIGINT;
        divisor = time ? from.ticksPerMilli() : 1;
        limits = new ScalarParser(type, target);
    }

    void setNull(Row row) {
        setObject(null, row);
    }

    void setObject(@Nullable Object value, Row row) {
        if (target >= 0) {
            row.setObject(target, value);
        }
    }

    void setInteger(long value, Row row) {
        if (integral) {
            limits.setInteger(divisor == 1 ? value : Math.floorDiv(value, divisor), row);
        } else if (type instanceof DecimalType && from.logical() == null) {
            setDecimal(BigDecimal.valueOf(value), row);
        } else if (kind == SqlType.Kind.DOUBLE && from.logical() == null) {
            setDouble((double) value, row);
        } else {
            setAsText(value, row);
        }
    }

    void setFloat(float value, Row row) {
        if (kind == SqlType.Kind.DOUBLE) {
            setDouble(value, row);
        } else {
            setAsText(value, row);
        }
    }

    void setDouble(double value, Row row) {
        if (kind != SqlType.Kind.DOUBLE) {
            setAsText(value, row);
        } else if (target >= 0) {
            row.setDouble(target, value);
        }
    }

    void setBoolean(boolean value, Row row) {
        if (kind != SqlType.Kind.BOOLEAN) {
            setAsText(value, row);
        } else if (target >= 0) {
            row.setLong(target, value ? 1 : 0);
        }
    }

    /** From ISO text. Debezium ends even a date or a time of day with the Z of UTC. */
    void setTime(byte[] bytes, int start, int end, Row row) {
        limits.parse(
                bytes,
                start,
                kind != SqlType.Kind.TIMESTAMP && end > start && bytes[end - 1] == 'Z' ? end - 1 : end,
                row);
    }

    void setText(byte[] bytes, int start, int end, Row row) {
        if (kind != SqlType.Kind.STRING) {
            if (from.logical() == null || !integral) {
                throw mismatch();
            }
            setTime(bytes, start, end, row);
        } else if (target >= 0) {
            row.setObject(target, Utf8.text(bytes, start, end));
        }
    }

    void setAsText(Object value, Row row) {
        if (kind != SqlType.Kind.STRING) {
            throw mismatch();
        }
        if (target >= 0) {
            row.setObject(target, value instanceof Text ? value : Text.of(value.toString()));
        }
    }

    void setBytes(byte[] bytes, int start, int end, Row row) {
        if (kind == SqlType.Kind.BYTES) {
            if (target >= 0) {
                row.setObject(target, ByteBuffer.wrap(Arrays.copyOfRange(bytes, start, end)));
            }
        } else if (from.logical() instanceof DecimalType decimal) {
            setDecimal(decimal(bytes, start, end, decimal.scale()), row);
        } else {
            throw mismatch();
        }
    }

    void setDecimal(BigDecimal value, Row row) {
        if (type instanceof DecimalType decimal) {
            setObject(ScalarParser.fit(value, decimal), row);
        } else if (kind == SqlType.Kind.DOUBLE) {
            setDouble(value.doubleValue(), row);
        } else {
            setAsText(value, row);
        }
    }

    /** From a row of {@link DebeziumShapes#DECIMAL_PARTS}. */
    void setVariableDecimal(Row parts, Row row) {
        if (parts.isNull(0) || parts.isNull(1) || Math.abs(parts.getLong(0)) > MAX_SCALE) {
            throw new FormatException("a decimal lacks its value, or a scale of up to " + MAX_SCALE);
        }
        ByteBuffer value = (ByteBuffer) parts.getObject(1);
        int start = value.arrayOffset() + value.position();
        setDecimal(decimal(value.array(), start, start + value.remaining(), (int) parts.getLong(0)), row);
    }

    /** From an unscaled value in big-endian two's complement. */
    static BigDecimal decimal(byte[] bytes, int start, int end, int scale) {
        if (end - start > MAX_DECIMAL_BYTES) {
            throw new FormatException("a decimal has more than " + MAX_DECIMAL_BYTES + " bytes");
        }
        if (end - start > Long.BYTES) {
            return new BigDecimal(new BigInteger(bytes, start, end - start), scale);
        }
        long unscaled = start < end && bytes[start] < 0 ? -1 : 0;
        for (int at = start; at < end; at++) {
            unscaled = unscaled << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return BigDecimal.valueOf(unscaled, scale);
    }

    FormatException mismatch() {
        return new FormatException("expected " + type + " but the schema has " + from);
    }

    /** The struct whose fields are the columns of a row. */
    static Struct struct(Row fields, StructType type, List<String> names) {
        @Nullable Object[] values = new Object[names.size()];
        for (int field = 0; field < values.length; field++) {
            values[field] = fields.get(field, type.fields().get(field).type());
        }
        return new Struct(names, values);
    }

    /** Targets that put each field of a struct in the column of its position, or nowhere. */
    static int[] targets(StructType type, boolean wanted) {
        return IntStream.range(0, type.fields().size())
                .map(field -> wanted ? field : Formats.UNWANTED)
                .toArray();
    }

    /** The reverse of {@link #struct}. */
    static Row spread(Struct struct, StructType type, Row fields) {
        for (int field = 0; field < fields.width(); field++) {
            fields.set(field, type.fields().get(field).type(), struct.get(field));
        }
        return fields;
    }
}
