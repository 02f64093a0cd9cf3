package io.millrace.server.entity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.function.FunctionDescription;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.connect.Connect;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.Outcome;
import io.millrace.runtime.engine.Topics;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.sql.Secrets;
import io.millrace.sql.ast.SourceKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What /ksql answers to a statement, in ksqlDB's shapes. Blocks, since some answers need Kafka. */
public final class Entities implements Action.Visitor<Optional<ObjectNode>> {
    private static final Pattern HIDDEN_TOPICS =
            Pattern.compile("_confluent.*|__.*|_schemas|connect-(configs|offsets|status|statuses)");

    private final Outcome outcome;
    private final Engine engine;
    private final QueryEntities queries;
    private final SourceEntities sources;

    private Entities(Outcome outcome, Engine engine, String host) {
        this.outcome = outcome;
        this.engine = engine;
        queries = new QueryEntities(engine.monitor(), outcome.state(), host);
        sources = new SourceEntities(outcome.state().catalog(), engine.topics(), queries, host);
    }

    /** Empty for a statement that has no answer. {@code host} is this node's address, with its port. */
    public static Optional<ObjectNode> of(Outcome outcome, Engine engine, String host) {
        return outcome.action().accept(new Entities(outcome, engine, host));
    }

    private ObjectNode entity(String type) {
        ObjectNode entity = Fields.object()
                .put("@type", type)
                .put("statementText", Secrets.maskStatement(outcome.statement().text()));
        entity.putArray("warnings");
        return entity;
    }

