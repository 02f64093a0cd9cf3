package io.millrace.sql;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;

/**
 * The most that a node takes of each thing, as docs/limits.md explains. Limits guard a process's heap and stacks, so
 * they hold for the whole process. A server sets them before it starts its threads, and no request can reach them.
 */
public enum Limit {
    SCRIPT_CHARACTERS("millrace.limit.script.characters", 4 << 20, 4 << 10, 32 << 20),
    STATEMENT_TOKENS("millrace.limit.statement.tokens", 100_000, 1_000, 10_000_000),
    /** Every later pass may recurse this deep, and threads have stacks for no more. */
    NESTING("millrace.limit.nesting", 200, 32, 200),
    COLUMNS("millrace.limit.columns", 10_000, 100, 100_000),
    FIELDS("millrace.limit.fields", 100_000, 100, 1_000_000),
    WINDOW_HOPS("millrace.limit.window.hops", 100_000, 1, 10_000_000),

    PATTERN_LENGTH("millrace.limit.pattern.length", 4_096, 256, 65_536),
    PATTERN_STEPS("millrace.limit.pattern.steps", 1_000_000, 1_000, Integer.MAX_VALUE),
    GENERATED_ELEMENTS("millrace.limit.generated.elements", 1_000_000, 100, 100_000_000),
    GENERATED_LENGTH("millrace.limit.generated.length", 16 << 20, 1 << 10, 256 << 20),
    LAMBDA_CALLS("millrace.limit.lambda.calls", 10_000_000, 100, Integer.MAX_VALUE),
    /** Rows are repartitioned in records of 64 KiB and more. */
    RECORD_BYTES("millrace.limit.record.bytes", 8 << 20, 256 << 10, 64 << 20),
    INSERT_BYTES("millrace.limit.insert.bytes", 1 << 20, 1 << 10, 64 << 20),

    REQUEST_BYTES("millrace.limit.request.bytes", 8 << 20, 16 << 10, 256 << 20),
    /** 0 stands for a share of the heap. */
    BUFFERED_BYTES("millrace.limit.buffered.bytes", 0, 0, Integer.MAX_VALUE),
    REQUEST_SECONDS("millrace.limit.request.seconds", 60, 1, Integer.MAX_VALUE),
    IDLE_SECONDS("ksql.idle.connection.timeout.seconds", 600, 1, Integer.MAX_VALUE),
    HTTP_CONNECTIONS("millrace.limit.http.connections", 10_000, 1, Integer.MAX_VALUE),
    PG_CONNECTIONS("millrace.limit.pg.connections", 2_000, 1, Integer.MAX_VALUE),
    PUSH_QUERIES("ksql.max.push.queries", 2_000, 0, Integer.MAX_VALUE),
    PULL_QUERIES("ksql.query.pull.max.concurrent.requests", 10_000, 0, Integer.MAX_VALUE),
    STATEMENTS("millrace.limit.statements", 128, 1, 10_000),
    WAITING_QUERIES("millrace.limit.waiting.queries", 10_000, 1, Integer.MAX_VALUE);

    /** Characters in a number. It is part of the language, as the widest DECIMAL is, and so no setting. */
    public static final int MAX_NUMBER_LENGTH = 1_000;

    private final String key;

    private final int least;
    private final int most;

    @SuppressWarnings("ImmutableEnumChecker") // Not volatile, so that a check for each row costs a plain load.
    private int value;

    Limit(String key, int usual, int least, int most) {
        this.key = key;

        this.least = least;
        this.most = most;
        this.value = usual;
    }

    /** The node has as much of something at once as it may. Trying again later may work. */
    public static final class Reached extends RejectedExecutionException {
        private static final long serialVersionUID = 1L;

        private final Limit limit;

        public Reached(Limit limit, String message) {
            super(message);
            this.limit = limit;
        }

        public Limit limit() {
            return limit;
        }
    }

    /** Puts back the values that were replaced. */
    public interface Change extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * Sets the limits that a server's configuration names, and passes over its other settings.
     *
     * @throws SqlException if a value is bad; none is then changed
     */
    public static Change set(Map<String, String> configuration) {
        Map<Limit, Integer> given = read(configuration);
        Map<Limit, Integer> before = new EnumMap<>(Limit.class);
        given.forEach((limit, value) -> {
            before.put(limit, limit.value);
            limit.value = value;
        });
        return () -> before.forEach((limit, value) -> limit.value = value);
    }

    private static Map<Limit, Integer> read(Map<String, String> configuration) {
        Map<Limit, Integer> given = new EnumMap<>(Limit.class);
        configuration.forEach((name, text) -> named(name).ifPresent(limit -> given.put(limit, limit.parse(text))));
        return given;
    }

    private int parse(String text) {
        if (text.matches("\\d{1,10}") && Long.parseLong(text) >= least && Long.parseLong(text) <= most) {
            return Integer.parseInt(text);
        }
        throw SqlException.of(ErrorCode.INVALID_SETTING)
                .because("'%s' must be a whole number from %d to %d, not '%s'", key, least, most, text);
    }

    public static Optional<Limit> named(String key) {
        return Arrays.stream(values()).filter(limit -> limit.key.equals(key)).findAny();
    }

    public int get() {
        return value;
    }

    public String key() {
        return key;
    }

    public int least() {
        return least;
    }

    public int most() {
        return most;
    }

    /** Words a refusal, and ends it with the setting's name. A {@code %d} in the problem stands for the limit. */
    public String refusal(String problem) {
        return problem.replace("%d", Integer.toString(value)) + ", the limit set by " + key;
    }

    public SqlException exceeded(Span span, String problem) {
        return SqlException.at(span, ErrorCode.LIMIT_EXCEEDED).because("%s", refusal(problem));
    }

    public Reached reached(String problem) {
        return new Reached(this, refusal(problem) + ".");
    }
}
