package io.millrace.sql;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;

/** The most that the parser takes. Anything beyond is refused with {@code LIMIT_EXCEEDED}. */
public final class Limits {
    /** Characters in a script; also the characters that its variables may expand to, in total. */
    public static final int MAX_SCRIPT_LENGTH = 4 * 1024 * 1024;

    /** Words, literals and symbols in one statement. */
    public static final int MAX_STATEMENT_TOKENS = 100_000;

    /** Levels of an expression, a type, a chain of joins or nested queries, together. Later passes may recurse this deep. */
    public static final int MAX_DEPTH = 200;

    /** Characters in a number. Converting digits takes quadratic time. */
    public static final int MAX_NUMBER_LENGTH = 1_000;

    private Limits() {}

    static SqlException tooDeep(Span span) {
        return SqlException.at(span, ErrorCode.LIMIT_EXCEEDED)
                .because("the statement nests more than %d levels deep", MAX_DEPTH)
                .hint("Each bracket, join and operator other than AND and OR adds a level, and a subquery several.");
    }
}
