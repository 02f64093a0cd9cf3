package io.millrace.planner.settings;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings that change what a statement does. Millrace accepts other names, but acts only on these. */
public enum Setting {
    AUTO_OFFSET_RESET(
            "auto.offset.reset",
            null,
            Scope.QUERY,
            Values.oneOf("earliest", "latest"),
            "Where a new query starts: `earliest` or `latest`. Unset, streams start at their end and tables at their beginning"),
    START_FROM(
            "millrace.start.from",
            null,
            Scope.QUERY,
            Values.TEXT,
            "[Where streams start](records.md#where-a-query-starts): a time, offsets or a consumer group. It wins over `auto.offset.reset`"),
    ON_ERROR(
            "millrace.on.error",
            "log",
            Scope.QUERY,
            Values.REACTIONS,
            "What becomes of [bad records](records.md#bad-records): `log`, `stop` or `dead_letter`"),
    CACHE_BYTES(
            "cache.max.bytes.buffering",
            "10000000",
            Scope.QUERY,
            Values.COUNT,
            "0 writes every update of a table. Otherwise close updates to one key may be written as one"),
    STATE_CACHE_BYTES(
            "statestore.cache.max.bytes",
            null,
            Scope.QUERY,
            Values.COUNT,
            "The newer name of `cache.max.bytes.buffering`, which wins when both are set"),
    SEMANTICS(
            "millrace.sql.semantics",
            "ksql",
            Scope.QUERY,
            Values.oneOf("ksql", "standard"),
            "`standard` follows standard SQL [where ksqlDB does not](ksqldb.md#where-the-semantics-differ)"),
    TTL(
            "millrace.query.ttl",
            null,
            Scope.QUERY,
            Values.LENGTH,
            "A query's [`TTL`](analytics.md#time), such as `30 DAYS`"),
    IDLE_TIMEOUT(
            "millrace.query.idle.timeout",
            null,
            Scope.QUERY,
            Values.LENGTH,
            "A query's [`IDLE_TIMEOUT`](analytics.md#time)"),
    GRACE_PERIOD(
            "millrace.query.grace.period",
            null,
            Scope.QUERY,
            Values.LENGTH,
            "A query's [`GRACE_PERIOD`](analytics.md#time)"),
    DEFAULT_KEY_FORMAT(
            "ksql.persistence.default.format.key",
            "KAFKA",
            Scope.QUERY,
            Values.TEXT,
            "The key format of a declaration that names none"),
    DEFAULT_VALUE_FORMAT(
            "ksql.persistence.default.format.value",
            null,
            Scope.QUERY,
            Values.TEXT,
            "The value format of a declaration that names none"),
    WRAP_SINGLE_VALUES(
            "ksql.persistence.wrap.single.values",
            null,
            Scope.QUERY,
            Values.FLAG,
            "The default of `WRAP_SINGLE_VALUE`"),
    OUTPUT_TOPIC_PREFIX(
            "ksql.output.topic.name.prefix",
            "",
            Scope.QUERY,
            Values.TEXT,
            "Goes before the default topic name of `AS SELECT`"),
    TABLE_SCANS(
            "ksql.query.pull.table.scan.enabled",
            "true",
            Scope.QUERY,
            Values.FLAG,
            "`false` refuses pull queries that scan a table"),
    STREAM_PULLS(
            "ksql.query.pull.stream.enabled",
            "true",
            Scope.QUERY,
            Values.FLAG,
            "`false` refuses pull queries on streams"),
    STANDBY_READS(
            "ksql.query.pull.enable.standby.reads",
            "false",
            Scope.QUERY,
            Values.FLAG,
            "Lets a [standby's copy](pull-queries.md#in-a-cluster) answer while the owner does not"),
    STANDBY_LAG(
            "ksql.query.pull.max.allowed.offset.lag",
            null,
            Scope.QUERY,
            Values.OFFSETS,
            "The most changelog offsets by which that copy may trail. Unset, any number"),
    PULL_WAIT_MILLIS(
            "millrace.query.pull.wait.ms",
            "0",
            Scope.QUERY,
            Values.COUNT,
            "How long a pull query may wait to [show earlier writes](pull-queries.md#reading-your-writes). 0 reads at once"),
    PULL_TIMEOUT_MILLIS(
            "millrace.query.pull.timeout.ms",
            "600000",
            Scope.QUERY,
            Values.COUNT,
            "How long a pull query may run. 0 is no limit"),
    PULL_MEMORY_BYTES(
            "millrace.query.pull.memory.bytes",
            "134217728",
            Scope.QUERY,
            Values.COUNT,
            "The most that one pull query may hold in rows and groups"),
    FAIL_ON_UNREADABLE(
            "ksql.fail.on.deserialization.error",
            "false",
            Scope.QUERY,
            Values.FLAG,
            "`true` stops a query at an unreadable record"),
    FAIL_ON_UNTIMED(
            "ksql.timestamp.throw.on.invalid",
            "false",
            Scope.QUERY,
            Values.FLAG,
            "`true` stops a query at a record whose `TIMESTAMP` column is NULL or unreadable"),
    COLLECT_LIST_LIMIT(
            "ksql.functions.collect_list.limit",
            null,
            Scope.QUERY,
            Values.LIMIT,
            "The limit of a `COLLECT_LIST` that gives none"),
    COLLECT_SET_LIMIT(
            "ksql.functions.collect_set.limit",
            null,
            Scope.QUERY,
            Values.LIMIT,
            "The limit of a `COLLECT_SET` that gives none"),
    VARIABLES(
            "ksql.variable.substitution.enable",
            "true",
            Scope.QUERY,
            Values.FLAG,
            "`false` leaves `${name}` alone, from the next request on"),
    ASSERT_TOPIC_MILLIS(
            "ksql.assert.topic.default.timeout.ms",
            "1000",
            Scope.QUERY,
            Values.COUNT,
            "How long `ASSERT TOPIC` waits with no `TIMEOUT`"),
    ASSERT_SCHEMA_MILLIS(
            "ksql.assert.schema.default.timeout.ms",
            "1000",
            Scope.QUERY,
            Values.COUNT,
            "How long `ASSERT SCHEMA` waits with no `TIMEOUT`"),
    STALL_MILLIS(
            "millrace.query.stall.timeout.ms",
            "120000",
            Scope.QUERY,
            Values.COUNT,
            "How long a query waits for a client that reads nothing"),
    ALLOWED_ORIGINS(
            "access.control.allow.origin",
            "",
            Scope.SERVER,
            Values.TEXT,
            "Other origins whose web pages may call the server, separated by commas"),
    LOG_CREATES_TOPIC(
            "ksql.logging.processing.topic.auto.create",
            "false",
            Scope.SERVER,
            Values.FLAG,
            "Creates the topic of the [processing log](sql.md#the-processing-log), and writes to it"),
    LOG_CREATES_STREAM(
            "ksql.logging.processing.stream.auto.create",
            "false",
            Scope.SERVER,
            Values.FLAG,
            "Does the same, and declares a stream over it"),
    LOG_TOPIC(
            "ksql.logging.processing.topic.name",
            null,
            Scope.SERVER,
            Values.TEXT,
            "The processing log's topic. Unset, `<service id>ksql_processing_log`"),
    LOG_STREAM(
            "ksql.logging.processing.stream.name",
            "KSQL_PROCESSING_LOG",
            Scope.SERVER,
            Values.TEXT,
            "The processing log's stream"),
    LOG_PARTITIONS(
            "ksql.logging.processing.topic.partitions",
            "1",
            Scope.SERVER,
            Values.FEW,
            "The partitions of the processing log's topic"),
    LOG_REPLICAS(
            "ksql.logging.processing.topic.replication.factor",
            "1",
            Scope.SERVER,
            Values.FEW,
            "The replicas of the processing log's topic"),
    LOG_INCLUDES_ROWS(
            "ksql.logging.processing.rows.include",
            "false",
            Scope.SERVER,
            Values.FLAG,
            "Puts an unreadable key or value of up to 256 KiB in the processing log's `recordB64`"),
    CONNECT_URL(
            "ksql.connect.url",
            null,
            Scope.SERVER,
            Values.URL,
            "The Kafka Connect cluster for [connectors](cdc.md#connectors), such as `http://localhost:8083`. HTTPS uses the JVM's trust store"),
    CONNECT_CREDENTIALS_SOURCE(
            "ksql.connect.basic.auth.credentials.source",
            "NONE",
            Scope.SERVER,
            Values.oneOf("none", "file"),
            "`FILE` logs in to Kafka Connect"),
    CONNECT_CREDENTIALS_FILE(
            "ksql.connect.basic.auth.credentials.file",
            "",
            Scope.SERVER,
            Values.TEXT,
            "A properties file with `username` and `password` for Kafka Connect. It is read at each statement"),
    CONNECT_TIMEOUT_MILLIS(
            "ksql.connect.request.timeout.ms",
            "30000",
            Scope.SERVER,
            Values.COUNT,
            "How long to wait for Kafka Connect, rebalances included"),
    INSERT_VALUES(
            "ksql.insert.into.values.enabled",
            "true",
            Scope.SERVER,
            Values.FLAG,
            "`false` refuses `INSERT ... VALUES`"),
    READ_ONLY_TOPICS(
            "ksql.readonly.topics",
            "_confluent.*,__confluent.*,_schemas,__consumer_offsets,__transaction_state,"
                    + "connect-configs,connect-offsets,connect-status,connect-statuses",
            Scope.SERVER,
            Values.TEXT,
            "Patterns of topics that statements may not write to or delete, separated by commas"),
    DENYLIST(
            "ksql.properties.overrides.denylist",
            "",
            Scope.SERVER,
            Values.TEXT,
            "Settings that a request may not set, separated by commas");

    /** Who may give a setting its value. */
    public enum Scope {
        QUERY,
        SERVER
    }

    private final String key;
    private final @Nullable String defaultValue;
    private final Scope scope;
    private final String meaning;

    @SuppressWarnings("ImmutableEnumChecker") // a record of two strings
    private final Values values;

    Setting(String key, @Nullable String defaultValue, Scope scope, Values values, String meaning) {
        this.key = key;
        this.defaultValue = defaultValue;
        this.scope = scope;
        this.values = values;
        this.meaning = meaning;
    }

    public String key() {
        return key;
    }

    public @Nullable String defaultValue() {
        return defaultValue;
    }

    /** In Markdown, for docs/configuration.md. */
    public String meaning() {
        return meaning;
    }

    public Scope scope() {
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
