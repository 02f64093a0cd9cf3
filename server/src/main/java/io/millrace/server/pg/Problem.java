package io.millrace.server.pg;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.server.http.Errors;
import io.millrace.sql.error.ErrorCode;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** An error as a Postgres client is told it. */
final class Problem extends RuntimeException {
    static final String PROTOCOL_VIOLATION = "08P01";
    static final String NOT_SUPPORTED = "0A000";
    static final String BAD_TEXT = "22P02";
    static final String BAD_BINARY = "22P03";
    static final String CANCELLED = "57014";
    static final String LIMIT_EXCEEDED = "54000";

    private static final long serialVersionUID = 1L;

    final String sqlState;
    final @Nullable String hint;

    /** In characters from 1, or 0 if there is none. */
    final int position;

    Problem(String sqlState, String message) {
        this(sqlState, message, null, 0);
    }

    private Problem(String sqlState, String message, @Nullable String hint, int position) {
        super(message, null, false, false);
        this.sqlState = sqlState;
        this.hint = hint;
        this.position = position;
    }

    /** @param origin turns the place of the failure into one in {@code text} */
    static Problem of(Throwable failure, String text, IntUnaryOperator origin) {
        return failure instanceof Problem problem ? problem : of(Errors.describe(failure), text, origin);
    }

    static Problem of(Throwable failure) {
        return of(failure, "", place -> place);
    }

    static Problem of(JsonNode error, String text, IntUnaryOperator origin) {
        if (!error.has("code")) {
            return new Problem(
                    error.path("error_code").asInt() < 50_000 ? "53000" : "XX000",
                    error.path("message").asText());
        }
        int place = error.has("position") && !text.isEmpty()
                ? origin.applyAsInt(error.at("/position/start").asInt())
                : -1;
        return new Problem(
                sqlState(ErrorCode.valueOf(error.path("code").asText())),
                error.path("reason").asText(),
                error.path("hint").textValue(),
                place < 0 ? 0 : text.codePointCount(0, Math.min(place, text.length())) + 1);
    }

    private static String sqlState(ErrorCode code) {
        return switch (code) {
            case SYNTAX_ERROR -> "42601";
            case LIMIT_EXCEEDED -> LIMIT_EXCEEDED;
            case NOT_SUPPORTED -> NOT_SUPPORTED;
            case SOURCE_NOT_FOUND -> "42P01";
            case COLUMN_NOT_FOUND, FIELD_NOT_FOUND -> "42703";
            case FUNCTION_NOT_FOUND, INVALID_ARGUMENTS -> "42883";
            case TYPE_NOT_FOUND, QUERY_NOT_FOUND, TOPIC_NOT_FOUND, VARIABLE_NOT_FOUND -> "42704";
            case ALREADY_EXISTS -> "42P07";
            case AMBIGUOUS_NAME -> "42702";
            case DUPLICATE_NAME -> "42701";
            case RESERVED_NAME -> "42939";
            case INVALID_NAME -> "42602";
            case TYPE_MISMATCH -> "42804";
            case INVALID_LITERAL, INVALID_VALUE -> BAD_TEXT;
            case INVALID_PROPERTY, INVALID_SETTING -> "22023";
            case INVALID_AGGREGATE -> "42803";
            case INVALID_WINDOW -> "42P20";
            case WRONG_KIND, READ_ONLY -> "42809";
            case PERMISSION_DENIED -> "42501";
            case IN_USE -> "2BP01";
            case ASSERTION_FAILED -> "P0004";
            case QUERY_FAILED -> "22000";
            case NOT_CAUGHT_UP -> "55000";
            case UNAVAILABLE -> "58000";
            default -> "42000";
        };
    }
}
