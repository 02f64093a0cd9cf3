package io.millrace.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.Outcome;
import io.millrace.runtime.engine.Session;
import io.millrace.sql.SqlParser;
import io.millrace.sql.SqlPrinter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** /ksql/terminate: empties the cluster with ordinary statements, so that one which is cut short can be sent again. */
record Termination(Engine engine, Settings settings, Executor pool) implements Handler<RoutingContext> {
    @Override
    public void handle(RoutingContext context) {
        Context loop = context.vertx().getOrCreateContext();
        Bodies.read(context, body -> {
            List<Pattern> doomed = patterns(Json.parseObject(body, "The request's body"));
            Future.fromCompletionStage(CompletableFuture.supplyAsync(() -> terminate(doomed), pool), loop)
                    .onComplete(reply -> Json.send(context.response(), 200, reply), context::fail);
        });
    }

    private static List<Pattern> patterns(JsonNode request) {
        JsonNode list = request.path("deleteTopicList");
        if (request.hasNonNull("deleteTopicList")
                && !(list.isArray() && list.valueStream().allMatch(JsonNode::isTextual))) {
            throw new ApiException(
                    ApiException.BAD_REQUEST, "The field 'deleteTopicList' must be an array of strings.");
        }
        try {
            return list.valueStream()
                    .map(regex -> Pattern.compile(regex.textValue()))
                    .toList();
        } catch (PatternSyntaxException e) {
            throw new ApiException(ApiException.BAD_REQUEST, "Invalid pattern in 'deleteTopicList': " + e.getMessage());
        }
    }

    private JsonNode terminate(List<Pattern> doomed) {
        run("TERMINATE ALL;");
        Outcome last = run("SHOW TYPES;");
        for (String drop = nextDrop(last, doomed); drop != null; drop = nextDrop(last, doomed)) {
            run(drop);
            last = run("SHOW TYPES;");
        }
        ObjectNode entity = Json.object()
                .put("@type", "currentStatus")
                .put("statementText", "TERMINATE CLUSTER;")
                .put("commandId", "cluster/TerminateCluster/terminate")
                .put("commandSequenceNumber", last.sequenceNumber());
        entity.putArray("warnings");
        entity.putObject("commandStatus")
                .put("status", "SUCCESS")
                .put("message", "Every query has been stopped, and the catalog is empty.")
                .putNull("queryId");
        return entity.arrayNode().add(entity);
    }

    /** What nothing rests on goes first, and a declared source before one that a query made, which may share its topic. */
    private static @Nullable String nextDrop(Outcome latest, List<Pattern> doomed) {
        Catalog catalog = latest.state().catalog();
        return catalog.sources().stream()
                .min(Comparator.comparing((Source source) ->
                                !catalog.dependents(source.name()).isEmpty())
                        .thenComparing(Source::origin))
                .map(source -> {
                    boolean deletes = source.origin() == Source.Origin.DERIVED
                            && doomed.stream().anyMatch(pattern -> pattern.matches(source.topic()));
                    return "DROP " + source.kind() + " " + SqlPrinter.backquoted(source.name())
                            + (deletes ? " DELETE TOPIC;" : ";");
                })
                .or(() -> catalog.types().keySet().stream()
                        .findAny()
                        .map(type -> "DROP TYPE " + SqlPrinter.backquoted(type) + ";"))
                .orElse(null);
    }

    private Outcome run(String sql) {
        List<Outcome> outcomes = new ArrayList<>();
        engine.execute(SqlParser.parseWithoutVariables(sql), new Session(settings, Map.of()), outcomes::add);
        return outcomes.get(0);
    }
}