    @Override
    public Optional<ObjectNode> changeCatalog(Action.ChangeCatalog action) {
        ObjectNode entity = entity("currentStatus")
                .put("statementText", action.sql())
                .put("commandId", action.commandId())
                .put("commandSequenceNumber", outcome.sequenceNumber());
        entity.putObject("commandStatus")
                .put("status", "SUCCESS")
                .put("message", action.message())
                .put("queryId", action.startedQuery().map(PersistentQuery::id).orElse(null));
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> warn(Action.Warn action) {
        return Optional.of(entity("warning_entity").put("message", action.message()));
    }

    @Override
    public Optional<ObjectNode> stopPushQuery(Action.StopPushQuery action) {
        return Optional.of(entity("terminate_query").put("queryId", action.id()).put("wasTerminated", true));
    }

    @Override
    public Optional<ObjectNode> assertTopic(Action.AssertTopic action) {
        return Optional.of(
                entity("assert_topic").put("topicName", action.topic()).put("exists", action.exists()));
    }

    @Override
    public Optional<ObjectNode> assertSchema(Action.AssertSchema action) {
        return Optional.of(entity("assert_schema")
                .put("subject", action.subject())
                .put("id", action.id())
                .put("exists", action.exists()));
    }

    @Override
    public Optional<ObjectNode> connector(Action.Connector action) {
        Connect connect = new Connect(outcome.session().settings());
        return Optional.of(new ConnectorEntities(connect, outcome.state().catalog(), sources).of(action, this::entity));
    }

    @Override
    public Optional<ObjectNode> listSources(Action.ListSources action) {
        String kind = action.kind() == SourceKind.STREAM ? "streams" : "tables";
        ObjectNode entity = entity(kind);
        entity.putArray(kind)
                .addAll(action.sources().stream().map(SourceEntities::summary).toList());
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> describeSource(Action.DescribeSource action) {
        return Optional.of(entity("sourceDescription")
                .set("sourceDescription", sources.description(action.source(), action.extended())));
    }

    @Override
    public Optional<ObjectNode> describeSources(Action.DescribeSources action) {
        ObjectNode entity = entity("source_descriptions");
        ArrayNode list = entity.putArray("sourceDescriptions");
        action.sources().forEach(source -> list.add(sources.description(source, action.extended())));
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> listQueries(Action.ListQueries action) {
        boolean extended = action.extended();
        ObjectNode entity = entity(extended ? "query_descriptions" : "queries");
        ArrayNode list = entity.putArray(extended ? "queryDescriptions" : "queries");
        queries.measure(action.queries());
        action.queries().forEach(query -> list.add(extended ? queries.description(query) : queries.summary(query)));
        for (TransientQuery query : engine.queries().pushQueries()) {
            list.add(extended ? queries.description(query) : queries.summary(query));
        }
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> explain(Action.Explain action) {
        return Optional.of(entity("queryDescription").set("queryDescription", queries.description(action)));
    }

    @Override
    public Optional<ObjectNode> listTopics(Action.ListTopics action) {
        ObjectNode entity = entity(action.extended() ? "kafka_topics_extended" : "kafka_topics");
        ArrayNode list = entity.putArray("topics");
        List<String> names = engine.topics().names().stream()
                .filter(name -> action.all() || !HIDDEN_TOPICS.matcher(name).matches())
                .toList();
        Map<String, List<Integer>> consumers =
                action.extended() ? engine.topics().consumers() : Map.of();
        for (Topics.Topic topic : engine.topics().describe(names).values()) {
            ObjectNode json = list.addObject().put("name", topic.name());
            topic.replicas().forEach(json.putArray("replicaInfo")::add);
            if (action.extended()) {
                List<Integer> groups = consumers.getOrDefault(topic.name(), List.of());
                json.put(
                                "consumerCount",
                                groups.stream().mapToInt(Integer::intValue).sum())
                        .put("consumerGroupCount", groups.size());
            }
        }
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> listSettings(Action.ListSettings action) {
        ObjectNode entity = entity("properties");
        ArrayNode list = entity.putArray("properties");
        ArrayNode overwritten = entity.putArray("overwrittenProperties");
        ArrayNode defaults = entity.putArray("defaultProperties");
        for (Settings.Entry setting : action.settings()) {
            list.addObject()
                    .put("name", setting.name())
                    .put("scope", "KSQL")
                    .put("value", setting.value())
                    .put("editable", setting.scope() == Setting.Scope.QUERY)
                    .put("level", setting.scope().name());
            if (setting.overridden()) {
                overwritten.add(setting.name());
            } else if (setting.isDefault()) {
                defaults.add(setting.name());
            }
        }
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> listCatalog(Action.ListCatalog action) {
        ObjectNode entity = entity("catalog");
        ArrayNode list = entity.putArray("statements");
        action.statements()
                .forEach(entry -> list.addObject().put("statement", entry.sql()).put("warning", entry.warning()));
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> listViews(Action.ListViews action) {
        ObjectNode entity = entity("views");
        ArrayNode list = entity.putArray("views");
        action.views().forEach(view -> list.addObject().put("name", view.name()).put("statement", view.sql()));
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> listTypes(Action.ListTypes action) {
        ObjectNode entity = entity("type_list");
        ObjectNode types = entity.putObject("types");
        action.types().forEach((name, type) -> types.set(name, Fields.schema(type)));
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> listFunctions(Action.ListFunctions action) {
        ObjectNode entity = entity("function_names");
        ArrayNode list = entity.putArray("functions");
        action.functions()
                .forEach(function -> list.addObject()
                        .put("name", function.name())
                        .put("type", function.kind().name())
                        .put("category", function.category()));
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> describeFunction(Action.DescribeFunction action) {
        FunctionDescription function = action.function();
        ObjectNode entity = entity("describe_function")
                .put("name", function.name())
                .put("description", function.doc())
                .put("author", function.provenance().author())
                .put("version", function.provenance().version())
                .put("path", function.provenance().path())
                .put("type", function.kind().name());
        ArrayNode variants = entity.putArray("functions");
        for (FunctionDescription.Variant variant : function.variants()) {
            ObjectNode json =
                    variants.addObject().put("returnType", variant.returnType()).put("description", variant.doc());
            ArrayNode arguments = json.putArray("arguments");
            ArrayNode types = json.putArray("argumentTypes");
            for (FunctionDescription.Argument argument : variant.arguments()) {
                types.add(argument.type());
                arguments
                        .addObject()
                        .put("name", argument.name())
                        .put("type", argument.type())
                        .put("description", "")
                        .put("isVariadic", argument.variadic());
            }
        }
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> listVariables(Action.ListVariables action) {
        ObjectNode entity = entity("variables");
        ArrayNode list = entity.putArray("variables");
        outcome.session()
                .variables()
                .forEach((name, value) -> list.addObject().put("name", name).put("value", value));
        return Optional.of(entity);
    }

    @Override
    public Optional<ObjectNode> insertRow(Action.InsertRow action) {
        return Optional.empty();
    }

    @Override
    public Optional<ObjectNode> changeRows(Action.ChangeRows action) {
        return Optional.empty();
    }

    @Override
    public Optional<ObjectNode> setVariable(Action.SetVariable action) {
        return Optional.empty();
    }

    @Override
    public Optional<ObjectNode> changeSettings(Action.ChangeSettings action) {
        return Optional.empty();
    }

    @Override
    public Optional<ObjectNode> runQuery(Action.RunQuery action) {
        throw new IllegalStateException("a query's answer is its rows");
    }
}
