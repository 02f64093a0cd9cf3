package io.millrace.server.row;

import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.extension.Struct;
import io.millrace.planner.expr.Scalars;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a result row as a JSON array. As in ksqlDB, values inside a struct follow rules of their own. */
public final class RowPrinter {
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final List<SqlType> types;
    private final JsonGenerator out;

    public RowPrinter(List<SqlType> types, JsonGenerator out) {
        this.types = types;
        this.out = out;
    }

    public void print(Row row) throws IOException {
        out.writeStartArray();
        for (int column = 0; column < types.size(); column++) {
            SqlType type = types.get(column);
            if (type.kind() == SqlType.Kind.STRING && !row.isNull(column)) {
                Text text = row.getText(column);
                out.writeUTF8String(text.bytes(), text.offset(), text.length());
            } else {
                value(row.get(column, type), type, false);
            }
        }
        out.writeEndArray();
    }

    public void print(Object value, SqlType type) throws IOException {
        value(value, type, false);
    }

    private void value(@Nullable Object value, SqlType type, boolean inStruct) throws IOException {
        if (value == null) {
            out.writeNull();
            return;
        }
        switch (type.kind()) {
            case NULL -> out.writeNull();
            case BOOLEAN -> out.writeBoolean((Boolean) value);
            case INTEGER, BIGINT -> out.writeNumber(((Number) value).longValue());
            case DOUBLE -> out.writeNumber((Double) value);
            case DECIMAL -> out.writeNumber(text(inStruct ? likeDouble((BigDecimal) value) : value));
            case STRING, BYTES -> out.writeString(text(value));
            case DATE, TIME, TIMESTAMP -> {
                if (inStruct) {
                    out.writeNumber(Row.unbox(value, type));
                } else {
                    out.writeString(text(value));
                }
            }
            case ARRAY -> array((List<?>) value, (ArrayType) type, inStruct);
            case MAP -> map((Map<?, ?>) value, (MapType) type, inStruct);
            case STRUCT -> struct((Struct) value, (StructType) type);
        }
    }

    /** The digits that ksqlDB's detour through a double gives, but for those that it loses. */
    private static BigDecimal likeDouble(BigDecimal value) {
        BigDecimal shortest = value.stripTrailingZeros();
        return shortest.setScale(Math.max(1, shortest.scale()));
    }

    private void array(List<?> elements, ArrayType type, boolean inStruct) throws IOException {
        out.writeStartArray();
        for (Object element : elements) {
            value(element, type.element(), inStruct);
        }
        out.writeEndArray();
    }

    private void map(Map<?, ?> entries, MapType type, boolean inStruct) throws IOException {
        if (inStruct && type.key().kind() != SqlType.Kind.STRING) {
            out.writeStartArray();
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                out.writeStartArray();
                value(entry.getKey(), type.key(), true);
                value(entry.getValue(), type.value(), true);
                out.writeEndArray();
            }
            out.writeEndArray();
            return;
        }
        out.writeStartObject();
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            out.writeFieldName(text(entry.getKey()));
            value(entry.getValue(), type.value(), inStruct);
        }
        out.writeEndObject();
    }

    private void struct(Struct struct, StructType type) throws IOException {
        out.writeStartObject();
        for (int field = 0; field < type.fields().size(); field++) {
            out.writeFieldName(type.fields().get(field).name());
            value(struct.get(field), type.fields().get(field).type(), true);
        }
        out.writeEndObject();
    }

    private static String text(@Nullable Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof Instant instant) {
            return TIMESTAMP.format(instant);
        }
        if (value instanceof LocalTime time) {
            return time.truncatedTo(ChronoUnit.SECONDS).toString();
        }
        if (value instanceof ByteBuffer buffer) {
            return Base64.getEncoder().encodeToString(Scalars.bytes(buffer));
        }
        return String.valueOf(value);
    }
}
