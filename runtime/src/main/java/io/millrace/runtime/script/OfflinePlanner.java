package io.millrace.runtime.script;

import io.millrace.planner.Action;
import io.millrace.planner.Planner;
import io.millrace.planner.Start;
import io.millrace.planner.Topics;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.schema.Schemas;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.registry.SchemaView;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** Plans statements one after another with no broker, and keeps the catalog, topics and session that they leave. */
public final class OfflinePlanner {
    private static final long RETENTION_MILLIS = Duration.ofDays(7).toMillis();

    private final Map<String, Topics.Description> topics = new HashMap<>();
    private final Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Registry registry = Registry.inMemory();
    private Catalog catalog = Catalog.EMPTY;
    private Settings settings;

    /** Takes a server's configuration. */
    public OfflinePlanner(Map<String, String> configuration) {
        settings = Settings.ofServer(configuration);
    }

    public Registry registry() {
        return registry;
    }

    public Catalog catalog() {
        return catalog;
    }

    Settings settings() {
        return settings;
    }

    /** With the variables defined so far. */
    public List<Statement> parse(String text) {
        List<ParsedStatement> script = settings.isOn(Setting.VARIABLES)
                ? SqlParser.parse(text, variables)
                : SqlParser.parseWithoutVariables(text);
        return script.stream().map(ParsedStatement::statement).toList();
    }

    /** Of the topics that exist now, by name. */
    public Map<String, Integer> partitionCounts() {
        Map<String, Integer> counts = new HashMap<>();
        topics.forEach((name, topic) -> counts.put(name, topic.partitions()));
        return counts;
    }

    /** Does nothing if the topic exists. */
    public void addTopic(String name, int partitions, int replicas) {
        topics.putIfAbsent(name, new Topics.Description(partitions, replicas, RETENTION_MILLIS));
    }

    /** Makes the topic of a declaration exist, as the declaration describes it. */
    public void addTopicOf(Statement.CreateSource declaration, int defaultPartitions) {
        PropertyList with = new PropertyList(declaration.properties());
        Topics.Description description = new Topics.Description(
                with.number("PARTITIONS").map(Long::intValue).orElse(defaultPartitions),
                with.number("REPLICAS").map(Long::intValue).orElse(1),
                with.number("RETENTION_MS").orElse(RETENTION_MILLIS));
        with.text("KAFKA_TOPIC").ifPresent(name -> topics.putIfAbsent(name, description));
    }

    /**
     * Plans a statement and applies what it does to the catalog, topics and session. Running queries and writing
     * records is left to the caller.
     */
    public Action plan(Statement statement) {
        return plan(statement, (topic, start) -> List.of(0L));
    }

    /** {@code starts} gives the offsets of a place in a topic. */
    Action plan(Statement statement, BiFunction<String, Start, List<Long>> starts) {
        SchemaView schemas = new SchemaView(registry);
        Topics before = new Topics() {
            @Override
            public Schemas schemas() {
                return schemas;
            }

            @Override
            public Optional<Description> describe(String name) {
                return Optional.ofNullable(topics.get(name));
            }

            @Override
            public List<Long> offsets(String topic, Start start) {
                return starts.apply(topic, start);
            }
        };
        Action action = schemas.plan(() -> Planner.plan(statement, catalog, before, settings));
        if (action instanceof Action.ChangeCatalog change) {
            SchemaView.doomed(change, catalog).forEach(registry::delete);
            catalog = catalog.apply(change.changes());
            Topics after = before.after(change);
            change.topicsToCreate()
                    .forEach(topic -> topics.put(
                            topic.name(), after.describe(topic.name()).orElseThrow()));
            change.topicsToDelete().forEach(topics::remove);
        } else if (action instanceof Action.AssertTopic assertion) {
            assertion.failure(before).ifPresent(error -> {
                throw error;
            });
        } else if (action instanceof Action.AssertSchema assertion
                && registry.has(assertion.subject(), assertion.id()) != assertion.exists()) {
            throw assertion.failure();
        } else if (action instanceof Action.ChangeSettings change) {
            settings = change.settings();
        } else if (action instanceof Action.SetVariable variable) {
            variables.compute(variable.name(), (name, old) -> variable.value());
        }
        return action;
    }
}
