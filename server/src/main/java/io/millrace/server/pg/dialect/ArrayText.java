package io.millrace.server.pg.dialect;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Postgres's text for an array of one dimension, such as <code>{1,NULL,"a b"}</code>. */
public final class ArrayText {
    private ArrayText() {}

    public static String format(List<@Nullable String> elements) {
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (String element : elements) {
            if (element == null) {
                text.add("NULL");
            } else if (element.isEmpty()
                    || element.equalsIgnoreCase("null")
                    || element.chars().anyMatch(letter -> letter <= ' ' || "{},\"\\".indexOf(letter) >= 0)) {
                text.add('"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            } else {
                text.add(element);
            }
        }
        return text.toString();
    }

    public static List<@Nullable String> parse(String array) {
        String text = array.strip();
        if (!text.startsWith("{") || !text.endsWith("}")) {
            throw malformed();
        }
        List<@Nullable String> elements = new ArrayList<>();
        StringBuilder element = new StringBuilder();
        int kept = -1; // How much of the element ends with something quoted or escaped.
        boolean inQuotes = false;
        int last = text.length() - 1;
        for (int at = text.substring(1, last).isBlank() ? text.length() : 1; at <= last; at++) {
            char letter = text.charAt(at);
            if (at == last
                    ? inQuotes
                    : (letter == '\\' && at + 1 == last) || (!inQuotes && (letter == '{' || letter == '}'))) {
                throw malformed();
            } else if (letter == '\\') {
                kept = element.append(text.charAt(++at)).length();
            } else if (letter == '"') {
                inQuotes = !inQuotes;
                kept = element.length();
            } else if (!inQuotes && (letter == ',' || at == last)) {
                String value = element.substring(
                        0, Math.max(kept, element.toString().stripTrailing().length()));
                elements.add(kept < 0 && value.equalsIgnoreCase("null") ? null : value);
                requireRoom(elements.size());
                element.setLength(0);
                kept = -1;
            } else if (inQuotes || letter > ' ' || !element.isEmpty()) {
                element.append(letter);
            }
        }
        return elements;
    }

    /** Each element becomes a parameter. */
    public static void requireRoom(int elements) {
        if (elements > Lexer.MOST_PARAMETERS) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because("a statement takes at most %d values", Lexer.MOST_PARAMETERS);
        }
    }

    private static SqlException malformed() {
        return SqlException.of(ErrorCode.INVALID_LITERAL)
                .because("an array must have one dimension, and be written as in {1,2}");
    }
}
