package io.millrace.server.pg;

import static java.util.Map.entry;

import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Session;
import io.millrace.server.access.Caller;
import io.millrace.server.pg.dialect.SystemCatalog;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a connection has set, in Postgres's settings and in Millrace's. It belongs to the event loop. */
final class SessionState {
    /** Setting one of these is accepted, and changes nothing. */
    static final Map<String, String> FIXED = Map.ofEntries(
            entry("server_version", SystemCatalog.VERSION),
            entry("server_version_num", "150000"),
            entry("server_encoding", "UTF8"),
            entry("client_encoding", "UTF8"),
            entry("DateStyle", "ISO, MDY"),
            entry("IntervalStyle", "postgres"),
            entry("TimeZone", "UTC"),
            entry("integer_datetimes", "on"),
            entry("standard_conforming_strings", "on"),
            entry("is_superuser", "off"),
            entry("in_hot_standby", "off"),
            entry("search_path", "public"),
            entry("max_index_keys", "32"),
            entry("max_identifier_length", "63"),
            entry("transaction_read_only", "off"),
            entry("default_transaction_read_only", "off"),
            entry("transaction_isolation", "read committed"),
            entry("default_transaction_isolation", "read committed"));

    private static final String TIMEOUT = "statement_timeout";
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) *(ms|s|min|h|)");
    private static final int MOST_SETTINGS = 200;
    private static final int LONGEST_SETTING = 4_096;

    /** For so long after a write, the session's queries wait until they can show it, and for no longer. */
    private static final Duration OWN_WRITES = Duration.ofSeconds(30);

    final Caller caller;
    final String user;

    /** There are none, but drivers fetch rows in parts only while they believe that one is open. */
    boolean inTransaction;

    boolean wroteInTransaction;

    private final Settings defaults;
    private final Map<String, String> atStart;
    private final Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private Session session;
    private long timeoutMillis;
    private long ownWritesUntilNanos = System.nanoTime();

    /** @param atStart the settings that came with the connection */
    SessionState(Caller caller, String user, Settings server, Map<String, String> atStart) {
        this.caller = caller;
        this.user = user;
        this.defaults = server.override(Setting.SEMANTICS, "standard").override(Setting.VARIABLES, "false");
        this.atStart = atStart;
        this.session = new Session(defaults, Map.of());
        resetAll();
    }

    void resetAll() {
        session = new Session(defaults, Map.of());
        timeoutMillis = 0;
        variables.clear();
        variables.putAll(FIXED);
        variables.putAll(Map.of("session_authorization", user, "application_name", "", TIMEOUT, "0"));
        atStart.forEach(this::set);
    }

    /** Millrace's own names all have a dot. */
    private static boolean isOurs(String name) {
        return name.contains(".");
    }

    @Nullable
    String get(String name) {
        if (!isOurs(name)) {
            return variables.get(name);
        }
        return session.settings().entries().stream()
                .filter(entry -> entry.name().equals(name))
                .findAny()
                .map(entry -> Objects.requireNonNullElse(entry.value(), ""))
                .orElse(null);
    }

    void set(String name, String value) {
        if (name.length() + value.length() > LONGEST_SETTING
                || (variables.size() >= MOST_SETTINGS && !variables.containsKey(name))) {
            throw new Problem(
                    Problem.LIMIT_EXCEEDED,
                    "a session has at most " + MOST_SETTINGS + " settings of " + LONGEST_SETTING + " characters");
        }
        if (isOurs(name)) {
            session = new Session(session.settings().with(name, value), Map.of());
        } else if (FIXED.keySet().stream().noneMatch(name::equalsIgnoreCase)
                && !name.equalsIgnoreCase("session_authorization")) {
            timeoutMillis = name.equalsIgnoreCase(TIMEOUT) ? millis(value) : timeoutMillis;
            variables.put(name, value);
        }
    }

    void reset(String name) {
        if (isOurs(name) && !atStart.containsKey(name)) {
            Settings without = session.settings().without(name);
            String usual = defaults.overrides().get(name);
            session = new Session(usual == null ? without : without.with(name, usual), Map.of());
        } else {
            set(name, atStart.getOrDefault(name, name.equalsIgnoreCase(TIMEOUT) ? "0" : ""));
        }
    }

    private static long millis(String duration) {
        Matcher parts = DURATION.matcher(duration.strip());
        if (!parts.matches()) {
            throw new Problem("22023", TIMEOUT + " must be a duration such as 500ms or 30s");
        }
        return Long.parseLong(parts.group(1))
                * Map.of("s", 1_000, "min", 60_000, "h", 3_600_000).getOrDefault(parts.group(2), 1);
    }

    /** 0 for none. */
    long timeoutMillis() {
        return timeoutMillis;
    }

    void noteWrite() {
        wroteInTransaction = inTransaction;
        ownWritesUntilNanos = System.nanoTime() + OWN_WRITES.toNanos();
    }

    Session session() {
        Settings settings = session.settings();
        if (System.nanoTime() - ownWritesUntilNanos >= 0
                || settings.overrides().containsKey(Setting.PULL_WAIT_MILLIS.key())) {
            return session;
        }
        return new Session(settings.override(Setting.PULL_WAIT_MILLIS, Long.toString(OWN_WRITES.toMillis())), Map.of());
    }
}
