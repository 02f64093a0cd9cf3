package io.millrace.planner.settings;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings that change what a statement does. Millrace accepts other names, but acts only on these. */
public enum Setting {
    /** Unset, streams are read from their end and tables from their beginning. */
    AUTO_OFFSET_RESET("auto.offset.reset", null, Scope.QUERY, Values.oneOf("earliest", "latest")),
    /** Where streams start. It goes over {@link #AUTO_OFFSET_RESET}. */
    START_FROM("millrace.start.from", null, Scope.QUERY, Values.TEXT),
    ON_ERROR("millrace.on.error", "log", Scope.QUERY, Values.REACTIONS),
    CACHE_BYTES("cache.max.bytes.buffering", "10000000", Scope.QUERY, Values.COUNT),
    /** The newer name of {@link #CACHE_BYTES}, which wins when both are set. */
    STATE_CACHE_BYTES("statestore.cache.max.bytes", null, Scope.QUERY, Values.COUNT),
    SEMANTICS("millrace.sql.semantics", "ksql", Scope.QUERY, Values.oneOf("ksql", "standard")),
    TTL("millrace.query.ttl", null, Scope.QUERY, Values.LENGTH),
    IDLE_TIMEOUT("millrace.query.idle.timeout", null, Scope.QUERY, Values.LENGTH),
    GRACE_PERIOD("millrace.query.grace.period", null, Scope.QUERY, Values.LENGTH),
    DEFAULT_KEY_FORMAT("ksql.persistence.default.format.key", "KAFKA", Scope.QUERY, Values.TEXT),
    DEFAULT_VALUE_FORMAT("ksql.persistence.default.format.value", null, Scope.QUERY, Values.TEXT),
    WRAP_SINGLE_VALUES("ksql.persistence.wrap.single.values", null, Scope.QUERY, Values.FLAG),
    OUTPUT_TOPIC_PREFIX("ksql.output.topic.name.prefix", "", Scope.QUERY, Values.TEXT),
    TABLE_SCANS("ksql.query.pull.table.scan.enabled", "true", Scope.QUERY, Values.FLAG),
    STREAM_PULLS("ksql.query.pull.stream.enabled", "true", Scope.QUERY, Values.FLAG),
    STANDBY_READS("ksql.query.pull.enable.standby.reads", "false", Scope.QUERY, Values.FLAG),
    /** Unset, a standby may be any number of offsets behind. */
    STANDBY_LAG("ksql.query.pull.max.allowed.offset.lag", null, Scope.QUERY, Values.OFFSETS),
    /** How long a pull query may wait for its source to reflect earlier writes; 0 reads it as it is. */
    PULL_WAIT_MILLIS("millrace.query.pull.wait.ms", "0", Scope.QUERY, Values.COUNT),
    /** 0 for no limit. */
    PULL_TIMEOUT_MILLIS("millrace.query.pull.timeout.ms", "600000", Scope.QUERY, Values.COUNT),
    PULL_MEMORY_BYTES("millrace.query.pull.memory.bytes", "134217728", Scope.QUERY, Values.COUNT),
    FAIL_ON_UNREADABLE("ksql.fail.on.deserialization.error", "false", Scope.QUERY, Values.FLAG),
    FAIL_ON_UNTIMED("ksql.timestamp.throw.on.invalid", "false", Scope.QUERY, Values.FLAG),
    COLLECT_LIST_LIMIT("ksql.functions.collect_list.limit", null, Scope.QUERY, Values.LIMIT),
    COLLECT_SET_LIMIT("ksql.functions.collect_set.limit", null, Scope.QUERY, Values.LIMIT),
    VARIABLES("ksql.variable.substitution.enable", "true", Scope.QUERY, Values.FLAG),
    ASSERT_TOPIC_MILLIS("ksql.assert.topic.default.timeout.ms", "1000", Scope.QUERY, Values.COUNT),
    ASSERT_SCHEMA_MILLIS("ksql.assert.schema.default.timeout.ms", "1000", Scope.QUERY, Values.COUNT),
    STALL_MILLIS("millrace.query.stall.timeout.ms", "120000", Scope.QUERY, Values.COUNT),
    ALLOWED_ORIGINS("access.control.allow.origin", "", Scope.SERVER, Values.TEXT),
    LOG_CREATES_TOPIC("ksql.logging.processing.topic.auto.create", "false", Scope.SERVER, Values.FLAG),
    LOG_CREATES_STREAM("ksql.logging.processing.stream.auto.create", "false", Scope.SERVER, Values.FLAG),
    /** Unset, it is named after the service id. */
    LOG_TOPIC("ksql.logging.processing.topic.name", null, Scope.SERVER, Values.TEXT),
    LOG_STREAM("ksql.logging.processing.stream.name", "KSQL_PROCESSING_LOG", Scope.SERVER, Values.TEXT),
    LOG_PARTITIONS("ksql.logging.processing.topic.partitions", "1", Scope.SERVER, Values.FEW),
    LOG_REPLICAS("ksql.logging.processing.topic.replication.factor", "1", Scope.SERVER, Values.FEW),
    LOG_INCLUDES_ROWS("ksql.logging.processing.rows.include", "false", Scope.SERVER, Values.FLAG),
    CONNECT_URL("ksql.connect.url", null, Scope.SERVER, Values.URL),
    CONNECT_CREDENTIALS_SOURCE(
            "ksql.connect.basic.auth.credentials.source", "NONE", Scope.SERVER, Values.oneOf("none", "file")),
    CONNECT_CREDENTIALS_FILE("ksql.connect.basic.auth.credentials.file", "", Scope.SERVER, Values.TEXT),
    CONNECT_TIMEOUT_MILLIS("ksql.connect.request.timeout.ms", "30000", Scope.SERVER, Values.COUNT),
    INSERT_VALUES("ksql.insert.into.values.enabled", "true", Scope.SERVER, Values.FLAG),
    READ_ONLY_TOPICS(
            "ksql.readonly.topics",
            "_confluent.*,__confluent.*,_schemas,__consumer_offsets,__transaction_state,"
                    + "connect-configs,connect-offsets,connect-status,connect-statuses",
            Scope.SERVER,
            Values.TEXT),
    DENYLIST("ksql.properties.overrides.denylist", "", Scope.SERVER, Values.TEXT);

