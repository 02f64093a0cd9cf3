package io.millrace.planner.expr;

import io.millrace.planner.type.SqlType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Base64;

/** The lossless text of a scalar value. Stored plans hold it, so it never changes. */
final class LiteralText {
    private LiteralText() {}

    static String encode(Object value) {
        if (value instanceof ByteBuffer buffer) {
            return Base64.getEncoder().encodeToString(Scalars.bytes(buffer));
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }

    static Object decode(String text, SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Boolean.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case STRING -> text;
            case BYTES -> ByteBuffer.wrap(Base64.getDecoder().decode(text));
            case DATE -> LocalDate.parse(text);
            case TIME -> LocalTime.parse(text);
            case TIMESTAMP -> Instant.parse(text);
            case NULL, ARRAY, MAP, STRUCT -> throw new IllegalStateException("a literal of " + type + " must be NULL");
        };
    }
}
