package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.settings.Setting;
import io.millrace.runtime.host.TestHost;
import io.millrace.runtime.host.TestHost.Message;
import io.millrace.runtime.insert.EncodedRow;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.runtime.script.OfflinePlanner;
import io.millrace.runtime.script.QueryFailures;
import io.millrace.sql.SqlSplitter;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One run of a case in which records go into topics and records come out. */
public final class QueryCase {
    private record Input(String topic, Message message) {}

    private final JsonNode test;
    private final List<String> statements;
    private final OfflinePlanner planner;
    private final Records records;
    private final ExistingSchemas schemas;

    /** Dropped ones too, as their topics may still be named. */
    private final List<Source> everDeclared = new ArrayList<>();

    private final List<Input> inputs = new ArrayList<>();
    private final Map<String, List<Message>> written = new HashMap<>();

    /** {@code format} takes the place of each <code>{FORMAT}</code> in the statements. */
    public QueryCase(JsonNode test, String format) {
        this.test = test;
        statements = test.path("statements")
                .valueStream()
                .map(statement -> statement.asText().replace("{FORMAT}", format))
                .toList();
        Map<String, String> properties = new HashMap<>(Map.of(Setting.AUTO_OFFSET_RESET.key(), "earliest"));
        test.path("properties").forEachEntry((name, value) -> properties.put(name, value.asText()));
        planner = new OfflinePlanner(properties);
        records = new Records(planner.registry());
        schemas = new ExistingSchemas(test, planner.registry());
    }

    /** Reads JSON without losing the digits or the scale of any number. */
    public static JsonNode readJson(Path file) throws IOException {
        return Payloads.JSON.readTree(Files.readAllBytes(file));
    }

    /**
     * The case that ksqlDB's older test runner makes of a script and two documents.
     *
     * @param input has a list named "inputs", unless the script inserts its own
     * @param output has a list named "outputs"
     */
    public static QueryCase of(String script, JsonNode input, JsonNode output) {
        ObjectNode test = Payloads.JSON.createObjectNode();
        ArrayNode statements = test.putArray("statements");
        SqlSplitter.split(script).statements().forEach(statement -> statements.add(statement.text()));
        test.putArray("inputs").addAll(input.path("inputs").valueStream().toList());
        test.putArray("outputs").addAll(output.path("outputs").valueStream().toList());
        return new QueryCase(test, "{FORMAT}");
    }

    /** Empty if the case passes. */
    public Optional<String> run() {
        try {
            ExistingTopics.create(test, statements, planner);
            JsonNode error = test.path("expectedException");
            boolean failsAtRuntime = error.path("atRuntime").asBoolean();
            boolean lastIsRejected = !error.isMissingNode() && !failsAtRuntime;
            for (int index = 0; index < statements.size(); index++) {
                execute(index, lastIsRejected && index == statements.size() - 1);
            }
            if (!lastIsRejected && feed(failsAtRuntime)) {
                compareOutputs();
                new PostConditions(planner.catalog(), this::sourceOn, planner.registry()).check(test.path("post"));
            }
            return Optional.empty();
        } catch (Mismatch mismatch) {
            return Optional.of(String.valueOf(mismatch.getMessage()));
        }
    }

    private void execute(int index, boolean mustBeRejected) {
        try {
            String statement = statements.get(index);
            schemas.register(topic -> index == statements.size() - 1
                    || statement.toUpperCase(Locale.ROOT).contains(topic.toUpperCase(Locale.ROOT)));
            planner.parse(schemas.cite(statement)).forEach(this::execute);
        } catch (SqlException e) {
            if (mustBeRejected && e.code() != ErrorCode.NOT_SUPPORTED) {
                return;
            }
            throw new Mismatch("statement " + (index + 1) + ": " + e.code() + ": " + e.getMessage());
        }
        if (mustBeRejected) {
            throw new Mismatch("the last statement was accepted; ksqlDB says: "
                    + test.at("/expectedException/message").asText());
        }
    }

    private void execute(Statement statement) {
        Action action = planner.plan(statement);
        if (action instanceof Action.ChangeCatalog change) {
            for (CatalogChange step : change.changes()) {
                if (step instanceof CatalogChange.PutSource put) {
                    everDeclared.add(put.source());
                }
            }
        } else if (action instanceof Action.InsertRow insert) {
            EncodedRow row = RowEncoder.encode(insert, 0);
            inputs.add(new Input(
                    insert.target().topic(), new Message(row.timestampMillis(), row.key(), row.value(), List.of())));
        }
    }

    private Source sourceOn(String topic) {
        return findSourceOn(topic).orElseThrow(() -> new Mismatch("no stream or table is on topic " + topic));
    }

    private Optional<Source> findSourceOn(String topic) {
        return Stream.concat(everDeclared.stream().filter(planner.catalog().sources()::contains), everDeclared.stream())
                .filter(source -> source.topic().equals(topic))
                .findFirst();
    }

    /** False if a query failed, as it was expected to. */
    private boolean feed(boolean mustFail) {
        for (JsonNode input : test.path("inputs")) {
            String topic = input.path("topic").asText();
            findSourceOn(topic).ifPresent(source -> inputs.add(new Input(topic, records.encode(input, source))));
        }
        try {
            QueryFailures.translate(() -> planner.catalog().allQueries().forEach(this::runAlone));
        } catch (SqlException failure) {
            if (mustFail && failure.code() == ErrorCode.QUERY_FAILED) {
                return false;
            }
            throw new Mismatch(failure.code() + ": " + failure.getMessage());
        }
        if (mustFail) {
            throw new Mismatch("no query failed on the inputs");
        }
        return true;
    }

    /** Gives a query the inputs that it reads, and then, on its other topics, what earlier queries wrote. */
    private void runAlone(PersistentQuery query) {
        List<String> topics = query.sources().stream()
                .map(name -> planner.catalog().source(name).orElseThrow().topic())
                .distinct()
                .toList();
        TestHost host = new TestHost(planner.registry().writerSchemas());
        host.deploy(query.id(), query.plan());
        inputs.stream()
                .filter(input -> topics.contains(input.topic()))
                .forEach(input -> host.write(input.topic(), input.message()));
        topics.stream()
                .filter(topic ->
                        inputs.stream().noneMatch(input -> input.topic().equals(topic)))
                .forEach(topic -> written.getOrDefault(topic, List.of()).forEach(record -> host.write(topic, record)));
        if (query.plan().lastStage().root() instanceof Sink sink) {
            written.computeIfAbsent(sink.topic(), topic -> new ArrayList<>()).addAll(host.read(sink.topic()));
        }
    }

    private void compareOutputs() {
        Map<String, List<JsonNode>> expected = new LinkedHashMap<>();
        for (JsonNode output : test.path("outputs")) {
            expected.computeIfAbsent(output.path("topic").asText(), topic -> new ArrayList<>())
                    .add(output);
        }
        Values values = new Values(test.path("approximateNumbers").asBoolean());
        expected.forEach((topic, outputs) ->
                records.compare(outputs, written.getOrDefault(topic, List.of()), sourceOn(topic), values));
    }
}