    /** Who may give a setting its value. */
    public enum Scope {
        QUERY,
        SERVER
    }

    private final String key;
    private final @Nullable String defaultValue;
    private final Scope scope;

    @SuppressWarnings("ImmutableEnumChecker") // a record of two strings
    private final Values values;

    Setting(String key, @Nullable String defaultValue, Scope scope, Values values) {
        this.key = key;
        this.defaultValue = defaultValue;
        this.scope = scope;
        this.values = values;
    }

    public String key() {
        return key;
    }

    @Nullable
    String defaultValue() {
        return defaultValue;
    }

    Scope scope() {
        return scope;
    }

    /** Why it cannot have this value, if it cannot. */
    public Optional<String> expectation(String value) {
        return values.accept(value) ? Optional.empty() : Optional.of(values.description());
    }

    Values allowed() {
        return values;
    }

    /** The values a setting takes, as a pattern over lower-case text and in words. */
    record Values(String pattern, String description) {
        static final Values TEXT = new Values("(?s).*", "text");
        static final Values COUNT = new Values("[0-9]{1,18}", "a whole number that is not negative");
        static final Values OFFSETS = new Values(COUNT.pattern() + "|" + Long.MAX_VALUE, COUNT.description());
        static final Values URL = new Values("(https?://[^\\s@?#]+)?", "an http or https URL without credentials");
        static final Values FEW = new Values("[1-9][0-9]{0,3}", "a whole number from 1 to 9999");
        static final Values LIMIT =
                new Values("-?[1-9][0-9]{0,9}", "a positive number, or a negative one for no limit");
        private static final String REACTION =
                "\\s*((unreadable|bad_timestamp|null_key|null_value|late|failed_expression)\\s*=\\s*)?(log|stop|dead_letter)\\s*";
        static final Values REACTIONS = new Values(
                REACTION + "(," + REACTION + "){0,6}",
                "'log', 'stop', 'dead_letter', or a list such as 'stop, late=log'");
        static final Values LENGTH = new Values(
                "[0-9]{1,9}\\s+(millisecond|second|minute|hour|day)s?", "a length of time such as '30 SECONDS'");
        static final Values FLAG = oneOf("true", "false");

        static Values oneOf(String first, String second) {
            return new Values(first + "|" + second, "'" + first + "' or '" + second + "'");
        }

        boolean accept(String value) {
            return value.toLowerCase(Locale.ROOT).matches(pattern);
        }
    }
}
