package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Text;
import java.math.BigDecimal;

/**
 * What a STRING column makes of a JSON value that is not a string: an object becomes compact JSON, an array becomes
 * {@code [a, b]} with its strings unquoted, and a scalar becomes its text.
 */
final class JsonAsText {
    private JsonAsText() {}

    /** The value must have been checked, which also bounds its depth. */
    static Text read(JsonScanner in) {
        ByteWriter out = new ByteWriter();
        copy(in, out, false);
        return Text.of(out.array(), 0, out.length(), false);
    }

    private static void copy(JsonScanner in, ByteWriter out, boolean asJson) {
        int first = in.peek();
        int from = in.position();
        switch (first) {
            case '{' -> copyItems(in, out, '{', '}', true);
            case '[' -> copyItems(in, out, '[', ']', asJson);
            case '"' -> {
                Text text = in.readText();
                if (asJson) {
                    JsonWriter.writeString(text, out);
                } else {
                    out.write(text.bytes(), text.offset(), text.length());
                }
            }
            case 't', 'f', 'n' -> {
                in.skipValue(0);
                out.write(in.bytes(), from, in.position() - from);
            }
            default -> {
                in.skipNumber();
                ScalarPrinter.ascii(canonical(new String(in.bytes(), from, in.position() - from, US_ASCII)), out);
            }
        }
    }

    private static void copyItems(JsonScanner in, ByteWriter out, char opening, char closing, boolean asJson) {
        out.writeByte(opening);
        boolean more = in.open(closing);
        while (more) {
            if (opening == '{') {
                copy(in, out, true);
                in.skipColon();
                out.writeByte(':');
            }
            copy(in, out, asJson);
            more = in.hasMore(closing);
            if (more) {
                ScalarPrinter.ascii(asJson ? "," : ", ", out);
            }
        }
        out.writeByte(closing);
    }

    private static String canonical(String number) {
        try {
            return new BigDecimal(number).toString();
        } catch (NumberFormatException exponentTooLarge) {
            return number;
        }
    }
}
