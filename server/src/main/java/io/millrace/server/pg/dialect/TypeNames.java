package io.millrace.server.pg.dialect;

import io.millrace.planner.type.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts Millrace's names for types in place of Postgres's. */
final class TypeNames {
    private static final Set<String> LATER_WORDS = Set.of("precision", "varying", "with", "without", "time", "zone");
    private static final Map<String, SqlType.Kind> KINDS = kinds();

    private TypeNames() {}

    private static Map<String, SqlType.Kind> kinds() {
        Map<String, SqlType.Kind> kinds = new HashMap<>(Map.of(
                "float", SqlType.Kind.DOUBLE,
                "double", SqlType.Kind.DOUBLE,
                "int", SqlType.Kind.INTEGER,
                "decimal", SqlType.Kind.DECIMAL,
                "char", SqlType.Kind.STRING,
                "string", SqlType.Kind.STRING,
                "jsonb", SqlType.Kind.STRING));
        for (PgType type : PgType.values()) {
            kinds.put(type.label(), type.kind());
            kinds.put(type.title(), type.kind());
        }
        return Map.copyOf(kinds);
    }

    /** Copies the type that starts at an index, if it is one of Postgres's. Returns the index after what it has read. */
    static int translate(List<Token> tokens, int start, List<Token> out) {
        Token first = Token.of(tokens, start);
        SqlType.Kind kind = first.isIdentifier() ? KINDS.get(first.name()) : null;
        if (kind == null) {
            return start;
        }
        Token size = Token.NOTHING;
        int next = start + 1;
        while (Token.of(tokens, next).isParenthesized() || isLaterWord(tokens, next)) {
            size = tokens.get(next).isParenthesized() ? tokens.get(next) : size;
            next++;
        }
        out.add(first.as(Token.Kind.WORD, kind.name()));
        if (kind == SqlType.Kind.DECIMAL) {
            out.addAll(
                    size.inner().size() > 1
                            ? List.of(size)
                            : Macros.expand(
                                    size.inner().isEmpty() ? "(38, 10)" : "($1, 0)", first, List.of(size.inner())));
        }
        for (;
                Token.of(tokens, next).text().equals("[")
                        && tokens.get(next).inner().isEmpty();
                next++) {
            out.add(first.as(Token.Kind.WORD, "ARRAY"));
        }
        return next;
    }

    /** A lone "time" after a type is an alias. */
    private static boolean isLaterWord(List<Token> tokens, int index) {
        Token word = Token.of(tokens, index);
        return word.isAny(LATER_WORDS)
                && (!word.is("time") || Token.of(tokens, index + 1).is("zone"));
    }
}
