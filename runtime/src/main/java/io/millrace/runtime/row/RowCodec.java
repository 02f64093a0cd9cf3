package io.millrace.runtime.row;

import io.millrace.extension.Struct;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Millrace's own encoding of chosen columns, for state and repartition records. As a key, equal values give equal
 * bytes, bytes sort as the values do with NULL first, and no key is the prefix of another.
 *
 * <pre>
 * NULL           00
 * held as long   80+n, then n bytes; if negative 7F-n, then its low n bytes. A DOUBLE's bits are made to sort first
 * DECIMAL        the length of its unscaled value (negated if that is negative) as above, then its two's complement
 * STRING, BYTES  in a key: 01, the bytes with 00 written as 00 FF, then 00 00
 *                in a value: 01 (02 if plain), the length, the bytes
 * ARRAY, MAP     01, then 01 before each element or entry, then 00. In a key, entries are sorted
 * STRUCT         01, then its fields
 * </pre>
 */
public final class RowCodec {
    private static final int NULL = 0;
    private static final int PRESENT = 1;
    private static final int PLAIN = 2;

    private final boolean key;
    private final int[] columns;
    private final SqlType[] types;
    private final boolean[] integers;

    private RowCodec(boolean key, List<SqlType> rowTypes, List<Integer> columns) {
        this.key = key;
        this.columns = columns.stream().mapToInt(Integer::intValue).toArray();
        this.types = columns.stream().map(rowTypes::get).toArray(SqlType[]::new);
        this.integers = new boolean[types.length];
        for (int i = 0; i < types.length; i++) {
            integers[i] = Row.heldAsLong(types[i]) && types[i].kind() != SqlType.Kind.DOUBLE;
        }
    }

    /** What it reads never shares the input array. */
    public static RowCodec forKey(List<SqlType> rowTypes, List<Integer> columns) {
        return new RowCodec(true, rowTypes, columns);
    }

    /** What it reads may share the input array. */
    public static RowCodec forValue(List<SqlType> rowTypes, List<Integer> columns) {
        return new RowCodec(false, rowTypes, columns);
    }

