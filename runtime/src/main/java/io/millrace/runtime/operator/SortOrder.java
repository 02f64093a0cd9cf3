package io.millrace.runtime.operator;

import io.millrace.planner.plan.SortKey;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** An ORDER BY as bytes, which sort as the rows do and are equal just for peers. No key is the prefix of another. */
final class SortOrder {
    private final SortKey[] keys;
    private final SqlType.Kind[] kinds;
    private final RowCodec[] codecs;
    private final ByteWriter left = new ByteWriter();
    private final ByteWriter right = new ByteWriter();

    SortOrder(List<SqlType> types, List<SortKey> keys) {
        this.keys = keys.toArray(SortKey[]::new);
        this.kinds = keys.stream().map(key -> types.get(key.column()).kind()).toArray(SqlType.Kind[]::new);
        this.codecs = keys.stream()
                .map(key -> RowCodec.forKey(types, List.of(key.column())))
                .toArray(RowCodec[]::new);
    }

    ByteWriter write(Row row, ByteWriter out) {
        for (int i = 0; i < keys.length; i++) {
            int column = keys[i].column();
            if (row.isNull(column)) {
                // No value starts with either byte.
                out.writeByte(keys[i].nullsFirst() ? 0 : 0xFF);
                continue;
            }
            int start = out.length();
            if (kinds[i] == SqlType.Kind.DOUBLE && row.getDouble(column) == 0) {
                RowCodec.writeLong(0, out);
            } else if (kinds[i] == SqlType.Kind.BYTES) {
                writeSigned((ByteBuffer) row.getObject(column), out);
            } else {
                codecs[i].write(row, out);
            }
            byte[] bytes = out.array();
            for (int at = start; kinds[i] == SqlType.Kind.STRING && at < out.length(); at++) {
                bytes[at] = asUtf16(bytes[at]);
            }
            for (int at = start; keys[i].descending() && at < out.length(); at++) {
                bytes[at] = (byte) ~bytes[at];
            }
        }
        return out;
    }

    /** {@code <} compares BYTES as signed numbers. */
    private static void writeSigned(ByteBuffer value, ByteWriter out) {
        out.writeByte(1);
        for (int at = value.position(); at < value.limit(); at++) {
            out.writeByte(1).writeByte(value.get(at) ^ 0x80);
        }
        out.writeByte(0);
    }

    /** And text as UTF-16, in which U+E000 to U+FFFF come last. UTF-8 leaves their new lead bytes unused. */
    private static byte asUtf16(byte unit) {
        return unit == (byte) 0xEE || unit == (byte) 0xEF ? (byte) (unit + 8) : unit;
    }

    /** Whether a row lies before, at or after the point that is a distance away from another row. */
    int compare(Row row, Row anchor, long distance) {
        if (distance == 0 || row.isNull(keys[0].column()) || anchor.isNull(keys[0].column())) {
            write(row, left.clear());
            write(anchor, right.clear());
            return Arrays.compareUnsigned(left.array(), 0, left.length(), right.array(), 0, right.length());
        }
        long later = (keys[0].descending() ? anchor : row).getLong(keys[0].column());
        long earlier = (keys[0].descending() ? row : anchor).getLong(keys[0].column());
        long gap = later - earlier;
        boolean overflowed = ((later ^ earlier) & (later ^ gap)) < 0;
        return overflowed ? Long.compare(later, earlier) : Long.compare(gap, distance);
    }
}
