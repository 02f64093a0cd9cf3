package io.millrace.planner.function.builtin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import io.millrace.planner.expr.Scalars;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Functions of bytes. Those that text has too share its code, with each byte standing for one character. */
public final class BytesFunctions {
    private static final int UUID_BYTES = 16;

    private BytesFunctions() {}

    private static String asText(ByteBuffer bytes) {
        return new String(Scalars.bytes(bytes), ISO_8859_1);
    }

    private static ByteBuffer asBytes(String text) {
        return ByteBuffer.wrap(text.getBytes(ISO_8859_1));
    }

    private static String[] asTexts(@Nullable ByteBuffer[] parts) {
        return Arrays.stream(parts)
                .map(part -> part == null ? null : asText(part))
                .toArray(String[]::new);
    }

    @SqlFunction(name = "LEN")
    public static int len(ByteBuffer bytes) {
        return bytes.remaining();
    }

    @SqlFunction(name = "CONCAT")
    public static ByteBuffer concat(@AcceptsNull @Nullable ByteBuffer... parts) {
        return asBytes(StringFunctions.concat(asTexts(parts)));
    }

    @SqlFunction(name = "CONCAT_WS")
    public static ByteBuffer concatWs(ByteBuffer separator, @AcceptsNull @Nullable ByteBuffer... parts) {
        return asBytes(StringFunctions.concatWs(asText(separator), asTexts(parts)));
    }

    @SqlFunction(name = "SUBSTRING")
    public static ByteBuffer substring(ByteBuffer bytes, int position) {
        return asBytes(StringFunctions.substring(asText(bytes), position));
    }

    @SqlFunction(name = "SUBSTRING")
    public static ByteBuffer substring(ByteBuffer bytes, int position, int length) {
        return asBytes(StringFunctions.substring(asText(bytes), position, length));
    }

    @SqlFunction(name = "LPAD")
    public static @Nullable ByteBuffer lpad(ByteBuffer bytes, int length, ByteBuffer pad) {
        String padded = StringFunctions.lpad(asText(bytes), length, asText(pad));
        return padded == null ? null : asBytes(padded);
    }

    @SqlFunction(name = "RPAD")
    public static @Nullable ByteBuffer rpad(ByteBuffer bytes, int length, ByteBuffer pad) {
        String padded = StringFunctions.rpad(asText(bytes), length, asText(pad));
        return padded == null ? null : asBytes(padded);
    }

    @SqlFunction(name = "SPLIT")
    public static List<ByteBuffer> split(ByteBuffer bytes, ByteBuffer delimiter) {
        return StringFunctions.split(asText(bytes), asText(delimiter)).stream()
                .map(BytesFunctions::asBytes)
                .toList();
    }

    @SqlFunction(
            name = "TO_BYTES",
            doc = "Reads text in the encoding 'hex', 'utf8', 'ascii' or 'base64'.",
            example = "LEN(TO_BYTES('0aff', 'hex'))",
            result = "2")
    public static ByteBuffer toBytes(String text, String encoding) {
        return ByteBuffer.wrap(Encoding.named(encoding).decode(text));
    }

    @SqlFunction(
            name = "FROM_BYTES",
            doc = "Writes bytes in an encoding of TO_BYTES. Hex is in upper case.",
            example = "FROM_BYTES(TO_BYTES('z', 'utf8'), 'hex')",
            result = "7A")
    public static String fromBytes(ByteBuffer bytes, String encoding) {
        Encoding target = Encoding.named(encoding);
        String text = target.encode(Scalars.bytes(bytes));
        return target == Encoding.HEX ? text.toUpperCase(Locale.ROOT) : text;
    }

    @SqlFunction(
            name = "ENCODE",
            doc =
                    "Rewrites text from one encoding of TO_BYTES in another. Hex is written in lower case, and may be read as 0x1f or X'1f'.",
            example = "ENCODE('z', 'utf8', 'hex')",
            result = "7a")
    public static String encode(String text, String from, String to) {
        Encoding source = Encoding.named(from);
        Encoding target = Encoding.named(to);
        if (source == target) {
            throw new EvaluationException("the two encodings are the same");
        }
        return target.encode(source.decode(source == Encoding.HEX ? bareHex(text) : text));
    }

    private static String bareHex(String text) {
        if (text.startsWith("0x")) {
            return (text.length() % 2 == 0 ? "" : "0") + text.substring(2);
        }
        boolean quoted = text.length() > 2 && text.regionMatches(true, 0, "X'", 0, 2) && text.endsWith("'");
        return quoted ? text.substring(2, text.length() - 1) : text;
    }

