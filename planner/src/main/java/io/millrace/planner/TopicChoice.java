package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.INVALID_NAME;
import static io.millrace.sql.error.ErrorCode.TOPIC_CONFLICT;
import static io.millrace.sql.error.ErrorCode.TOPIC_NOT_FOUND;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.settings.Setting;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The topic of a new stream or table.
 *
 * @param toCreate the topic, unless it exists
 */
record TopicChoice(String name, int partitions, List<NewTopic> toCreate) {
    private static final Pattern LEGAL_NAME = Pattern.compile("(?!\\.\\.?$)[a-zA-Z0-9._-]{1,249}");
    private static final int MAX_PARTITIONS = 10_000;
    private static final long UNLIMITED = -1;

    /** For a declaration, which must name its topic and takes the broker's defaults. */
    static TopicChoice declared(WithClause with, SourceKind kind, boolean windowed, Topics topics) {
        String name = with.text(Name.KAFKA_TOPIC)
                .orElseThrow(() -> with.invalid(Name.KAFKA_TOPIC)
                        .because("KAFKA_TOPIC is missing")
                        .hint("Name the topic, as in WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON')."));
        Request request = Request.of(name, with, kind, windowed);
        return request.existing(topics).orElseGet(() -> {
            int partitions = request.partitions()
                    .orElseThrow(() -> SqlException.at(with.span(Name.KAFKA_TOPIC), TOPIC_NOT_FOUND)
                            .because("topic %s does not exist", name)
                            .hint("To create it, add PARTITIONS to the WITH clause. Topic names are case-sensitive."));
            return request.create(partitions, request.replicas(), request.retention());
        });
    }

    /**
     * For the result of a query, which takes after the topic of its first source.
     *
     * @param windowRetentionMillis how long the query keeps windows, or 0 if it makes none
     */
    static TopicChoice derived(
            WithClause with,
            Statement.CreateAsSelect statement,
            Source parent,
            long windowRetentionMillis,
            Context context) {
        String name = with.text(Name.KAFKA_TOPIC)
                .orElse(context.settings().get(Setting.OUTPUT_TOPIC_PREFIX).orElse("")
                        + statement.name().name());
        Request request = Request.of(name, with, statement.kind(), windowRetentionMillis > 0);
        return request.existing(context.topics()).orElseGet(() -> {
            Topics.Description model = context.topicOf(parent);
            long retention = request.retention().orElse(model.retentionMillis());
            return request.create(
                    request.partitions().orElse(model.partitions()),
                    request.replicas().or(() -> Optional.of(model.replicas()).filter(known -> known > 0)),
                    Optional.of(retention == UNLIMITED ? UNLIMITED : Math.max(retention, windowRetentionMillis)));
        });
    }

    static void requireLegal(String name, Span span) {
        if (!LEGAL_NAME.matcher(name).matches()) {
            throw SqlException.at(span, INVALID_NAME)
                    .because("'%s' cannot name a topic", name)
                    .hint("Kafka allows up to 249 ASCII letters, digits, dots, underscores and hyphens.");
        }
    }

    /** What a WITH clause asks of a topic. An unwindowed table's topic is only compacted, so nothing in it expires. */
    private record Request(String name, WithClause with, boolean compacted, boolean expires) {
        static Request of(String name, WithClause with, SourceKind kind, boolean windowed) {
            requireLegal(name, with.span(Name.KAFKA_TOPIC));
            boolean table = kind == SourceKind.TABLE;
            if (table && !windowed && with.has(Name.RETENTION_MS)) {
                throw with.invalid(Name.RETENTION_MS)
                        .because(
                                "a table without windows keeps its rows until they are deleted, so it takes no RETENTION_MS");
            }
            return new Request(name, with, table, !table || windowed);
        }

        Optional<Integer> partitions() {
            return with.number(Name.PARTITIONS, 1, MAX_PARTITIONS).map(Long::intValue);
        }

        Optional<Integer> replicas() {
            return with.number(Name.REPLICAS, 1, Short.MAX_VALUE).map(Long::intValue);
        }

        Optional<Long> retention() {
            return with.number(Name.RETENTION_MS, UNLIMITED, Long.MAX_VALUE);
        }

        Optional<TopicChoice> existing(Topics topics) {
            return topics.describe(name).map(topic -> {
                requireSame(Name.PARTITIONS, partitions(), topic.partitions());
                requireSame(Name.REPLICAS, replicas().filter(asked -> topic.replicas() > 0), topic.replicas());
                requireSame(Name.RETENTION_MS, retention(), topic.retentionMillis());
                return new TopicChoice(name, topic.partitions(), List.of());
            });
        }

        TopicChoice create(int partitions, Optional<Integer> replicas, Optional<Long> retention) {
            Map<String, String> config = new HashMap<>();
            config.put("cleanup.policy", !compacted ? "delete" : expires ? "compact,delete" : "compact");
            retention.filter(millis -> expires).ifPresent(millis -> config.put(NewTopic.RETENTION, millis.toString()));
            return new TopicChoice(
                    name, partitions, List.of(new NewTopic(name, partitions, replicas.orElse(null), config)));
        }

        private void requireSame(Name property, Optional<? extends Number> asked, long actual) {
            if (asked.isPresent() && asked.get().longValue() != actual) {
                throw SqlException.at(with.span(property), TOPIC_CONFLICT)
                        .because("topic %s exists with %s=%d, not %s", name, property, actual, asked.get())
                        .hint("Leave %s out to use the topic as it is.", property);
            }
        }
    }
}
