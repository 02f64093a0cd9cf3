package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.connect.ConnectRefusal;
import io.millrace.sql.Limit;
import io.millrace.sql.Secrets;
import io.millrace.sql.SqlSplitter;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.vertx.core.http.HttpServerResponse;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Error bodies: ksqlDB's fields, and for a {@link SqlException} its parts as well. */
public final class Errors {
    static final String CODE = "error_code";

    private static final Logger LOG = LoggerFactory.getLogger(Errors.class);

    private Errors() {}

    static void send(HttpServerResponse response, ObjectNode error) {
        Json.send(response, error.path(CODE).asInt() / 100, error);
    }

    static void send(HttpServerResponse response, Throwable failure) {
        send(response, describe(failure));
    }

    public static ObjectNode describe(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return describe(failure.getCause());
        }
        if (failure instanceof ApiException refusal) {
            return generic(refusal.code(), String.valueOf(refusal.getMessage()));
        }
        if (failure instanceof SqlException error) {
            return sql(error);
        }
        if (failure instanceof Limit.Reached full) {
            int code = full.limit() == Limit.PUSH_QUERIES ? ApiException.TOO_MANY_QUERIES : ApiException.BUSY;
            return generic(code, String.valueOf(full.getMessage()));
        }
        if (failure instanceof RejectedExecutionException) {
            return generic(ApiException.BUSY, "The server takes no more requests just now. Try again.");
        }
        LOG.error("A request failed", failure);
        return generic(ApiException.SERVER_ERROR, "Millrace failed unexpectedly: " + failure);
    }

    /** As {@link #describe(Throwable)}, naming the statement of the script that a SQL error lies in. */
    static ObjectNode describe(Throwable failure, String script) {
        ObjectNode error = describe(failure);
        return failure instanceof SqlException sql ? aboutStatement(error, statementAt(sql.span(), script)) : error;
    }

    static ObjectNode aboutStatement(ObjectNode error, String statement) {
        error.put("@type", "statement_error")
                .put("statementText", Secrets.maskStatement(statement))
                .putArray("entities");
        return error;
    }

    static ObjectNode generic(int code, String message) {
        return Json.object().put("@type", "generic_error").put(CODE, code).put("message", message);
    }

    private static String statementAt(Span span, String script) {
        if (!span.isKnown()) {
            return script;
        }
        return SqlSplitter.split(script).statements().stream()
                .filter(piece -> piece.span().start() <= span.start())
                .reduce((earlier, later) -> later)
                .map(SqlSplitter.Piece::text)
                .orElse(script);
    }

    private static ObjectNode sql(SqlException error) {
        Span span = error.span();
        String place = span.isKnown() ? "line " + span.line() + ":" + span.column() + ": " : "";
        String hint = error.hint() == null ? "" : "\nHint: " + error.hint();
        ObjectNode body = generic(code(error), place + error.getMessage() + " (" + error.code() + ")" + hint)
                .put("code", error.code().name())
                .put("reason", error.getMessage());
        if (error.hint() != null) {
            body.put("hint", error.hint());
        }
        if (span.isKnown()) {
            body.putObject("position")
                    .put("line", span.line())
                    .put("column", span.column())
                    .put("start", span.start())
                    .put("end", span.end());
        }
        return body;
    }

    private static int code(SqlException error) {
        if (error.getCause() instanceof AuthorizationException) {
            return ApiException.KAFKA_DENIED;
        }
        if (error.getCause() instanceof ConnectRefusal refusal && refusal.status() >= 400) {
            return refusal.status() * 100;
        }
        // A setting with no place in the script came in the request's properties.
        if (error.code() == ErrorCode.INVALID_SETTING && !error.span().isKnown()) {
            return ApiException.BAD_REQUEST;
        }
        return switch (error.code()) {
            case UNAVAILABLE -> ApiException.UNAVAILABLE;
            case PERMISSION_DENIED -> ApiException.FORBIDDEN;
            case NO_SCHEMA_REGISTRY -> ApiException.NO_SCHEMA_REGISTRY;
            case QUERY_FAILED -> ApiException.SERVER_ERROR;
            case ASSERTION_FAILED -> ApiException.ASSERTION_FAILED;
            default -> ApiException.BAD_STATEMENT;
        };
    }
}
