package io.millrace.runtime.format;

import io.millrace.extension.Struct;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes compact JSON: an object with every column in order, or a lone column bare. */
final class JsonWriter implements PayloadWriter {
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPES = "\"\\bfnrt";
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final SqlType[] types;
    private final Kind[] kinds;
    private final int[] sources;
    private final boolean bare;

    /** What comes before each column's value: a brace or a comma, the name and a colon. */
    private final byte[][] prefixes;

    /** Each item of a container passes through here, so that items are written as columns are. */
    private final Row scratch = new Row(1);

    JsonWriter(List<Column> columns, int[] sources, boolean wrapped) {
        this.sources = sources.clone();
        types = Column.types(columns).toArray(SqlType[]::new);
        kinds = Arrays.stream(types).map(SqlType::kind).toArray(Kind[]::new);
        bare = !wrapped && columns.size() == 1;
        prefixes = new byte[columns.size()][];
        for (int column = 0; column < prefixes.length; column++) {
            ByteWriter prefix = new ByteWriter().writeByte(column == 0 ? '{' : ',');
            writeName(columns.get(column).name(), prefix);
            prefixes[column] = prefix.toArray();
        }
    }

    @Override
    public boolean write(Row row, ByteWriter out) {
        if (bare) {
            if (row.isNull(sources[0])) {
                return false;
            }
            writeValue(kinds[0], types[0], row, sources[0], out);
            return true;
        }
        for (int column = 0; column < sources.length; column++) {
            out.write(prefixes[column]);
            writeValue(kinds[column], types[column], row, sources[column], out);
        }
        out.writeByte('}');
        return true;
    }

    private void writeValue(Kind kind, SqlType type, Row row, int source, ByteWriter out) {
        switch (row.isNull(source) ? Kind.NULL : kind) {
            case NULL -> ScalarPrinter.ascii("null", out);
            case INTEGER, BIGINT, DATE, TIME, TIMESTAMP -> ScalarPrinter.integer(row.getLong(source), out);
            case STRING -> writeString(row.getText(source), out);
            case BOOLEAN -> ScalarPrinter.ascii(row.getLong(source) != 0 ? "true" : "false", out);
            case DOUBLE -> writeDouble(row.getDouble(source), out);
            case DECIMAL -> ScalarPrinter.ascii(row.getObject(source).toString(), out);
            case BYTES -> {
                ScalarPrinter.base64((ByteBuffer) row.getObject(source), out.writeByte('"'));
                out.writeByte('"');
            }
            case ARRAY -> writeArray((ArrayType) type, (List<?>) row.getObject(source), out);
            case MAP -> writeMap((MapType) type, (Map<?, ?>) row.getObject(source), out);
            case STRUCT -> writeStruct((StructType) type, (Struct) row.getObject(source), out);
        }
    }

    private static void writeDouble(double value, ByteWriter out) {
        if (Double.isFinite(value)) {
            ScalarPrinter.floating(value, out);
        } else {
            ScalarPrinter.ascii("\"" + value + "\"", out);
        }
    }

    private void writeArray(ArrayType type, List<?> elements, ByteWriter out) {
        int start = out.writeByte('[').length();
        for (Object element : elements) {
            separate(start, out);
            writeItem(type.element(), element, out);
        }
        out.writeByte(']');
    }

    private void writeMap(MapType type, Map<?, ?> entries, ByteWriter out) {
        int start = out.writeByte('{').length();
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            separate(start, out);
            writeName(String.valueOf(entry.getKey()), out);
            writeItem(type.value(), entry.getValue(), out);
        }
        out.writeByte('}');
    }

    private void writeStruct(StructType type, Struct struct, ByteWriter out) {
        int start = out.writeByte('{').length();
        for (int position = 0; position < type.fields().size(); position++) {
            Column field = type.fields().get(position);
            separate(start, out);
            writeName(field.name(), out);
            writeItem(field.type(), struct.get(position), out);
        }
        out.writeByte('}');
    }

    static void separate(int firstItemAt, ByteWriter out) {
        if (out.length() > firstItemAt) {
            out.writeByte(',');
        }
    }

    private void writeItem(SqlType type, @Nullable Object item, ByteWriter out) {
        scratch.set(0, type, item);
        writeValue(type.kind(), type, scratch, 0, out);
    }

    static void writeName(String name, ByteWriter out) {
        writeString(Text.of(name), out);
        out.writeByte(':');
    }

    static void writeString(Text text, ByteWriter out) {
        out.writeByte('"');
        if (text.isPlain()) {
            out.write(text.bytes(), text.offset(), text.length());
        } else {
            writeEscaped(text.bytes(), text.offset(), text.offset() + text.length(), out);
        }
        out.writeByte('"');
    }

    private static void writeEscaped(byte[] bytes, int from, int end, ByteWriter out) {
        int unwritten = from;
        for (int at = Utf8.skipOrdinary(bytes, from, end); at < end; at = Utf8.skipOrdinary(bytes, at + 1, end)) {
            if (bytes[at] >= 0) {
                out.write(bytes, unwritten, at - unwritten).writeByte('\\');
                int escape = ESCAPED.indexOf(bytes[at]);
                if (escape >= 0) {
                    out.writeByte(ESCAPES.charAt(escape));
                } else {
                    ScalarPrinter.ascii("u00" + HEX.toHexDigits(bytes[at]), out);
                }
                unwritten = at + 1;
            }
        }
        out.write(bytes, unwritten, end - unwritten);
    }
}
