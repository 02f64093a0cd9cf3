package io.millrace.server.pg.dialect;

import io.millrace.sql.Limit;
import io.millrace.sql.error.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Writes tokens as Millrace's SQL, and remembers where each came from. */
final class SqlText {
    private final StringBuilder text = new StringBuilder();

    /** In turn, where a token starts here and where it started in the client's text. */
    private int[] places = new int[32];

    private int placeCount;

    /** An INSERT of several rows becomes a statement for each. */
    void rows(List<Token> insert) {
        int first = Math.min(insert.size(), Token.find(insert, 0, Set.of("values")) + 1);
        List<List<Token>> rows = Token.split(insert.subList(first, insert.size()), ",");
        write(insert.subList(0, first));
        for (int row = 0; row < rows.size(); row++) {
            if (row > 0) {
                text.append(';');
                write(insert.subList(0, first));
            }
            write(rows.get(row));
        }
    }

    void write(List<Token> tokens) {
        for (Token token : tokens) {
            if (text.length() > Limit.SCRIPT_CHARACTERS.get()) {
                throw Lexer.error(
                        ErrorCode.LIMIT_EXCEEDED,
                        token.at(),
                        Limit.SCRIPT_CHARACTERS.refusal("the statement comes to more than %d characters"));
            }
            if (needsSpace(token)) {
                text.append(' ');
            }
            if (placeCount == places.length) {
                places = Arrays.copyOf(places, 2 * placeCount);
            }
            places[placeCount++] = text.length();
            places[placeCount++] = token.at();
            switch (token.kind()) {
                case NAME ->
                    text.append('`')
                            .append(Names.across(token.text()).replace("`", "``"))
                            .append('`');
                case STRING ->
                    text.append('\'').append(token.text().replace("'", "''")).append('\'');
                case WORD, NUMBER, PARAMETER, SYMBOL -> text.append(token.text());
                case GROUP -> {
                    text.append(token.text());
                    write(token.inner());
                    text.append(token.isParenthesized() ? ')' : ']');
                }
            }
        }
    }

    private boolean needsSpace(Token token) {
        char last = text.isEmpty() ? '(' : text.charAt(text.length() - 1);
        return last != '('
                && last != '['
                && !token.is(",")
                && !token.is(".")
                && !(last == '.' && token.kind() == Token.Kind.NAME);
    }

    /** The place in the client's text that a place here came from. */
    int origin(int place) {
        int index = placeCount - 2;
        while (index > 0 && places[index] > place) {
            index -= 2;
        }
        return index < 0 ? 0 : places[index + 1];
    }

    String statement() {
        return text + ";";
    }
}
