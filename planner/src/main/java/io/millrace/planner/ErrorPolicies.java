package io.millrace.planner;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.plan.Strictness.Fault;
import io.millrace.planner.plan.Strictness.Policy;
import io.millrace.planner.plan.Strictness.Reaction;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Settles what a query does with bad records. Its WITH clause goes over its source's, and that over the settings. */
final class ErrorPolicies {
    private static final String TOPIC_SUFFIX = "_dead_letters";

    /** Letters keep their records' timestamps, however old, and each may be as large as any record. */
    private static final Map<String, String> TOPIC_CONFIG =
            Map.of("cleanup.policy", "delete", NewTopic.RETENTION, "-1", "max.message.bytes", "9437184");

    private final Context context;

    ErrorPolicies(Context context) {
        this.context = context;
    }

    /** To name a topic is to ask for dead letters, unless ON_ERROR says when. */
    static Policy stated(WithClause with) {
        String topic = with.text(Name.DEAD_LETTER_TOPIC).orElse(null);
        if (topic != null) {
            TopicChoice.requireLegal(topic, with.span(Name.DEAD_LETTER_TOPIC));
        }
        String reactions = with.text(Name.ON_ERROR).orElse(topic == null ? "" : Reaction.DEAD_LETTER.name());
        return new Policy(parse(reactions, with.span(Name.ON_ERROR)), topic, 0);
    }

    /** As in {@code dead_letter, late=log}: what is said of one fault goes over what is said of all. */
    private static Map<Fault, Reaction> parse(String text, Span span) {
        Map<Fault, Reaction> reactions = new EnumMap<>(Fault.class);
        for (String item : text.isBlank() ? new String[0] : text.split(",", -1)) {
            int equals = item.indexOf('=');
            Reaction reaction = word(Reaction.values(), item.substring(equals + 1), span);
            if (equals < 0) {
                Arrays.stream(Fault.values()).forEach(fault -> reactions.putIfAbsent(fault, reaction));
            } else {
                reactions.put(word(Fault.values(), item.substring(0, equals), span), reaction);
            }
        }
        return Map.copyOf(reactions);
    }

    private static <T extends Enum<T>> T word(T[] choices, String text, Span span) {
        return Arrays.stream(choices)
                .filter(choice -> choice.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> SqlException.at(span, ErrorCode.INVALID_PROPERTY)
                        .because(
                                "'%s' is not one of %s",
                                text.strip(), Arrays.toString(choices).toLowerCase(Locale.ROOT))
                        .hint("Write ON_ERROR='stop', say, or ON_ERROR='dead_letter, late=log'."));
    }

    private Policy ofSettings() {
        Settings settings = context.settings();
        Map<Fault, Reaction> reactions =
                new HashMap<>(parse(settings.get(Setting.ON_ERROR).orElse(""), Span.NONE));
        if (settings.isOn(Setting.FAIL_ON_UNREADABLE)) {
            reactions.put(Fault.UNREADABLE, Reaction.STOP);
        }
        return new Policy(Map.copyOf(reactions), null, 0);
    }

    /** For a push or pull query, which writes to no topic and so only logs what would be a dead letter. */
    Strictness forClient(List<Source> sources) {
        return combined(Policy.NONE, sources, ErrorPolicies::withoutLetters);
    }

    Strictness forQuery(WithClause with, List<Source> sources, Source sink) {
        return combined(stated(with), sources, policy -> {
            if (!policy.hasDeadLetters()) {
                return withoutLetters(policy);
            }
            String topic = Objects.requireNonNullElse(policy.deadLetterTopic(), sink.topic() + TOPIC_SUFFIX);
            Span span = with.span(Name.DEAD_LETTER_TOPIC);
            TopicChoice.requireLegal(topic, span);
            context.requireWritable(topic, span);
            if (topic.equals(sink.topic())
                    || sources.stream().anyMatch(source -> source.topic().equals(topic))) {
                throw SqlException.at(span, ErrorCode.INVALID_PROPERTY)
                        .because("dead letters cannot go to topic %s, which the query reads or writes", topic)
                        .hint("Give the query a DEAD_LETTER_TOPIC of its own.");
            }
            int partitions = context.topics()
                    .describe(topic)
                    .orElseGet(() -> context.topicOf(sources.get(0)))
                    .partitions();
            return new Policy(policy.reactions(), topic, partitions);
        });
    }

    private Strictness combined(Policy ofQuery, List<Source> sources, UnaryOperator<Policy> settle) {
        Policy defaults = ofSettings();
        Map<String, Policy> byTopic = new TreeMap<>();
        for (Source source : sources) {
            byTopic.merge(source.topic(), source.handling().onError(), Policy::over);
        }
        byTopic.replaceAll(
                (topic, ofSource) -> settle.apply(ofQuery.over(ofSource).over(defaults)));
        return new Strictness(
                Map.copyOf(byTopic),
                withoutLetters(ofQuery.over(defaults)),
                context.settings().isOn(Setting.FAIL_ON_UNTIMED));
    }

    private static Policy withoutLetters(Policy policy) {
        Map<Fault, Reaction> rest = new HashMap<>(policy.reactions());
        rest.values().removeIf(reaction -> reaction != Reaction.STOP);
        return new Policy(Map.copyOf(rest), null, 0);
    }

    /** The dead-letter topics that do not exist yet, with as many replicas as the source's has. */
    List<NewTopic> topicsToCreate(Strictness strictness, Source first) {
        return strictness.deadLetterTopics().entrySet().stream()
                .filter(topic -> context.topics().describe(topic.getKey()).isEmpty())
                .map(topic -> {
                    int replicas = context.topicOf(first).replicas();
                    return new NewTopic(topic.getKey(), topic.getValue(), replicas > 0 ? replicas : null, TOPIC_CONFIG);
                })
                .toList();
    }
}
