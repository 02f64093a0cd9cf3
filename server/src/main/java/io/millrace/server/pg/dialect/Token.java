package io.millrace.server.pg.dialect;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A piece of a Postgres statement. What stands in brackets is one token.
 *
 * @param text as written; but the value of a string, a name as Postgres sees it, or a group's opening bracket
 * @param at where it starts in the client's text
 */
public record Token(Kind kind, String text, int at, List<Token> inner) {
    static final Token NOTHING = new Token(Kind.SYMBOL, "", 0);

    public enum Kind {
        WORD,
        /** A quoted identifier. */
        NAME,
        STRING,
        NUMBER,
        PARAMETER,
        SYMBOL,
        GROUP
    }

    Token(Kind kind, String text, int at) {
        this(kind, text, at, List.of());
    }

    /** One that is nothing in particular, beyond either end. */
    public static Token of(List<Token> tokens, int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : NOTHING;
    }

    /** Whether it is this keyword or symbol. */
    public boolean is(String spelling) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(spelling);
    }

    /** The spellings are in lower case. */
    public boolean isAny(Set<String> spellings) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && spellings.contains(name());
    }

    boolean isIdentifier() {
        return kind == Kind.WORD || kind == Kind.NAME;
    }

    boolean isParenthesized() {
        return kind == Kind.GROUP && text.equals("(");
    }

    /** The text, folded as Postgres would. */
    public String name() {
        return kind == Kind.WORD ? Names.lower(text) : text;
    }

    /** Of a parameter, from 0. */
    int index() {
        return Integer.parseInt(text.substring(1)) - 1;
    }

    Token as(Kind other, String otherText) {
        return new Token(other, otherText, at);
    }

    Token around(List<Token> content) {
        return new Token(Kind.GROUP, kind == Kind.GROUP ? text : "(", at, content);
    }

    /** The index of the first of these keywords or symbols from a place on, or else the size. */
    public static int find(List<Token> tokens, int from, Set<String> spellings) {
        int index = from;
        while (index < tokens.size()
                && !(tokens.get(index).isAny(spellings)
                        && !of(tokens, index - 1).is("."))) {
            index++;
        }
        return index;
    }

    /** The runs between the separators, less the empty ones. */
    static List<List<Token>> split(List<Token> tokens, String separator) {
        List<List<Token>> parts = new ArrayList<>();
        for (int start = 0; start < tokens.size(); ) {
            int end = find(tokens, start, Set.of(separator));
            if (end > start) {
                parts.add(tokens.subList(start, end));
            }
            start = end + 1;
        }
        return parts;
    }
}