    private enum Encoding {
        HEX,
        UTF8,
        ASCII,
        BASE64;

        static Encoding named(String name) {
            return choose(Encoding.class, name);
        }

        byte[] decode(String text) {
            return switch (this) {
                case HEX -> HexFormat.of().parseHex(text);
                case UTF8 -> text.getBytes(UTF_8);
                case ASCII -> text.getBytes(US_ASCII);
                case BASE64 -> Base64.getDecoder().decode(text.replace("\r", "").replace("\n", ""));
            };
        }

        String encode(byte[] bytes) {
            Limits.length(bytes.length);
            return switch (this) {
                case HEX -> HexFormat.of().formatHex(bytes);
                case UTF8 -> new String(bytes, UTF_8);
                case ASCII -> new String(bytes, US_ASCII);
                case BASE64 -> Base64.getEncoder().encodeToString(bytes);
            };
        }
    }

    private enum Order {
        BIG_ENDIAN,
        LITTLE_ENDIAN
    }

    private static <E extends Enum<E>> E choose(Class<E> choices, String name) {
        for (E choice : choices.getEnumConstants()) {
            if (choice.name().equalsIgnoreCase(name)) {
                return choice;
            }
        }
        throw new EvaluationException(
                EvaluationException.quote(name) + " is not one of " + Arrays.toString(choices.getEnumConstants()));
    }

    @SqlFunction(
            name = "INT_FROM_BYTES",
            doc = "Reads 4 bytes in the order 'BIG_ENDIAN' (the default) or 'LITTLE_ENDIAN'.",
            example = "INT_FROM_BYTES(TO_BYTES('00000100', 'hex'))",
            result = "256")
    public static int intFromBytes(ByteBuffer bytes) {
        return intFromBytes(bytes, Order.BIG_ENDIAN.name());
    }

    @SqlFunction(name = "INT_FROM_BYTES")
    public static int intFromBytes(ByteBuffer bytes, String order) {
        return number(bytes, Integer.BYTES, order).getInt();
    }

    @SqlFunction(
            name = "BIGINT_FROM_BYTES",
            doc = "Reads 8 bytes, as INT_FROM_BYTES does.",
            example = "BIGINT_FROM_BYTES(TO_BYTES('0700000000000000', 'hex'), 'LITTLE_ENDIAN')",
            result = "7")
    public static long bigintFromBytes(ByteBuffer bytes) {
        return bigintFromBytes(bytes, Order.BIG_ENDIAN.name());
    }

    @SqlFunction(name = "BIGINT_FROM_BYTES")
    public static long bigintFromBytes(ByteBuffer bytes, String order) {
        return number(bytes, Long.BYTES, order).getLong();
    }

    @SqlFunction(
            name = "DOUBLE_FROM_BYTES",
            doc = "Reads 8 bytes of IEEE 754, as INT_FROM_BYTES does.",
            example = "DOUBLE_FROM_BYTES(TO_BYTES('3ff8000000000000', 'hex'))",
            result = "1.5")
    public static double doubleFromBytes(ByteBuffer bytes) {
        return doubleFromBytes(bytes, Order.BIG_ENDIAN.name());
    }

    @SqlFunction(name = "DOUBLE_FROM_BYTES")
    public static double doubleFromBytes(ByteBuffer bytes, String order) {
        return number(bytes, Double.BYTES, order).getDouble();
    }

    private static ByteBuffer number(ByteBuffer bytes, int length, String order) {
        if (bytes.remaining() != length) {
            throw new EvaluationException("expected " + length + " bytes, but there are " + bytes.remaining());
        }
        return bytes.slice()
                .order(choose(Order.class, order) == Order.BIG_ENDIAN ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    @SqlFunction(
            name = "MD5",
            doc = "The MD5 digest of the text's UTF-8, in hex.",
            example = "MD5('')",
            result = "d41d8cd98f00b204e9800998ecf8427e")
    public static String md5(String text) throws NoSuchAlgorithmException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(text.getBytes(UTF_8)));
    }

    @SqlFunction(
            name = "UUID",
            doc = "A random UUID, or the text of one given as 16 bytes.",
            example = "LEN(UUID())",
            result = "36",
            deterministic = false)
    public static String uuid() {
        return UUID.randomUUID().toString();
    }

    @SqlFunction(name = "UUID")
    public static @Nullable String uuid(ByteBuffer bytes) {
        ByteBuffer own = bytes.slice();
        return own.remaining() == UUID_BYTES ? new UUID(own.getLong(0), own.getLong(Long.BYTES)).toString() : null;
    }
}
