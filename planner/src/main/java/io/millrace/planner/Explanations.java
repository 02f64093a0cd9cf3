package io.millrace.planner;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Statement;
import java.util.List;
import java.util.stream.Stream;

/** Describes queries for EXPLAIN. */
final class Explanations {
    private Explanations() {}

    /** A query that runs, or would run once a command had made {@code catalog}. */
    static Action.Explain of(PersistentQuery query, Catalog catalog, boolean running) {
        Source sink = catalog.source(query.sink()).orElseThrow();
        return new Action.Explain(
                running ? query : null,
                query.sql(),
                sink.columns(),
                sink.window() == null ? null : sink.window().kind(),
                query.sources(),
                sink.name(),
                PlanDrawing.of(query.plan()) + UnboundedState.in(query.plan().stages()));
    }

    static Action.Explain of(Action.RunQuery query, Statement statement) {
        WindowSpec.Kind window = query.plan()
                .root()
                .walk()
                .flatMap(node -> node instanceof Aggregate aggregate
                        ? Stream.ofNullable(aggregate.window()).map(WindowSpec::kind)
                        : Stream.empty())
                .findFirst()
                .or(() ->
                        query.sources().stream().findFirst().map(Source::window).map(KeyWindow::kind))
                .orElse(null);
        return new Action.Explain(
                null,
                SqlPrinter.print(statement),
                query.columns().stream().map(SourceColumn::value).toList(),
                window,
                query.sources().stream().map(Source::name).toList(),
                null,
                PlanDrawing.of(query.plan())
                        + (query.plan().kind() == TransientPlan.Kind.PUSH
                                ? UnboundedState.in(
                                        List.of(new Stage(query.plan().root())))
                                : ""));
    }
}