    /** The columns from 0 up to {@code count}. */
    public static List<Integer> leading(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    public boolean hasNull(Row row) {
        for (int column : columns) {
            if (row.isNull(column)) {
                return true;
            }
        }
        return false;
    }

    public ByteWriter write(Row row, ByteWriter out) {
        for (int i = 0; i < columns.length; i++) {
            int column = columns[i];
            if (row.isNull(column)) {
                out.writeByte(NULL);
            } else if (integers[i]) {
                writeLong(row.getLong(column), out);
            } else if (types[i].kind() == SqlType.Kind.DOUBLE) {
                writeLong(sortable(row.getLong(column)), out);
            } else if (types[i].kind() == SqlType.Kind.STRING) {
                writeText(row.getText(column), out);
            } else {
                writeBoxed(row.getObject(column), types[i], out);
            }
        }
        return out;
    }

    /** Whether two rows give the same bytes. */
    public boolean same(Row first, Row second, ByteWriter scratch) {
        int middle = write(first, scratch.clear()).length();
        write(second, scratch);
        return Arrays.equals(scratch.array(), 0, middle, scratch.array(), middle, scratch.length());
    }

    /** Columns that the bytes end before are NULL, so a stored row outlives the appending of columns. */
    public void read(ByteReader in, Row row) {
        for (int i = 0; i < columns.length; i++) {
            int column = columns[i];
            int tag = in.remaining() > 0 ? in.readByte() : NULL;
            if (tag == NULL) {
                row.setNull(column);
            } else if (integers[i]) {
                row.setLong(column, readLong(tag, in));
            } else if (types[i].kind() == SqlType.Kind.DOUBLE) {
                row.setLong(column, sortable(readLong(tag, in)));
            } else if (types[i].kind() == SqlType.Kind.STRING) {
                row.setObject(column, readText(tag, in));
            } else {
                row.setObject(column, readBoxed(tag, types[i], in));
            }
        }
    }

    /** Writes a number as a key's BIGINT column would be. */
    public static ByteWriter writeLong(long value, ByteWriter out) {
        int count = (Long.SIZE + 7 - Long.numberOfLeadingZeros(value ^ value >> 63)) / 8;
        byte[] bytes = out.reserve(1 + Long.BYTES);
        int at = out.length();
        bytes[at] = (byte) (value < 0 ? 0x7F - count : 0x80 + count);
        Bytes.setLong(bytes, at + 1, value << (Long.SIZE - 8 * count));
        out.setLength(at + 1 + count);
        return out;
    }

    public static long readLong(ByteReader in) {
        return readLong(in.readByte(), in);
    }

    private static long readLong(int tag, ByteReader in) {
        int count = tag < 0x80 ? 0x7F - tag : tag - 0x80;
        long low = in.readLow(count);
        return tag < 0x80 && count < Long.BYTES ? low | -1L << (Byte.SIZE * count) : low;
    }

    /** Its own inverse. */
    private static long sortable(long doubleBits) {
        return doubleBits ^ (doubleBits >> 63 & Long.MAX_VALUE);
    }

    private void writeText(Text text, ByteWriter out) {
        writeBytes(text.bytes(), text.offset(), text.length(), text.isPlain(), out);
    }

    private void writeBytes(byte[] bytes, int offset, int length, boolean plain, ByteWriter out) {
        if (!key) {
            out.writeByte(plain ? PLAIN : PRESENT).writeUnsigned(length).write(bytes, offset, length);
            return;
        }
        out.writeByte(PRESENT);
        int from = offset;
        for (int at = offset; !plain && at < offset + length; at++) {
            if (bytes[at] == 0) {
                out.write(bytes, from, at + 1 - from).writeByte(0xFF);
                from = at + 1;
            }
        }
        out.write(bytes, from, offset + length - from).writeByte(0).writeByte(0);
    }

    private Text readText(int tag, ByteReader in) {
        if (key) {
            byte[] bytes = readEscaped(in);
            return Text.of(bytes, 0, bytes.length, false);
        }
        int length = in.readCount();
        return Text.of(in.array(), in.skip(length), length, tag == PLAIN);
    }

    private static byte[] readEscaped(ByteReader in) {
        byte[] source = in.array();
        int length = 0;
        for (int at = in.position(); source[at] != 0 || source[at + 1] != 0; at += source[at] == 0 ? 2 : 1) {
            length++;
        }
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) in.readByte();
            if (bytes[i] == 0) {
                in.skip(1);
            }
        }
        in.skip(2);
        return bytes;
    }

    private void writeBoxed(@Nullable Object value, SqlType type, ByteWriter out) {
        if (value == null) {
            out.writeByte(NULL);
        } else if (Row.heldAsLong(type)) {
            long held = Row.unbox(value, type);
            writeLong(type.kind() == SqlType.Kind.DOUBLE ? sortable(held) : held, out);
        } else if (type instanceof DecimalType decimal) {
            BigInteger unscaled = ((BigDecimal) value).setScale(decimal.scale()).unscaledValue();
            byte[] digits = unscaled.toByteArray();
            writeLong(unscaled.signum() < 0 ? -digits.length : digits.length, out)
                    .write(digits);
        } else if (type instanceof ArrayType array) {
            out.writeByte(PRESENT);
            for (Object element : (List<?>) value) {
                writeBoxed(element, array.element(), out.writeByte(PRESENT));
            }
            out.writeByte(NULL);
        } else if (type instanceof MapType map) {
            writeMap((Map<?, ?>) value, map, out);
        } else if (type instanceof StructType struct) {
            out.writeByte(PRESENT);
            for (int field = 0; field < struct.fields().size(); field++) {
                writeBoxed(
                        ((Struct) value).get(field), struct.fields().get(field).type(), out);
            }
        } else if (value instanceof ByteBuffer buffer) {
            ByteWriter bytes = new ByteWriter().write(buffer);
            writeBytes(bytes.array(), 0, bytes.length(), false, out);
        } else {
            writeText(Text.of((String) value), out);
        }
    }

    private void writeMap(Map<?, ?> map, MapType type, ByteWriter out) {
        List<byte[]> entries = new ArrayList<>(map.size());
        ByteWriter entry = new ByteWriter();
        map.forEach((name, value) -> {
            writeBoxed(name, type.key(), entry.clear().writeByte(PRESENT));
            writeBoxed(value, type.value(), entry);
            entries.add(entry.toArray());
        });
        if (key) {
            entries.sort(Arrays::compareUnsigned);
        }
        out.writeByte(PRESENT);
        entries.forEach(out::write);
        out.writeByte(NULL);
    }

    private @Nullable Object readBoxed(int tag, SqlType type, ByteReader in) {
        if (tag == NULL) {
            return null;
        } else if (Row.heldAsLong(type)) {
            long held = readLong(tag, in);
            return Row.box(type.kind() == SqlType.Kind.DOUBLE ? sortable(held) : held, type);
        } else if (type instanceof DecimalType decimal) {
            int length = Math.abs((int) readLong(tag, in));
            return new BigDecimal(new BigInteger(in.array(), in.skip(length), length), decimal.scale());
        } else if (type instanceof ArrayType array) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (in.readByte() == PRESENT) {
                elements.add(readBoxed(in.readByte(), array.element(), in));
            }
            return elements;
        } else if (type instanceof MapType map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            while (in.readByte() == PRESENT) {
                entries.put(readBoxed(in.readByte(), map.key(), in), readBoxed(in.readByte(), map.value(), in));
            }
            return entries;
        } else if (type instanceof StructType struct) {
            @Nullable Object[] values = new Object[struct.fields().size()];
            for (int field = 0; field < values.length; field++) {
                values[field] =
                        readBoxed(in.readByte(), struct.fields().get(field).type(), in);
            }
            return new Struct(struct.names(), values);
        } else if (type.kind() == SqlType.Kind.BYTES) {
            return ByteBuffer.wrap(key ? readEscaped(in) : in.readSized());
        }
        return readText(tag, in).toString();
    }
}
