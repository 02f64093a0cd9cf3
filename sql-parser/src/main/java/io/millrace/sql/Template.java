package io.millrace.sql;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query with parameters in place of the literals that it compares something with, so that queries which differ only
 * in those can share a plan. It is made for every lookup, and so without the lexer; whatever is unusual stays as it is.
 *
 * @param values each a String, Integer, Long or BigDecimal, as the parser would have read it
 */
public record Template(String sql, List<Object> values) {
    private static final int MAX_DIGITS = 18;

    /** Words that come after a whole operand, so that a literal before one is not part of a longer expression. */
    private static final List<String> ENDINGS = List.of("AND", "OR", "LIMIT", "ORDER", "GROUP");

    /** Words that come before an operand which takes the type of an earlier one. */
    private static final List<String> OPENINGS = List.of("LIKE", "BETWEEN", "AND");

    /** It has no values if the text has no such literal, or has a comment, a variable or a parameter. */
    public static Template of(String sql) {
        Lifting lifting = new Lifting(sql);
        return lifting.run() ? lifting.result() : new Template(sql, List.of());
    }

    private static final class Lifting {
        private final String sql;
        private final StringBuilder text = new StringBuilder();
        private final List<Object> values = new ArrayList<>(2);
        private int copied;
        private int at;

        /** Whether an operand of a comparison starts here. */
        private boolean operand;

        /** Whether nothing but literals has come since the word IN. */
        private boolean listed;

        Lifting(String sql) {
            this.sql = sql;
        }

        Template result() {
            return new Template(text.append(sql, copied, sql.length()).toString(), values);
        }

        boolean run() {
            for (at = skipSpace(0); at < sql.length(); at = skipSpace(at)) {
                int start = at;
                char first = sql.charAt(at++);
                if (first == '$' || sql.startsWith("--", start) || sql.startsWith("/*", start)) {
                    return false;
                } else if (first == '\'' || first == '"' || first == '`') {
                    if (!quoted(start, first)) {
                        return false;
                    }
                } else if (isWordPart(first) || (first == '-' && operand && isDigit(charAt(at)))) {
                    word(start);
                } else {
                    listed &= first == '(' ? !operand : first == ',';
                    char before = charAt(start - 1); // Tells comparisons from ->, => and :=.
                    operand = listed
                            || first == '<'
                            || (first == '=' && before != ':')
                            || (first == '>' && before != '-' && before != '=');
                }
            }
            return true;
        }

        private boolean quoted(int start, char quote) {
            at = sql.indexOf(quote, at) + 1;
            while (at > 0 && charAt(at) == quote) {
                at = sql.indexOf(quote, at + 1) + 1;
            }
            if (at == 0 || isWordPart(charAt(start - 1))) {
                return false;
            }
            String content = sql.substring(start + 1, at - 1);
            end(start, quote == '\'' ? content.replace("''", "'") : null);
            return !content.contains("${");
        }

        private void word(int start) {
            while (isWordPart(charAt(at))) {
                at++;
            }
            end(start, operand ? number(start) : null);
            if (isWord("IN", start)) {
                listed = true;
            }
            for (String opening : OPENINGS) {
                operand |= isWord(opening, start);
            }
        }

        private @Nullable Object number(int start) {
            int digits = 0;
            int points = 0;
            for (int place = charAt(start) == '-' ? start + 1 : start; place < at; place++) {
                if (isDigit(charAt(place))) {
                    digits++;
                } else if (charAt(place) != '.' || ++points > 1) {
                    return null;
                }
            }
            if (digits == 0 || digits > MAX_DIGITS) {
                return null;
            }
            if (points > 0) {
                return new BigDecimal(sql.substring(start, at));
            }
            long value = Long.parseLong(sql, start, at, 10);
            return value == (int) value ? (Object) (int) value : (Object) value;
        }

        /** Ends a token, which is a literal if it has a value. */
        private void end(int start, @Nullable Object value) {
            if (value != null && operand && endsOperand(skipSpace(at))) {
                values.add(value);
                text.append(sql, copied, start)
                        .append(" $")
                        .append(values.size())
                        .append(' ');
                copied = at;
            } else {
                listed = false;
            }
            operand = false;
        }

        private boolean endsOperand(int next) {
            char symbol = charAt(next);
            return symbol == ';'
                    || symbol == ')'
                    || symbol == ','
                    || ENDINGS.stream().anyMatch(word -> isWord(word, next));
        }

        private boolean isWord(String word, int start) {
            return sql.regionMatches(true, start, word, 0, word.length()) && !isWordPart(charAt(start + word.length()));
        }

        private int skipSpace(int from) {
            int next = from;
            while (next < sql.length() && sql.charAt(next) <= ' ') {
                next++;
            }
            return next;
        }

        private char charAt(int place) {
            return place >= 0 && place < sql.length() ? sql.charAt(place) : ' ';
        }

        private static boolean isDigit(char c) {
            return c >= '0' && c <= '9';
        }

        private static boolean isWordPart(char c) {
            return Character.isLetterOrDigit(c) || c == '_' || c == '@' || c == '.';
        }
    }
}
